name: single
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic}
  - uses: preflight
  - uses: episode
    with: {slot: 5000, instruction: Rename the folder.}
  - uses: checker-hook
    with:
      guest: [ls, Desktop]
      passes_when: '"final" in lines'
