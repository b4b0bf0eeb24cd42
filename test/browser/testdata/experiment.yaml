name: browser-test
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic, max_steps: 6}
  - uses: preflight
  - id: trial
    matrix:
      task:
        - {id: rename, instruction: Rename the folder.}
        - {id: miss, instruction: Miss on one arm.}
        - {id: outage, instruction: Meet an outage on one arm.}
        - {id: wander, instruction: Wander about.}
        - {id: zoom, instruction: Zoom in.}
        - {id: "<img src=x onerror=window.ran=1>", instruction: "</script><script>window.ran=1</script> Quote it."}
      arm: [vm, oci]
    max_errors: 10
    stages:
      - uses: episode
        with:
          slot: 5000
          instruction: ${{ matrix.task.instruction }} [${{ matrix.arm }}]
      - uses: checker-hook
        with:
          guest: [ls, Desktop]
          passes_when: '"final" in lines'
