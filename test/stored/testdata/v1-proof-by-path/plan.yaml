name: stored
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic, screen: 160x90}
  - id: trial
    matrix: {task: [throttled, later]}
    stages:
      - uses: episode
        with: {preflight: preflight.json, slot: 5000, instruction: Rename drafts to final.}
