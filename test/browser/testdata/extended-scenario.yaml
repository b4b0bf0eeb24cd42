cases:
  - when: {instruction: "everything, early"}
    turns:
      - thinking: The folder may be the second one.
        text: I'll select the folder.
        actions: [{action: left_click, coordinate: [560, 220]}]
      - &offscreen {actions: [{action: left_click, coordinate: [1500, 600]}, {action: mouse_move, coordinate: [100, 100]}]}
      - &zoom {actions: [{action: zoom, region: [400, 160, 800, 280]}]}
      - actions: [{action: cursor_position}]
      - actions:
          - {action: left_mouse_down}
          - {action: mouse_move, coordinate: [800, 400]}
          - {action: left_mouse_up}
      - actions: [{action: scroll, scroll_direction: left, scroll_amount: 2}]
      - actions: [{action: key, text: Right, repeat: 3}, {action: type, text: "naïve\n"}]
      - {actions: [{action: screenshot}], repeat: 4}
      - {actions: [{action: cursor_position}], repeat: 88}
      - text: I looked everywhere.
  - when: {instruction: "everything, late"}
    turns:
      - actions: [{action: left_click, coordinate: [563, 222]}]
      - *offscreen
      - *zoom
      - {stop_reason: refusal, stop_details: {category: cyber, explanation: Not this one.}}
faults:
  - {kind: throttling, call: 3, sends: 2, when: {instruction: "everything, early"}}
