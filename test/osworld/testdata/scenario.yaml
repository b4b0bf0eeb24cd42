# The model renames the folder, unless the instruction says otherwise.
aimed_at: 1920x1080
turns:
  - &rename
    actions:
      - {action: left_click, coordinate: [840, 330]}
      - {action: key, text: F2}
      - {action: key, text: ctrl+a}
      - {action: type, text: "final\n"}
  - text: I renamed the folder.
cases:
  - when: {instruction: claim}
    turns: [{text: It is done.}]
  - when: {instruction: give up}
    turns: [{text: "This is [INFEASIBLE].", actions: [{action: screenshot}]}, {text: Sorry.}]
  - when: {instruction: refuse}
    turns: [{stop_reason: refusal}]
  - when: {instruction: dawdle}
    turns: [{actions: [{action: wait, duration: 300}]}]
