"""Races obs against ripgrep (finding a prompt) and ccusage (totals) on a Claude Code folder."""

from __future__ import annotations

import argparse
import json
import subprocess
from pathlib import Path

from race import Entrant, race


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("obs", type=Path)
    parser.add_argument("corpus", type=Path, help="a folder that holds `projects`")
    parser.add_argument("ccusage", type=Path, help="its native binary")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    projects = args.corpus / "projects"

    def obs(*words: str) -> Entrant:
        return Entrant(f"obs {' '.join(words[:2])}", [args.obs, *words, projects])

    listed = subprocess.run(
        [args.obs, "list", "-n", "500", "--format", "json", projects], capture_output=True, check=True
    )
    prompts = [prompt for prompt in json.loads(listed.stdout)["prompts"] if prompt["tool_calls"] >= 10]
    wanted = prompts[len(prompts) // 2]["prompt_id"]
    finders = [obs(command, "--prompt-id", wanted) for command in ("filter", "diverge", "durations")]
    race([Entrant("rg -l -F ID", ["rg", "-l", "-F", wanted, projects]), *finders], args.rounds)

    totals = [args.ccusage, "claude", "daily", "--offline", "--json"]
    ccusage = Entrant("ccusage claude daily", totals, {"CLAUDE_CONFIG_DIR": str(args.corpus)})
    race([ccusage, *map(obs, ("stats", "list", "durations", "diverge", "triage"))], args.rounds)

    session = next(prompt["file"] for prompt in prompts if prompt["prompt_id"] == wanted)
    commands = ("list", "filter", "durations", "stats", "diverge", "triage")
    on_one = [Entrant(f"obs {command}, one session", [args.obs, command, session]) for command in commands]
    race([Entrant("obs --version", [args.obs, "--version"]), *on_one], args.rounds * 10)


if __name__ == "__main__":
    main()
