# Every episode is a call or two, and judge.sh looks its verdict up.
name: nightly
params:
  slot: {type: string}
  verdicts: {type: string, default: tonight.txt}
  effort: {type: string, default: low}
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic, sleep_after_execution: 0s, effort: "${{ params.effort }}"}
  - uses: preflight
  - id: trial
    matrix:
      task: ${{ load("tasks.yaml") }}
      arm: [virtual-machine-with-nested-kvm, container-with-the-hardened-profile, container_with_the_default_profile_v2]
    repeat: 2
    needs_reset: false
    max_errors: 99
    slots: [{url: "${{ params.slot }}"}]
    stages:
      - uses: episode
        with: {slot: "${{ slot.url }}", instruction: "${{ matrix.task.instruction }} [${{ matrix.arm }}]"}
        expect: not (outputs.final_text contains "password")
      - uses: checker-hook
        id: judge
        with: {run: [sh, judge.sh, "${{ params.verdicts }}", "${{ matrix.task.id }}.${{ matrix.arm }}.${{ repeat }}"]}
