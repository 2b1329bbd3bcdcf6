# Add to .gitlab-ci.yml. The runner needs the card, and `fabscope` on its PATH. Set FABSCOPE_SERVER and
# FABSCOPE_TOKEN among the project's CI/CD variables.
performance:
  tags: [fpga]
  variables:
    FABSCOPE_PROJECT: radar
    # The ancestors choose the baseline.
    GIT_DEPTH: 0
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - |
      rm -rf build/run fabscope.xml
      make profile # Yours: build, and run the test in build/run.
      fabscope upload build/run --test fft
      fabscope check --expect fft --base-branch "$CI_DEFAULT_BRANCH" --junit fabscope.xml
  artifacts:
    when: always
    reports:
      junit: fabscope.xml
