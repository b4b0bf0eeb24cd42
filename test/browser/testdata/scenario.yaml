cases:
  - when: {instruction: "Miss on one arm. [oci]"}
    turns:
      - text: The folder is down here.
        actions: [{action: left_click, coordinate: [1440, 810]}]
      - text: It is renamed.
  - when: {instruction: Wander}
    turns:
      - actions: [{action: left_click_drag, start_coordinate: [840, 330], coordinate: [1200, 600]}]
      - actions: [{action: scroll, coordinate: [960, 540], scroll_direction: down, scroll_amount: 3}]
      - actions: [{action: right_click}]
      - actions: [{action: key, text: Escape}, {action: double_click, coordinate: [1300, 700]}]
      - actions: [{action: left_click, coordinate: [840, 330]}]
      - actions: [{action: left_click, coordinate: [680, 330]}]
  - when: {instruction: Zoom}
    turns:
      - actions: [{action: zoom, region: [0, 0, 100, 100]}]
  - when: {instruction: Quote}
    turns:
      - text: "<img src=x onerror=window.ran=1>\e[2J\u202e"
        actions: [{action: type, text: "</script><b>bold</b>"}]
      - text: "<script>window.ran=1</script>"
faults:
  - {at: episode, call: 2, kind: throttling, when: {instruction: "outage on one arm. [oci]"}}
