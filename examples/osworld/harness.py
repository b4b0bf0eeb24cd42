"""Set-up and checker for task files in OSWorld's format.

    harness.py set-up TASK_JSON SLOT
    harness.py check TASK_JSON <EPISODE_JSON

It knows a few of the format's steps and evaluators. Any other is an error, which leaves the job not measured.
"""

import json
import sys
import urllib.request
from typing import Any

Json = dict[str, Any]


def execute(slot: str, step: Json) -> Json:
    command = ["sh", "-c", step["command"]] if step.get("shell") else step["command"]
    body = json.dumps({"command": command, "shell": False}).encode()
    request = urllib.request.Request(slot + "/execute", body, {"Content-Type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=130) as response:
        answer: Json = json.load(response)
    if answer["returncode"] != 0:
        sys.exit(f"{step['command']!r} exited with status {answer['returncode']}: {answer['error']}")
    return answer


def set_up(task: Json, slot: str) -> None:
    for step in task.get("config", []):
        if step["type"] not in ("execute", "command"):
            sys.exit(f"this harness has no set-up step {step['type']!r}")
        execute(slot, step["parameters"])


def check(task: Json, episode: Json) -> Json:
    evaluator = task["evaluator"]
    last_line = episode["final_text"].strip().rpartition("\n")[2].strip(" *.")
    gave_up = episode["ending"] == "done_claimed" and last_line == "INFEASIBLE"
    if evaluator["func"] == "infeasible":
        return {"passed": gave_up, "evidence": f"the task is impossible; the model gave up: {gave_up}"}
    if evaluator["func"] != "exact_match" or evaluator["result"]["type"] != "vm_command_line" or "postconfig" in evaluator:
        sys.exit(f"this harness has no such evaluator as this task's {evaluator['func']!r}")
    if gave_up:
        return {"passed": False, "evidence": "the model gave up on a task that can be done"}
    output = execute(episode["slot"], evaluator["result"])["output"]
    return {"passed": output == evaluator["expected"]["rules"]["expected"], "evidence": output}


if __name__ == "__main__":
    if sys.argv[1] == "set-up":
        set_up(json.loads(sys.argv[2]), sys.argv[3])
    else:
        print(json.dumps(check(json.loads(sys.argv[2]), json.load(sys.stdin))))
