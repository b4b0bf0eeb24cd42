# yaml-language-server: $schema=plan.schema.json
name: real-desktop-pair
description: Three tasks on each of two X11 desktops from test/desktop/desktop.sh, for a paired report.
params:
  left: {type: string, default: "http://127.0.0.1:5001"}
  right: {type: string, default: "http://127.0.0.1:5002"}
stages:
  - uses: caller-identity
  - uses: freeze
    with:
      environment: synthetic
      sleep_after_execution: 0s # This guest waits for an idle desktop before each screenshot.
  - uses: preflight
  - id: trial
    matrix:
      task: [final, Old notes (2026), archive]
      arm: [left, right]
    slots:
      - {arm: left, url: "${{ params.left }}"}
      - {arm: right, url: "${{ params.right }}"}
    stages:
      - uses: command
        id: set_up
        with:
          slot: ${{ slot.url }}
          guest: [reset-desktop, drafts]
      - uses: episode
        with:
          slot: ${{ slot.url }}
          instruction: Rename the folder "drafts" on the desktop to "${{ matrix.task }}".
      - uses: checker-hook
        with:
          guest: [ls, Desktop]
          passes_when: matrix.task in lines && "drafts" not in lines
      - uses: command
        id: reset
        always: true
        with:
          slot: ${{ slot.url }}
          guest: [reset-desktop]
      - uses: bundle-validate
        always: true
