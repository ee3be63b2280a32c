"""Counts, for each rule, the runs whose first divergence it names, and how that compares with their labels."""

from __future__ import annotations

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path


def tally(obs: Path, folder: Path) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as home:
        for labels in sorted(folder.rglob("labels.jsonl")):
            for label in map(json.loads, labels.read_text(encoding="utf-8").splitlines()):
                trace = labels.parent / "traces" / label["trace"]
                command: list[str | Path] = [obs.resolve(), "diverge", trace, "--format", "json"]
                report = json.loads(
                    subprocess.run(command, capture_output=True, env={"HOME": home}, check=False).stdout
                )
                first = next((prompt["first"] for prompt in report["prompts"] if prompt["first"]), None)
                if first:
                    standing = [error["index"] for error in label["all_errors"] if not error.get("recovered")]
                    is_right = first["source"]["message"] in [label["first_error"], *label["also_accept"], *standing]
                    counts[first["rule"], "alarm" if label["healthy"] else "right" if is_right else "other"] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("obs", type=Path)
    parser.add_argument("sets", type=Path, nargs="+", help="folders with labels.jsonl and traces/, at any depth")
    args = parser.parse_args()
    tallies = [tally(args.obs, folder) for folder in args.sets]
    print(f"| Rule | {' | '.join(folder.name for folder in args.sets)} |\n|---|{'--:|' * len(tallies)}")
    for rule in sorted({rule for counts in tallies for rule, _ in counts}):
        cells = ([counts[rule, verdict] for verdict in ("right", "other", "alarm")] for counts in tallies)
        print(f"| `{rule}` | {' | '.join(' / '.join(map(str, cell)) if any(cell) else '' for cell in cells)} |")


if __name__ == "__main__":
    main()
