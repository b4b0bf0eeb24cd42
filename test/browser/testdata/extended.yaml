name: extended-test
params:
  folder: {type: string, default: Desktop}
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic, protocol: extended, model_screen: 1280x720, max_images: 8}
  - uses: preflight
  - id: long
    matrix:
      task: [everything]
      arm: [early, late]
    stages:
      - uses: episode
        with:
          slot: 5000
          instruction: Try ${{ matrix.task }}, ${{ matrix.arm }}.
      - uses: checker-hook
        with:
          guest: [ls, "${{ params.folder }}"]
          passes_when: '"final" in lines'
