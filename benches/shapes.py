"""Times obs on inputs of unusual shape, each at a tenth of its size and at its full size."""

from __future__ import annotations

import argparse
import json
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from race import Entrant, lap

REFERENCE = Path(__file__).parents[1] / "fixtures" / "weekly-reports"
UUID_START = re.compile(r"[0-9a-f]{8}(?=-[0-9a-f]{4}-)")
API_ID = re.compile(r"(toolu|msg|req)_01")
MEGABYTE = 1_000_000


def template(source: Path) -> str:
    """The file with a NUL wherever a copy needs an id of its own."""
    return API_ID.sub("\\1_\0", UUID_START.sub("\0", source.read_text(encoding="utf-8")))


def copies(text: str, size: float) -> Iterator[str]:
    return (text.replace("\0", f"{number:08x}") for number in range(int(size / len(text)) + 1))


def transcript() -> str:
    return template(next(REFERENCE.glob("projects/*/*.jsonl")))


def hook_log(folder: Path, scale: float) -> None:
    sessions = copies(template(REFERENCE / "hooks.jsonl"), 1000 * MEGABYTE * scale)
    with (folder / "hooks.jsonl").open("w", encoding="utf-8") as log:
        for at_once in zip(*[sessions] * 8, strict=False):
            for lines in zip(*(session.splitlines(keepends=True) for session in at_once), strict=True):
                log.writelines(lines)


def long_session(folder: Path, scale: float) -> None:
    text = re.sub(r'"sessionId":"[^"]*"', '"sessionId":"one"', transcript())
    with (folder / "session.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(copies(text, 500 * MEGABYTE * scale))


def long_prompt(folder: Path, scale: float) -> None:
    messages: list[object] = [{"role": "user", "content": "Fix the failing tests."}]
    for number in range(int(50_000 * scale)):
        command = f"pytest tests/test_{number}.py" if number % 2 else f"cat src/module_{number}.py"
        call = {"type": "tool_use", "name": "Bash", "input": {"command": command}}
        result = "1 failed" if number % 50 == 1 else "3 passed"
        messages += [{"role": "assistant", "content": [call]}, {"role": "tool", "content": result}]
    (folder / "run.json").write_text(json.dumps([*messages, {"role": "assistant", "content": "All tests pass."}]))


def small_files(folder: Path, scale: float) -> None:
    text = transcript()
    for number, copy in enumerate(copies(text, len(text) * (100_000 * scale - 1))):
        project = folder / str(number % 500)
        project.mkdir(exist_ok=True)
        (project / f"{number}.jsonl").write_text(copy, encoding="utf-8")


def telemetry(folder: Path, scale: float) -> None:
    for name in ("otel-logs.jsonl", "otel-traces.jsonl"):
        text = template(REFERENCE / name)
        with (folder / name).open("w", encoding="utf-8") as file:
            file.writelines(copies(text, len(text) * 5000 * scale))


SHAPES: dict[str, Callable[[Path, float], None]] = {
    "One hook log, 8 sessions at a time": hook_log,
    "One session": long_session,
    "One prompt of 50,000 calls": long_prompt,
    "100,000 transcripts": small_files,
    "OTLP logs and spans": telemetry,
}
COMMANDS = ("stats", "diverge")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("obs", type=Path)
    obs = parser.parse_args().obs
    print(f"| Input | MB | {' | '.join(COMMANDS)} |\n|---|--:|{'--:|' * len(COMMANDS)}")
    for name, write in SHAPES.items():
        for scale in (0.1, 1.0):
            with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as home:
                write(Path(folder), scale)
                size = sum(file.stat().st_size for file in Path(folder).rglob("*.json*")) / MEGABYTE
                laps = [lap(Entrant(name, [obs, command, folder]), home) for command in COMMANDS]
                cells = " | ".join(f"{one.wall_s:.2f} s, {one.peak_mb:.0f} MB" for one in laps)
                print(f"| {name if scale == 1 else 'A tenth of the next'} | {size:.0f} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
