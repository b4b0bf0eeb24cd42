name: stored
params:
  last: {type: string, default: nothing}
stages:
  - uses: caller-identity
  - id: trial
    matrix:
      task: ${{ load("tasks.csv") }}
      arm: [strict, extended]
    slots: [5000]
    max_errors: 5
    stages:
      - uses: freeze
        with:
          environment: synthetic
          protocol: ${{ matrix.arm }}
          screen: 480x270
          max_steps: 9
          max_images: 6
      - uses: preflight
        with: {binding_control: true}
      - uses: ./desktop.yaml
        with:
          instruction: ${{ matrix.task.instruction }}
          wanted: ${{ params.last }}
