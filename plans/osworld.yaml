# yaml-language-server: $schema=plan.schema.json
name: osworld
description: The OSWorld benchmark, on the machines, set-ups and evaluators of your own checkout.
params:
  osworld: {type: path, description: Your checkout of OSWorld.}
  python: {type: string, default: python3, description: "The Python that has its requirements: a name, or a full path."}
  provider: {type: string, default: docker, description: "One of OSWorld's, or remote for desktops that are up."}
  desktops: {type: int, default: 1, description: How many machines run at once.}
  machines: {type: list, default: [], description: "Machines of your own, in place of desktops."}
  revert: {type: list, default: [], description: "With remote, a command that puts a machine back as it was."}
  password: {type: string, default: "", description: "The desktop user's password, if it is not the image's own."}
  tasks: {type: string, default: test_all.json, description: "A list in evaluation_examples, or the full path of one."}
  domain: {type: string, default: "", description: "Only this domain of the list, such as chrome."}
  have: {type: list, default: [], description: "What the checkout is set up for, of proxy and google_drive."}
  model: {type: string, default: us.anthropic.claude-opus-5-5}
  region: {type: string, default: us-east-1, description: Where Bedrock is called.}
  effort: {type: string, default: null, description: By default the most that the model has.}
  max_tokens: {type: int, default: 128000, description: "Thinking counts toward it, and a turn that reaches it scores 0."}
  max_steps: {type: int, default: 100}
  repeat: {type: int, default: 1}
  budget: {type: float, default: null, description: "In estimated US dollars. Without one, every task runs."}
  sleep: {type: duration, default: 3s, description: The pause after each action.}
  seconds_after_set_up: {type: float, default: 60, description: As in OSWorld's runner.}
  seconds_before_scoring: {type: float, default: 20, description: As in OSWorld's runner.}

x-settings: &settings
  osworld: ${{ params.osworld }}
  provider: ${{ params.provider }}
  revert: ${{ params.revert }}
  have: ${{ params.have }}

stages:
  - id: checkout
    uses: command
    with:
      run: ["${{ params.python }}", osworld_adapter.py, check]
      stdin: {<<: *settings, machines: "${{ params.machines }}"}
      public: true
  - id: left_out
    uses: command
    with:
      run: [printf, "%s\n", "${{ osworld(params.osworld, params.tasks, params.domain, params.have).left_out }}"]
      public: true
  - uses: caller-identity
  - uses: freeze
    with:
      environment: open
      protocol: extended
      model: ${{ params.model }}
      region: ${{ params.region }}
      effort: ${{ params.effort }}
      max_tokens: ${{ params.max_tokens }}
      max_steps: ${{ params.max_steps }}
      model_screen: 1280x720
      sleep_after_execution: ${{ params.sleep }}
      system_prompt: >-
        You operate an Ubuntu desktop, which has internet access, to carry out the user's task. Use only the computer
        tool. Nobody can answer a question, so ask none. The home folder is /home/user, and the password for sudo is
        "${{ params.password != "" ? params.password : params.provider == "aws" ? "osworld-public-evaluation" : "password" }}".
        When the task is done, stop calling tools and say so in a few words.
        Some tasks cannot be done, as when they need a feature, a device or a file that does not exist.
        If you find that this is one, say why, write [INFEASIBLE] with its brackets, and stop calling tools.
        Writing that mark gives the task up, so write it for no other purpose.
  - uses: preflight
  - id: trial
    matrix:
      task: ${{ osworld(params.osworld, params.tasks, params.domain, params.have).tasks }}
    repeat: ${{ params.repeat }}
    slots: >-
      ${{ len(params.machines) > 0
        ? map(params.machines, {{name: #, machine: #}})
        : map(1..params.desktops, {{name: "desktop-" + string(#), machine: ""}}) }}
    attempts: 3
    max_errors: ${{ 30 * params.repeat }}
    max_cost_usd: ${{ params.budget }}
    stages:
      - id: set_up
        uses: command
        timeout: 45m
        with:
          run: ["${{ params.python }}", osworld_adapter.py, set-up, "${{ stage_dir }}", "${{ slot.name }}"]
          stdin:
            <<: *settings
            task: ${{ matrix.task }}
            machine: ${{ slot.machine }}
            password: ${{ params.password }}
            seconds_after_set_up: ${{ params.seconds_after_set_up }}
            seconds_before_scoring: ${{ params.seconds_before_scoring }}
          outputs: {url: string}
      # There is no control, because OSWorld's evaluators save files and close programs.
      - uses: episode
        with:
          slot: ${{ stages.set_up.url }}
          instruction: ${{ matrix.task.instruction }}
      - id: score
        uses: checker-hook
        timeout: 45m
        with:
          run: ["${{ params.python }}", osworld_adapter.py, score, "${{ stage_dir }}", "${{ slot.name }}"]
      - id: stop
        uses: command
        always: true
        timeout: 15m
        with:
          run: ["${{ params.python }}", osworld_adapter.py, stop, "${{ stage_dir }}", "${{ slot.name }}"]
          public: true
