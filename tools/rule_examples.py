"""Writes each rule's example logs to FOLDER, a file each: a fuzzer would never think of them itself.

rule_examples.py FOLDER
"""

import sys
from pathlib import Path

import tomllib

RULES = Path(__file__).resolve().parent.parent / "data/rules"


def main(folder: Path) -> None:
    for file in RULES.glob("*.toml"):
        tables = [value for value in tomllib.loads(file.read_text()).values() if isinstance(value, list)]
        for entry in (entry for table in tables for entry in table):
            for number, log in enumerate(entry.get("matches", [])):
                (folder / f"{entry['id']}-{number}").write_text(log + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
