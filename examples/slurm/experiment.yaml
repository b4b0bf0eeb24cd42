# yaml-language-server: $schema=../../plans/plan.schema.json
name: sharded-experiment
description: Six wordings of one task on two arms, with a slot of each arm for up to three shards.
params:
  shared: {type: path, description: The run folder of preflight.yaml.}
stages:
  - uses: caller-identity
  - id: trial
    matrix:
      task:
        - {id: plain, instruction: 'Rename the folder "drafts" on the desktop to "final".'}
        - {id: terse, instruction: 'Desktop: drafts -> final'}
        - {id: polite, instruction: 'Could you please rename my desktop''s "drafts" folder to "final"?'}
        - {id: goal, instruction: 'The desktop folder "drafts" should be called "final".'}
        - {id: story, instruction: 'My drafts are finished, so that desktop folder needs the name "final".'}
        - {id: steps, instruction: 'Select "drafts" on the desktop, press F2, type "final" and press Enter.'}
      arm: [vm, oci]
    slots:
      - {arm: vm, url: "http://127.0.0.1:5001"}
      - {arm: vm, url: "http://127.0.0.1:5002"}
      - {arm: vm, url: "http://127.0.0.1:5003"}
      - {arm: oci, url: "http://127.0.0.1:5004"}
      - {arm: oci, url: "http://127.0.0.1:5005"}
      - {arm: oci, url: "http://127.0.0.1:5006"}
    max_cost_usd: 30
    stages:
      - uses: command
        id: set_up
        with:
          slot: ${{ slot.url }}
          guest: [mkdir, -p, Desktop/drafts]
      - uses: episode
        with:
          contract: ${{ params.shared }}/freeze/contract.json
          preflight: ${{ params.shared }}/preflight/preflight.json
          slot: ${{ slot.url }}
          instruction: ${{ matrix.task.instruction }}
      - uses: checker-hook
        with:
          guest: [ls, Desktop]
          passes_when: '"final" in lines && "drafts" not in lines'
      - uses: command
        id: reset
        always: true
        with:
          slot: ${{ slot.url }}
          guest: [reset-desktop] # Your guest's own command, which restores the whole desktop.
