# yaml-language-server: $schema=plan.schema.json
name: models
description: Does Sonnet do as well as Opus at one effort? Only the extended protocol takes other models.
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
      arm: [opus-5-5, sonnet-5-5]
    repeat: ${{ params.repeat }}
    slots: ${{ params.slots }}
    max_errors: 5
    max_cost_usd: ${{ params.budget }}
    calls_per_minute: 30
    stages:
      - uses: freeze
        with:
          environment: synthetic
          protocol: extended
          model: us.anthropic.claude-${{ matrix.arm }}
          effort: high
          effort_source: the same for both models
          max_steps: 15
      - uses: preflight
      - uses: ./lab/recipes/desktop.yaml
        with:
          instruction: ${{ matrix.task.instruction }}
