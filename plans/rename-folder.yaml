# yaml-language-server: $schema=plan.schema.json
name: rename-folder
description: One episode, from the caller's identity to a validated record.
params:
  slot:
    type: string
    default: http://127.0.0.1:5000
    description: A desktop whose guest server answers /screenshot and /execute, with a folder Desktop/drafts.
stages:
  - uses: caller-identity
  - uses: freeze
    with:
      environment: synthetic
      max_steps: 15
  - uses: preflight
  - uses: episode
    with:
      slot: ${{ params.slot }}
      instruction: Rename the folder "drafts" on the desktop to "final".
      ready_if: [test, -d, Desktop/drafts] # Else it could pass on what an earlier run left.
  - uses: checker-hook
    with:
      guest: [ls, Desktop]
      passes_when: '"final" in lines && "drafts" not in lines'
    expect: outputs.passed
  - uses: bundle-validate
    always: true
