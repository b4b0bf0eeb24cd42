# yaml-language-server: $schema=../plan.schema.json
description: What does each effort gain, and what does it cost?
stages:
  - uses: caller-identity
  - id: trial
    matrix:
      task: ${{ load("tasks.csv") }}
      arm: [low, high, max]
    repeat: 3
    slots: ["http://127.0.0.1:5001", "http://127.0.0.1:5002"]
    max_errors: 5
    max_cost_usd: 100
    stages:
      - uses: ./recipes/model.yaml
        with:
          effort: ${{ matrix.arm }}
      - uses: ./recipes/desktop.yaml
        with:
          instruction: ${{ matrix.task.instruction }}
