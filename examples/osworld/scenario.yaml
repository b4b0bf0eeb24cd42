# The mock model renames the folder, rightly gives up on one impossible task, and claims the other.
cases:
  - when: {instruction: Bluetooth}
    turns:
      - text: "This computer has no Bluetooth adapter.\nINFEASIBLE"
  - when: {instruction: printer}
    turns:
      - text: The colour printer is now your default.
