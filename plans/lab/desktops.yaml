# yaml-language-server: $schema=../plan.schema.json
description: Does the model do as well in a container as in a virtual machine?
stages:
  - uses: caller-identity
  - uses: ./recipes/model.yaml
  - id: trial
    matrix:
      task: ${{ load("tasks.csv") }}
      arm: [vm, oci]
    repeat: 3
    slots:
      - {arm: vm, url: "http://127.0.0.1:5001"}
      - {arm: oci, url: "http://127.0.0.1:5002"}
    max_errors: 5
    max_cost_usd: 100
    stages:
      - uses: ./recipes/desktop.yaml
        with:
          instruction: ${{ matrix.task.instruction }}
