# yaml-language-server: $schema=plan.schema.json
name: vm-vs-oci
description: Does the model do as well in a container as in a virtual machine? Both arms use one contract.
params:
  tasks: {type: path, default: tasks.jsonl, description: Twelve wordings of one task.}
  repeat: {type: int, default: 3}
  budget: {type: float, default: 200, description: The most that the episodes may cost in US dollars.}
  slots:
    type: list
    default:
      - {arm: vm, url: "http://127.0.0.1:5001"}
      - {arm: oci, url: "http://127.0.0.1:5002"}
stages:
  - uses: caller-identity
  - uses: freeze
    with:
      environment: synthetic
  - uses: preflight
  - id: trial
    matrix:
      task: ${{ load(params.tasks) }}
      arm: [vm, oci]
    repeat: ${{ params.repeat }}
    slots: ${{ params.slots }}
    max_errors: 5
    max_cost_usd: ${{ params.budget }}
    stages:
      - id: set_up
        uses: command
        with:
          slot: ${{ slot.url }}
          guest: [mkdir, -p, Desktop/drafts]
      - uses: episode
        with:
          slot: ${{ slot.url }}
          instruction: ${{ matrix.task.instruction }}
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
