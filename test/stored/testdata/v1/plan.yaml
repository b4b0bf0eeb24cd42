name: stored
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic, screen: 640x360}
  - uses: preflight
    with: {binding_control: true}
  - id: trial
    matrix:
      task: [solved, rejected, throttled, killed, later]
    max_errors: 1
    slots: [5000]
    stages:
      - uses: episode
        with:
          slot: ${{ slot.url }}
          instruction: Rename drafts to final (${{ matrix.task }}).
      - uses: checker-hook
        with: {guest: [ls, Desktop], passes_when: '"final" in lines'}
      - id: reset
        uses: command
        always: true
        with: {slot: "${{ slot.url }}", guest: [rm, -rf, Desktop/final]}
      - uses: bundle-validate
        always: true
