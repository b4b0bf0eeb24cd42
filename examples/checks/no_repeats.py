"""Reads actions as a JSON list on stdin, and exits 1 if an episode does the same thing twice in a row."""
import json
import sys

actions = sorted(json.load(sys.stdin), key=lambda row: (row["episode_id"], row["step_index"]))
same = ("episode_id", "action_kind", "target_ref")
repeats = [now for before, now in zip(actions, actions[1:]) if all(before.get(key) == now.get(key) for key in same)]
for action in repeats:
    print(f"{action['action_id']} repeats the action before it", file=sys.stderr)
sys.exit(1 if repeats else 0)
