# yaml-language-server: $schema=../plan.schema.json
description: Has the pass rate dropped? Report it with --baseline and an earlier night's run.
stages:
  - uses: caller-identity
  - uses: ./recipes/model.yaml
  - id: trial
    matrix:
      task: ${{ load("tasks.csv") }}
    repeat: 3
    slots: ["http://127.0.0.1:5001", "http://127.0.0.1:5002"]
    max_errors: 5
    max_cost_usd: 100
    stages:
      - uses: ./recipes/desktop.yaml
        with:
          instruction: ${{ matrix.task.instruction }}
