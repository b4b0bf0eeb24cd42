# yaml-language-server: $schema=../plan.schema.json
description: Does a system prompt that asks for care help?
stages:
  - uses: caller-identity
  - id: trial
    matrix:
      task: ${{ load("tasks.csv") }}
      arm: [brief, careful]
    repeat: 3
    slots: ["http://127.0.0.1:5001", "http://127.0.0.1:5002"]
    max_errors: 5
    max_cost_usd: 100
    stages:
      - uses: ./recipes/model.yaml
        with:
          system_prompt: ${{ read("prompts/" + matrix.arm + ".txt") }}
      - uses: ./recipes/desktop.yaml
        with:
          instruction: ${{ matrix.task.instruction }}
