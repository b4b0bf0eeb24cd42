# yaml-language-server: $schema=../../plan.schema.json
description: Plays one task on the job's slot, judges it, and resets the slot.
params:
  instruction: {type: string, description: A wording of the task to rename the folder drafts to final.}
stages:
  - id: set_up
    uses: command
    with:
      slot: ${{ slot.url }}
      guest: [mkdir, -p, Desktop/drafts]
  - uses: episode
    with:
      slot: ${{ slot.url }}
      instruction: ${{ params.instruction }}
  - uses: checker-hook
    with:
      guest: [ls, Desktop]
      passes_when: '"final" in lines && "drafts" not in lines'
  - id: reset
    uses: command
    always: true
    with:
      slot: ${{ slot.url }}
      guest: [reset-desktop] # Your guest's own command, which restores the whole desktop.
  - uses: bundle-validate
    always: true
