"""Races `obs record` against the least that a logging hook can do."""

from __future__ import annotations

import argparse
import json
import shlex
import tempfile
from pathlib import Path

from race import Entrant, race

# Each payload's size, and the part of the rounds that it gets.
SIZES = {"1 KB": (1_000, 1), "100 KB": (100_000, 1), "10 MB": (10_000_000, 20)}
OUTPUT_LINE = "    return subtotal - discount  # one line of what a tool printed\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("obs", type=Path)
    parser.add_argument("--rounds", type=int, default=300)
    args = parser.parse_args()
    for name, (size, part) in SIZES.items():
        with tempfile.TemporaryDirectory() as folder:
            output = OUTPUT_LINE * (size // len(OUTPUT_LINE))
            payload = Path(folder, "payload.json")
            event = {"session_id": "s1", "hook_event_name": "PostToolUse", "tool_response": {"stdout": output}}
            payload.write_text(json.dumps(event) + "\n")
            record = [str(args.obs.resolve()), "record", "--log-dir", folder]
            print(f"A payload of {name}\n")
            entrants = [
                Entrant("sh -c 'cat >> log'", ["sh", "-c", f"cat >> {shlex.quote(folder)}/log"], stdin=payload),
                Entrant("obs record", record, stdin=payload),
                Entrant("sh -c 'obs record'", ["sh", "-c", shlex.join(record)], stdin=payload),
            ]
            race(entrants, max(args.rounds // part, 3))


if __name__ == "__main__":
    main()
