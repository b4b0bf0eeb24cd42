name: stored
params:
  folder: {type: string}
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic, screen: 640x360}
  - uses: preflight
  - id: trial
    matrix:
      task: ${{ load("tasks.jsonl") }}
    slots: [5000]
    stages:
      - uses: episode
        with:
          slot: ${{ slot.url }}
          instruction: Rename drafts to ${{ params.folder }} (${{ matrix.task.id }}).
      - uses: checker-hook
        with: {guest: [ls, Desktop], passes_when: params.folder in lines}
      - id: reset
        uses: command
        always: true
        with: {slot: "${{ slot.url }}", guest: [rm, -rf, Desktop/final]}
