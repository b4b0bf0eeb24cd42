# For french.yaml. The coordinates are on a model_screen of 1280x720.
turns:
  - actions:
      - {action: left_mouse_down, coordinate: [940, 406]} # The terminal's title bar.
      - {action: mouse_move, coordinate: [740, 306]}
      - {action: left_mouse_up}
      - {action: cursor_position}
  - actions:
      - {action: scroll, coordinate: [200, 600], scroll_direction: right, scroll_amount: 2}
      - {action: scroll, scroll_direction: left, scroll_amount: 2}
      - {action: zoom, region: [500, 180, 620, 260]}
  - actions: [{action: left_click, coordinate: [1280, 220]}] # Off the model's screen, though on the desktop's.
  - actions:
      - {action: left_click, coordinate: [560, 220], duration: 1}
      - {action: key, text: Caps_Lock F2}
      - {action: wait, duration: 0.1}
  - actions:
      - {action: key, text: x ctrl+a}
      - {action: type, text: "room101 Привет 你好 ê 😀\n"}
  - text: I moved the terminal and renamed the folder.
