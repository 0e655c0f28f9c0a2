# Include in .gitlab-ci.yml, and add a pipeline schedule. It is meant for a machine of its own with a shell
# runner, where each night can be compared with a pinned earlier one. See docs/ci.md.
nightly-latency:
  tags: [benchmark]
  resource_group: benchmark
  timeout: 90m
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"
  variables:
    # Outside the checkout, which GitLab cleans.
    HISTORY: $CI_BUILDS_DIR/mwbench-history
  script:
    - scripts/build
    # Run a pipeline with the variable ACCEPT=1 to make its results the baseline.
    - >
      scripts/nightly --history "$HISTORY" ${ACCEPT:+--accept} --
      ping-pong -t fastdds,mqtt,tcp --budget 'lost=0'
  after_script:
    - cp -r "$HISTORY/latest" mwbench-latest
  artifacts:
    when: always
    paths: [mwbench-latest]
    reports:
      junit: mwbench-latest/compare.xml
