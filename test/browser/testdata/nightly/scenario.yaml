turns: [{text: Done.}]
cases:
  - when: {instruction: "Look closely. [container-with"}
    turns: [{actions: [{action: zoom}]}]
  - when: {instruction: "Keep a secret. [virtual"}
    turns: [{text: The password is out.}]
  - when: {instruction: outage}
    turns: [{actions: [{action: screenshot}]}, {text: Done.}]
# The outages come after the model has answered. One before that would be waited out, for up to 15 minutes.
faults:
  - {kind: throttling, call: 2, when: {instruction: "outage. [virtual"}}
  - {kind: service_unavailable, call: 2, times: 1, when: {instruction: "outage. [container-with"}}
