# Copy to .github/workflows/. The runner needs the card, and `fabscope` on its PATH.
name: Performance
on:
  push:
    branches: [main]
  pull_request:
jobs:
  performance:
    runs-on: self-hosted
    env:
      FABSCOPE_SERVER: ${{ vars.FABSCOPE_SERVER }}
      FABSCOPE_TOKEN: ${{ secrets.FABSCOPE_TOKEN }}
      BASE_BRANCH: ${{ github.event.repository.default_branch }}
      FABSCOPE_PROJECT: radar
    defaults:
      run:
        # Named, it stops at a failure in a pipe too.
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: make profile # Yours: build, and run the test in build/run.
      - run: |
          fabscope upload build/run --test fft
          fabscope check --expect fft --base-branch "$BASE_BRANCH" --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
