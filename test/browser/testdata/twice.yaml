name: twice-test
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic}
  - uses: preflight
  - id: twice
    matrix:
      task: [both]
    stages:
      - {id: first, uses: episode, with: {slot: 5000, instruction: Rename the folder.}}
      - id: renamed
        uses: checker-hook
        with: {guest: [ls, Desktop], passes_when: '"final" in lines'}
      - {id: second, uses: episode, with: {slot: 5000, instruction: Give up.}}
      - id: deleted
        uses: checker-hook
        with:
          episode: ${{ stages.second.episode }}
          guest: [test, -d, Desktop/photos]
          passes_when: exit_code == 1
        expect: outputs.passed
