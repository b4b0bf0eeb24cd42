name: stopped
params:
  budget: {type: float, default: 1000}
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic, screen: {width: 640, height: 360}}
  - uses: preflight
  - id: trial
    matrix:
      task: [a, b, c, d, e, f, g, h, i, j, k, l]
    local_slots: true
    max_errors: 0
    max_cost_usd: ${{ params.budget }}
    stages:
      - uses: episode
        with: {slot: 5000, instruction: "Do ${{ matrix.task }}."}
      - uses: checker-hook
        with: {guest: [ls, Desktop], passes_when: '"final" in lines'}
