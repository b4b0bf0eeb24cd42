# yaml-language-server: $schema=../plan.schema.json
description: Does Sonnet do as well as Opus?
stages:
  - uses: caller-identity
  - id: trial
    matrix:
      task: ${{ load("tasks.csv") }}
      arm: [opus-5-5, sonnet-5-5]
    repeat: 3
    slots: ["http://127.0.0.1:5001", "http://127.0.0.1:5002"]
    max_errors: 5
    max_cost_usd: 100
    stages:
      - uses: ./recipes/model.yaml
        with:
          model: us.anthropic.claude-${{ matrix.arm }}
      - uses: ./recipes/desktop.yaml
        with:
          instruction: ${{ matrix.task.instruction }}
