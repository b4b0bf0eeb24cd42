# yaml-language-server: $schema=plan.schema.json
name: effort
description: Is effort max better than high? The jobs of an arm share one contract and one preflight.
params:
  tasks: {type: path, default: tasks.jsonl, description: Twelve wordings of one task.}
  repeat: {type: int, default: 3}
  budget: {type: float, default: 200, description: The most that the preflights and episodes may cost in US dollars.}
  slots: {type: list, default: ["http://127.0.0.1:5001", "http://127.0.0.1:5002"]}
stages:
  - uses: caller-identity
  - id: trial
    matrix:
      task: ${{ load(params.tasks) }}
      arm: [high, max]
    repeat: ${{ params.repeat }}
    slots: ${{ params.slots }}
    max_errors: 5
    max_cost_usd: ${{ params.budget }}
    calls_per_minute: 30
    stages:
      - uses: freeze
        with:
          environment: synthetic
          effort: ${{ matrix.arm }}
          effort_source: one arm of this experiment
          max_tokens: 64000 # thinking counts toward it, so the default would cut off max more often than high
      - uses: preflight
      - uses: ./lab/recipes/desktop.yaml
        with:
          instruction: ${{ matrix.task.instruction }}
