name: odd-test
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic}
  - uses: preflight
  - id: odd
    matrix:
      task: [wordy, offscreen, sideways]
    stages:
      - uses: episode
        with:
          slot: 5000
          instruction: Be ${{ matrix.task }}.
      - uses: command
        with:
          slot: 5000
          guest: '${{ concat(["touch"], map(100..499, "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx" + string(#))) }}'
      - uses: checker-hook
        with: {guest: [ls], passes_when: '"final" in lines'}
