name: live-test
params:
  slot: {type: string}
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic}
  - uses: preflight
  - id: trial
    matrix:
      task: [apple, apricot, cherry]
    needs_reset: false
    local_slots: true
    slots: [{url: "${{ params.slot }}"}]
    stages:
      - uses: episode
        with: {slot: "${{ slot.url }}", instruction: "Click twice for ${{ matrix.task }}."}
      - uses: checker-hook
        with: {guest: [ls, Desktop], passes_when: '"drafts" in lines'}
