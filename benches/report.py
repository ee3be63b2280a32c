"""Times `obs report`, and how long Chromium takes to open what it wrote.

Usage: python benches/report.py OBS [CORPUS]
"""

from __future__ import annotations

import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from race import Entrant, race

START = datetime(2027, 1, 4, tzinfo=timezone.utc)
OUTPUT = "    total += price * quantity  # a line of source code\n" * 40
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def messages(prompt: int, calls: int) -> Iterator[tuple[str, object]]:
    yield "user", f"Read the modules of package {prompt}."
    for call in range(calls):
        call_id, path = f"toolu_{prompt}_{call}", f"/shop/package_{prompt}/module_{call}.py"
        yield "assistant", [{"type": "tool_use", "id": call_id, "name": "Read", "input": {"file_path": path}}]
        yield "user", [{"type": "tool_result", "tool_use_id": call_id, "content": OUTPUT}]
    yield "assistant", [{"type": "text", "text": "They compute totals."}]


def write_session(file: Path, prompts: int, calls: int) -> Path:
    """Each prompt has `2 * calls + 2` events."""
    turns = (turn for prompt in range(prompts) for turn in messages(prompt, calls))
    with file.open("w") as lines:
        for n, (role, content) in enumerate(turns):
            place = {"sessionId": "s", "uuid": f"u{n}", "parentUuid": f"u{n - 1}" if n else None}
            message = {"id": f"m{n}", "role": role, "content": content}
            stamp = (START + timedelta(seconds=n)).isoformat()
            print(json.dumps({"type": role, **place, "timestamp": stamp, "message": message}), file=lines)
    return file


def open_ms(browser: Browser, file: Path) -> float:
    """From asking for the file to the first frame after it has loaded."""
    with browser.new_page(offline=True) as page:
        start = time.perf_counter()
        page.goto(file.as_uri())
        page.evaluate(PAINTED)
        return (time.perf_counter() - start) * 1000


def main(obs: str, corpus: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        inputs = {
            "a prompt of 5,000 events": write_session(Path(scratch, "long.jsonl"), 1, 2499),
            "1,000 prompts of 16 events": write_session(Path(scratch, "many.jsonl"), 1000, 7),
            **({"the corpus": Path(corpus)} if corpus else {}),
        }
        reports = {name: Path(scratch, f"{index}.html") for index, name in enumerate(inputs)}
        race([Entrant(name, [obs, "report", path, "-o", reports[name]]) for name, path in inputs.items()], rounds=3)
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"),
            chromium_sandbox=os.geteuid() != 0,
            env={"HOME": scratch, "PATH": os.environ["PATH"]},
        )
        print("| Report | MB | Opens in ms |\n|---|--:|--:|")
        for name, file in reports.items():
            opens = statistics.median(open_ms(browser, file) for _ in range(5))
            print(f"| {name} | {file.stat().st_size / 1e6:.1f} | {opens:.0f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
