name: excluded
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic, screen: {width: 640, height: 360}}
  - uses: preflight
  - id: trial
    matrix:
      task: [{id: sum, domain: calc}, {id: sort, domain: calc}]
      arm: [vm, oci]
      exclude: [{task: sort, arm: oci}]
    stages:
      - uses: episode
        with: {slot: 5000, instruction: "Do ${{ matrix.task.id }}."}
      - uses: checker-hook
        with: {guest: [ls, Desktop], passes_when: '"final" in lines'}
