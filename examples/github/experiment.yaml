# Runs an experiment as three shards, with the two plans of examples/slurm. Copy it to .github/workflows/.
# The runners need cuaplan on their PATH, AWS credentials and a route to the slots.
name: experiment
on: workflow_dispatch
permissions:
  contents: read
# Two runs must not use the slots at once.
concurrency: desktops
# GitHub signals only a step's shell. Without exec, a cancelled job would go on calling the model.
jobs:
  preflight:
    runs-on: self-hosted
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: exec cuaplan run preflight.yaml --out shared
      - uses: actions/upload-artifact@v4
        with: {name: shared, path: shared}
  shard:
    needs: preflight
    runs-on: self-hosted
    timeout-minutes: 730
    strategy:
      fail-fast: false
      matrix: {shard: [0, 1, 2]}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {name: shared, path: shared}
      - run: exec cuaplan run experiment.yaml --set shared=shared --shard ${{ matrix.shard }}/3 --out run --format github
        # This ends before the job's limit, so that what was measured is still uploaded.
        timeout-minutes: 720
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: "shard-${{ matrix.shard }}", path: run, include-hidden-files: true}
  report:
    needs: shard
    if: always()
    runs-on: self-hosted
    timeout-minutes: 30
    steps:
      # This also clears what an earlier run left.
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {pattern: shard-*, path: shards}
      - run: exec cuaplan report shards/*/ --out report
      - uses: actions/upload-artifact@v4
        with: {name: report, path: report}
