"""Times commands against each other in one interleaved run, with an empty home."""

from __future__ import annotations

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Entrant:
    name: str
    command: Sequence[str | Path]
    env: Mapping[str, str] = field(default_factory=dict)
    stdin: Path | None = None


@dataclass(frozen=True)
class Lap:
    wall_s: float
    cpu_s: float
    peak_mb: float


def lap(entrant: Entrant, home: str) -> Lap:
    env = {"HOME": home, "CLAUDE_CONFIG_DIR": home, "PATH": os.environ["PATH"], **entrant.env}
    with open(entrant.stdin or os.devnull, "rb") as stdin, tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.Popen(entrant.command, stdin=stdin, stdout=output, stderr=output, env=env)
        _, status, usage = os.wait4(child.pid, 0)
        wall_s = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        # Status 1 is a divergence for obs, and no match for ripgrep.
        if child.returncode not in (0, 1):
            output.seek(0)
            raise SystemExit(f"{entrant.name} exited {child.returncode}: {output.read(400)!r}")
    return Lap(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def race(entrants: Sequence[Entrant], rounds: int = 5) -> None:
    """Print each entrant's medians, after a warm-up, and its ratio to the first."""
    with tempfile.TemporaryDirectory() as home:
        laps = [[lap(entrant, home) for entrant in entrants] for _ in range(rounds + 1)][1:]
    base = statistics.median(round_[0].wall_s for round_ in laps)
    print("| Command | Wall ms | Ratio | CPU ms | Peak MB |\n|---|--:|--:|--:|--:|")
    for entrant, own in zip(entrants, zip(*laps, strict=True), strict=True):
        wall = statistics.median(one.wall_s for one in own)
        cpu = statistics.median(one.cpu_s for one in own)
        peak = max(one.peak_mb for one in own)
        print(f"| {entrant.name} | {wall * 1000:.1f} | {wall / base:.2f} | {cpu * 1000:.0f} | {peak:.0f} |")
    print()
