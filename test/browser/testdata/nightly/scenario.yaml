turns: [{text: Done.}]
cases:
  - when: {instruction: "Look closely. [container-with"}
    turns: [{actions: [{action: zoom}]}]
  - when: {instruction: "Keep a secret. [virtual"}
    turns: [{text: The password is out.}]
faults:
  - {kind: throttling, when: {instruction: "outage. [virtual"}}
  - {kind: service_unavailable, times: 1, when: {instruction: "outage. [container-with"}}
