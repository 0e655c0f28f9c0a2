# Copy to .github/workflows/nightly.yml. A hosted runner is another machine every night, so this builds a
# trusted revision as well, and interleaves the two builds in one run. See docs/ci.md.
name: Nightly latency

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly-latency

jobs:
  gate:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - name: Check out the trusted revision
        uses: actions/checkout@v4
        with:
          ref: ${{ vars.TRUSTED_REF || 'stable' }}
          path: trusted
      - name: Build both
        run: |
          scripts/install-packages packages.txt adapters/fastdds/packages.txt
          scripts/build
          trusted/scripts/build
      - name: Restore the history
        uses: actions/cache/restore@v4
        with:
          path: mwbench-history
          key: mwbench-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: mwbench-history-
      - name: Measure and compare
        run: >
          scripts/nightly --base old --new new --paired --
          ping-pong -t fastdds,label=old,executable=trusted/build/mwbench,fastdds,label=new
          --priority none --cpu-idle allow --repeat 20
      - name: Show the comparison
        if: ${{ !cancelled() && hashFiles('mwbench-history/latest/compare.md') != '' }}
        run: cat mwbench-history/latest/compare.md >> "$GITHUB_STEP_SUMMARY"
      # A step of its own, so that a night with a regression is kept too.
      - name: Save the history
        if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: mwbench-history
          key: mwbench-history-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Publish the report and the trend
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: mwbench
          path: mwbench-history/latest
