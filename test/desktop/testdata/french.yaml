name: french
description: One episode on the test desktop, with a French layout.
params:
  slot: {type: string}
stages:
  - uses: caller-identity
  - uses: freeze
    with:
      environment: synthetic
      protocol: extended
      model_screen: 1280x720
      sleep_after_execution: 0s
  - uses: preflight
  - uses: command
    with:
      slot: ${{ params.slot }}
      guest: [setxkbmap, fr]
  - uses: episode
    with:
      slot: ${{ params.slot }}
      instruction: Move the terminal, and rename the folder "drafts" to "room101 Привет 你好 ê 😀".
  - uses: checker-hook
    with:
      guest: [ls, Desktop]
      passes_when: '"room101 Привет 你好 ê 😀" in lines'
    expect: outputs.passed
  - uses: bundle-validate
    always: true
