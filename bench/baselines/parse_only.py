"""The least that a validator in Python must do: hold the JSON files of each bundle in memory. It checks nothing.

Usage: parse_only.py BUNDLE...
"""

import json
import sys
from pathlib import Path


def parse(bundle: Path) -> dict[str, object]:
    return {file.name: json.loads(file.read_bytes()) for file in bundle.iterdir() if file.suffix == ".json"}


if __name__ == "__main__":
    for name in sys.argv[1:]:
        parse(Path(name))
