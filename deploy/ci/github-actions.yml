# Copy to .github/workflows/. The runner needs the card, and `fabscope` on its PATH.
name: Performance
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  performance:
    runs-on: self-hosted
    env:
      FABSCOPE_SERVER: ${{ vars.FABSCOPE_SERVER }}
      BASE_BRANCH: ${{ github.event.repository.default_branch }}
      FABSCOPE_PROJECT: radar
    defaults:
      run:
        # Named, it stops at a failure in a pipe too.
        shell: bash
    steps:
      # A fork's request gets no token. Skipping the job would count as a pass.
      - if: github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name != github.repository
        run: echo "Review the fork's change, then push it to a branch here." && exit 1
      - uses: actions/checkout@v4
        with:
          # The ancestors choose the baseline.
          fetch-depth: 0
      - run: |
          rm -rf build/run
          make profile # Yours: build, and run the test in build/run.
      - env:
          FABSCOPE_TOKEN: ${{ secrets.FABSCOPE_TOKEN }}
        run: |
          fabscope upload build/run --test fft
          fabscope check --expect fft --base-branch "$BASE_BRANCH" --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
