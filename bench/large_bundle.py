"""Writes an honest bundle of any size, by repeating the episodes of fixtures/bundles/library under new ids."""

import json
import re
import shutil
from pathlib import Path

LIBRARY = Path("fixtures/bundles/library")
# Every id in the library is one of its episodes' or starts with one. The negative cases have none of them.
EPISODE_ID = re.compile(r'"(renew|search|fine|shelve)(?=[."])')
ACTIONS = 8


def write(actions: int, bundle: Path) -> None:
    shutil.copytree(LIBRARY, bundle)
    for table in bundle.glob("*.json"):
        text = table.read_text()
        if not EPISODE_ID.search(text):
            continue
        [(key, rows)] = json.loads(text).items()
        pattern = EPISODE_ID.sub(r'"\1-#', json.dumps(rows, indent=2)[1:-2])
        with table.open("w") as file:
            file.write(f'{{"{key}": [')
            for copy in range(actions // ACTIONS):
                file.write("," * (copy > 0) + pattern.replace("-#", f"-{copy}"))
            file.write("\n]}\n")
