"""Reads actions as a JSON list on stdin, and prints a finding for each that repeats the one before it."""
import json
import sys

actions = sorted(json.load(sys.stdin), key=lambda row: (row["episode_id"], row["step_index"]))
same = ("episode_id", "action_kind", "target_ref")
repeats = [now for before, now in zip(actions, actions[1:]) if all(before.get(key) == now.get(key) for key in same)]
finding = {"code": "TEAM_REPEATED_ACTION", "message": "it repeats the action before it"}
print(json.dumps({"findings": [{**finding, "id": action["action_id"]} for action in repeats]}))
