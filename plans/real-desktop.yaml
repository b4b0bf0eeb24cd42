# yaml-language-server: $schema=plan.schema.json
name: real-desktop
description: One episode with a set-up, a control and a reset, on the X11 desktop that test/desktop/desktop.sh starts.
params:
  slot:
    type: string
    default: http://127.0.0.1:5000
    description: The address that desktop.sh printed.
stages:
  - uses: caller-identity
  - uses: freeze
    with:
      environment: synthetic
      sleep_after_execution: 0s # This guest waits for an idle desktop before each screenshot.
  - uses: preflight
  - uses: command
    id: set_up
    with:
      slot: ${{ params.slot }}
      guest: [reset-desktop, drafts]
  - uses: checker-hook
    id: control
    with:
      control: true
      slot: ${{ params.slot }}
      guest: [ls, Desktop]
      passes_when: &renamed '"final" in lines && "drafts" not in lines'
  - uses: episode
    with:
      slot: ${{ params.slot }}
      instruction: Rename the folder "drafts" on the desktop to "final".
  - uses: checker-hook
    with:
      guest: [ls, Desktop]
      passes_when: *renamed
    expect: outputs.passed
  - uses: command
    id: reset
    always: true
    with:
      slot: ${{ params.slot }}
      guest: [reset-desktop]
  - uses: bundle-validate
    always: true
