turns:
  - actions: [{action: left_click, coordinate: [840, 330]}]
  - actions: [{action: left_click, coordinate: [680, 330]}]
  - text: I clicked twice.
