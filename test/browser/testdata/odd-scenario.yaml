cases:
  - when: {instruction: Give up}
    turns: [{text: I cannot do that.}]
  - when: {instruction: offscreen}
    turns:
      - &click {actions: [{action: left_click, coordinate: [840, 330]}]}
      - actions: [{action: left_click, coordinate: [2500, 900]}]
  - when: {instruction: sideways}
    turns:
      - *click
      - actions: [{action: scroll, coordinate: [900, 500], scroll_direction: left, scroll_amount: 2}]
