# yaml-language-server: $schema=plan.schema.json
name: effort
description: Is effort max better than high? Each arm has its own contract and preflight.
params:
  tasks: {type: path, default: tasks.jsonl, description: Twelve wordings of one task.}
  repeat: {type: int, default: 3}
  budget: {type: float, default: 200, description: The most that the episodes may cost in US dollars.}
  slots: {type: list, default: ["http://127.0.0.1:5001", "http://127.0.0.1:5002"]}
stages:
  - uses: caller-identity
  - id: high
    uses: freeze
    with: {environment: synthetic, effort: high, effort_source: one arm of this experiment}
  - id: high_proof
    uses: preflight
    with:
      contract: ${{ stages.high.contract }}
  - id: max
    uses: freeze
    with: {environment: synthetic, effort: max, effort_source: one arm of this experiment}
  - id: max_proof
    uses: preflight
    with:
      contract: ${{ stages.max.contract }}
  - id: trial
    matrix:
      task: ${{ load(params.tasks) }}
      arm:
        - {name: high, contract: "${{ stages.high.contract }}", preflight: "${{ stages.high_proof.preflight }}"}
        - {name: max, contract: "${{ stages.max.contract }}", preflight: "${{ stages.max_proof.preflight }}"}
    repeat: ${{ params.repeat }}
    slots: ${{ params.slots }}
    max_errors: 5
    max_cost_usd: ${{ params.budget }}
    calls_per_minute: 30
    stages:
      - id: set_up
        uses: command
        with:
          slot: ${{ slot.url }}
          guest: [mkdir, -p, Desktop/drafts]
      - uses: episode
        with:
          contract: ${{ matrix.arm.contract }}
          preflight: ${{ matrix.arm.preflight }}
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
          guest: [rm, -rf, Desktop/drafts, Desktop/final]
      - uses: bundle-validate
        always: true
