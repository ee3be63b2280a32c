"""Times `obs diverge --against` on two runs of 5,000 calls each: python3 benches/align.py target/release/obs"""

from __future__ import annotations

import argparse
import json
import random
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from race import Entrant, race

Call = tuple[str, dict[str, object], str]


def coding(k: int) -> Call:
    path = f"src/part{k % 97}/module{k}.py"
    calls: list[Call] = [
        ("Read", {"file_path": path}, "def total(rows):\n    return sum(rows)\n" * 20),
        ("Edit", {"file_path": path, "old_string": "sum", "new_string": f"sum{k}"}, "The file has been updated."),
        ("Bash", {"command": f"grep -rn name{k} src | head -20"}, f"{path}:3: name{k} = 1"),
        ("Bash", {"command": f"python -m pytest -q tests/test_{k}.py"}, "3 passed in 0.12s"),
    ]
    return calls[k % len(calls)]


def api(k: int) -> Call:
    tool = ("get_order", "update_order", "refund_order")[k % 3]
    return tool, {"order_id": f"A-{k}", "item_ids": [k, k + 1]}, json.dumps({"order_id": f"A-{k}", "status": "ok"})


def write(path: Path, calls: Sequence[Call]) -> Path:
    messages: list[dict[str, object]] = [{"role": "user", "content": "Work through the list."}]
    for index, (name, arguments, result) in enumerate(calls):
        use = {"type": "tool_use", "id": f"call_{index}", "name": name, "input": arguments}
        messages.append({"role": "assistant", "content": [use]})
        messages.append({"role": "tool", "tool_call_id": f"call_{index}", "content": result})
    messages.append({"role": "assistant", "content": "Finished."})
    path.write_text(json.dumps(messages), encoding="utf-8")
    return path


def entrants(obs: Path, folder: Path, make: Callable[[int], Call], count: int) -> list[Entrant]:
    good = write(folder / f"{make.__name__}.json", [make(k) for k in range(count)])
    shapes = {
        "1 call in 20 differs": [k + count * (k % 20 == 1) for k in range(count)],
        "shuffled": random.Random(0).sample(range(count), count),
        "nothing shared": list(range(count, 2 * count)),
    }
    runs = {shape: write(folder / f"{make.__name__} {shape}", list(map(make, keys))) for shape, keys in shapes.items()}
    return [
        Entrant(f"{make.__name__}, {shape}", [obs, "diverge", run, "--against", good]) for shape, run in runs.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("obs", type=Path)
    parser.add_argument("--calls", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        field = [one for make in (coding, api) for one in entrants(args.obs.resolve(), Path(folder), make, args.calls)]
        race(field, args.rounds)


if __name__ == "__main__":
    main()
