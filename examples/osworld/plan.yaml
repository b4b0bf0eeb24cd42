# yaml-language-server: $schema=../../plans/plan.schema.json
name: osworld-style
description: Task files in OSWorld's format, with a harness for their set-up and checker.
params:
  tasks: {type: path, default: tasks, description: A folder of task files.}
  slot: {type: string, default: "http://127.0.0.1:5000"}
  sleep: {type: duration, default: 3s, description: The pause after each action.}
stages:
  - uses: caller-identity
  - uses: freeze
    with:
      environment: synthetic # Say `open` if a task reaches the internet or a live account.
      sleep_after_execution: ${{ params.sleep }}
  - uses: preflight
  - id: trial
    matrix:
      task: ${{ load(params.tasks + "/*.json") }}
    slots:
      - url: ${{ params.slot }}
    stages:
      - uses: command
        id: set_up
        with:
          run: [python3, harness.py, set-up, "${{ toJSON(matrix.task) }}", "${{ slot.url }}"]
      - uses: checker-hook
        id: control
        with:
          control: true
          slot: ${{ slot.url }}
          run: &check [python3, harness.py, check, "${{ toJSON(matrix.task) }}"]
      - uses: episode
        with:
          slot: ${{ slot.url }}
          # Every task gets this sentence, or it would give the impossible ones away.
          instruction: |-
            ${{ matrix.task.instruction }}
            If this cannot be done, say why and end with a line that has only the word INFEASIBLE.
      - uses: checker-hook
        with:
          run: *check
      - uses: command
        id: reset
        always: true
        with:
          # On a virtual machine, this is a `run` that reverts it to matrix.task.snapshot.
          slot: ${{ slot.url }}
          guest: [reset-desktop]
