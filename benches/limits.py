"""Runs obs on huge and hostile files under a 1 GB memory cap: python3 benches/limits.py target/release/obs

Each must end in an answer or a refusal, as its row expects. It needs Linux, and 300 MB of scratch space.
"""

from __future__ import annotations

import argparse
import gzip
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

CAP = 2**30
CPU_SECONDS = 60
ANSWERED, REFUSED = "answered", "refused"


def transcript(prompt: str = "Go", command: object = "ls", output: str = "ok") -> bytes:
    turns = [
        ("user", prompt),
        ("assistant", [{"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": command}}]),
        ("user", [{"type": "tool_result", "tool_use_id": "t", "content": output}]),
        ("assistant", "Done."),
    ]
    lines = (
        {"type": role, "uuid": f"u{n}", "parentUuid": f"u{n - 1}", "sessionId": "s", "message": {"content": content}}
        for n, (role, content) in enumerate(turns)
    )
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def text(megabytes: int) -> str:
    return "some words, token: 12 and a/path/to/notes.txt ..\n" * (megabytes * 20_000)


def hook(output: str) -> bytes:
    event = {"session_id": "s", "hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_response": output}
    return json.dumps(event).encode()


def padded_gzip(megabytes: int) -> bytes:
    return gzip.compress(transcript()) + gzip.compress(b" " * 10**6) * megabytes


SHAPES: list[tuple[str, str, Callable[[], bytes]]] = [
    ("a result of 100 MB", ANSWERED, lambda: transcript(output=text(100))),
    ("a prompt of 100 MB", ANSWERED, lambda: transcript(prompt=text(100))),
    ("a command of 100 MB", ANSWERED, lambda: transcript(command=text(100))),
    ("a hook event of 100 MB", ANSWERED, lambda: hook(text(100))),
    ("50 million numbers", ANSWERED, lambda: transcript().replace(b'"ls"', b"[" + b"1," * 50_000_000 + b"1]")),
    ("5 million levels", ANSWERED, lambda: transcript().replace(b'"ls"', b"[" * 5_000_000 + b"]" * 5_000_000)),
    ("5 million open objects", ANSWERED, lambda: transcript() + b'{"a":' * 5_000_000),
    ("20 million damaged lines", ANSWERED, lambda: transcript() + b"x\n" * 20_000_000),
    ("gzip of 400 MB", ANSWERED, lambda: padded_gzip(400)),
    ("gzip of 20 GB", REFUSED, lambda: padded_gzip(20_000)),
    ("a result of 300 MB", REFUSED, lambda: transcript(output=text(300))),
    ("a hook event of 300 MB", REFUSED, lambda: hook(text(300))),
    ("30 million blocks", REFUSED, lambda: transcript().replace(b'"Done."', b"[" + b'"",' * 30_000_000 + b'""]')),
]


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def attempt(command: list[str], home: str) -> tuple[str, str]:
    """How the command ended, and its time with the start of its message."""
    with tempfile.TemporaryFile("w+") as errors:
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors, env={"HOME": home}, preexec_fn=cap)
        _, status, usage = os.wait4(child.pid, 0)
        errors.seek(0)
        message = errors.readline().strip().replace(f"{home}/", "")
    code = os.waitstatus_to_exitcode(status)
    ending = {0: ANSWERED, 1: ANSWERED, 2: REFUSED}.get(code, f"status {code}")
    return ending, f"{usage.ru_utime + usage.ru_stime:4.1f} s CPU  {message[:70]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("obs")
    parser.add_argument("commands", nargs="*", default=["stats", "diverge", "filter"])
    args = parser.parse_args()
    surprises = 0
    with tempfile.TemporaryDirectory() as home:
        trace = Path(home, "trace")
        for name, expected, make in SHAPES:
            trace.write_bytes(make())
            for command in args.commands:
                ending, details = attempt([os.path.abspath(args.obs), *command.split(), str(trace)], home)
                surprises += ending != expected
                print(f"{' ' if ending == expected else '!'} {name:26}{command:22}{ending:10}{details}", flush=True)
    sys.exit(surprises > 0)


if __name__ == "__main__":
    main()
