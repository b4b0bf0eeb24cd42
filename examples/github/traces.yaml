# Validates trace bundles on every push. Copy it to .github/workflows/, and set the repository's variables
# CUAPLAN_GIT_URL and CUAPLAN_REF to the source and the tag of cuaplan to use.
name: traces
on: [push, pull_request]
permissions:
  contents: read
jobs:
  traces:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: {go-version: "1.26", cache: false}
      - name: Install cuaplan
        env:
          URL: ${{ vars.CUAPLAN_GIT_URL }}
          REF: ${{ vars.CUAPLAN_REF }}
        run: |
          git clone --depth 1 --branch "$REF" "$URL" "$RUNNER_TEMP/cuaplan"
          go install -C "$RUNNER_TEMP/cuaplan" ./cmd/cuaplan
      - run: exec cuaplan run plans/all-bundles.yaml --set folder=traces --format github --out "$RUNNER_TEMP/traces"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: validation-records
          path: ${{ runner.temp }}/traces/**/validation.json
