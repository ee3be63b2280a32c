"""Runs real Claude Code clients against a scripted model, with the settings and the copies that obs wrote.

The recorder starts each client in a sandbox without a network. It needs root, so this test runs on request.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SCENARIOS = Path(__file__).parent
PROGRAM = "/opt/my tools/obs"
LOGS = "home/.local/share/obs/hooks"


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise SystemExit(f"FAILED {what}\n  found  {found}\n  wanted {wanted}")
    print(f"  ok  {what}", flush=True)


def lines(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def histories(recording: Path) -> list[list[str]]:
    """The roles, blocks and call ids of each request that the agent made."""
    return [request["history"] for request in lines(recording / "api.jsonl") if request["agent"] == "main"]


@dataclass(frozen=True)
class Trial:
    program: Path
    recorder: Path
    client: Path
    work: Path

    @property
    def config(self) -> Path:
        return self.work / "claude"

    def obs(self, *words: str | Path) -> str:
        env = {"HOME": str(self.work), "CLAUDE_CONFIG_DIR": str(self.config), "PATH": str(self.work / "bin")}
        ran = subprocess.run(
            [self.program, *words], env=env, cwd=self.work, capture_output=True, text=True, check=False
        )
        if ran.returncode not in (0, 1):
            raise SystemExit(f"FAILED obs {words}: {ran.stderr}")
        return ran.stdout

    def report(self, *words: str | Path) -> Any:
        return json.loads(self.obs(*words, "--format", "json"))

    def install(self) -> None:
        version = json.loads((self.client.parent / "package.json").read_text())["version"]
        print(f"Claude Code {version}")
        self.obs("hooks", "install", "--program", PROGRAM, "--client-version", version)

    def record(self, name: str, scenario: Json, *options: str | Path) -> Path:
        """Plays a scenario with no hooks but those that obs installed."""
        file, out = self.work / f"{name}.json", self.work / name
        file.write_text(json.dumps({**scenario, "hook_events": []}))
        command: list[str | Path] = [sys.executable, "-B", self.recorder / "record.py", file, out, "--keep-home"]
        command += ["--client", self.client, "--settings", self.config / "settings.json"]
        subprocess.run([*command, "--mount", f"{self.program}:{PROGRAM}", *options], check=True)
        shutil.copytree(out / "projects", self.config / "projects", dirs_exist_ok=True)
        return out

    def go_on(self, name: str, scenario: Json, prompt: str, wanted: list[str], *cut: str) -> Path:
        """Resumes a copy. Its first request must be `wanted`, which the original sent at that point, and the prompt."""
        totals = self.report("stats")["totals"]
        resumed = self.report("resume", "--prompt-id", prompt, *cut)
        expect(f"{name}: the copy adds to no total", self.report("stats")["totals"], totals)
        original = Path(resumed["original"])
        before = original.read_bytes()
        retry = {**scenario, "runs": [{"steps": [{"prompt": "Continue."}]}], "scripts": scenario["retry"]}
        retry.pop("first_divergence", None)
        out = self.record(name, retry, "--config-dir", self.config, "--resume", resumed["copies"][0]["session_id"])

        # A new client closes the open turn with a filler before the prompt; an old one adds the prompt to that turn.
        sent = histories(out)[0]
        filled, joined = [*wanted, "assistant text", "user text"], [*wanted[:-1], f"{wanted[-1]} text"]
        expect(f"{name}: the request is the kept history", sent, joined if len(sent) == len(wanted) else filled)
        expect(f"{name}: the original is untouched", original.read_bytes() == before, True)
        grown = self.report("stats")["totals"]["tool_calls"] - totals["tool_calls"]
        expect(f"{name}: only the retry's own calls count", grown, len(truth(out)["tool_calls"]))
        return out


def truth(recording: Path) -> Any:
    return json.loads((recording / "truth.json").read_text())


def reference_case(trial: Trial) -> None:
    scenario = json.loads((SCENARIOS / "weekly-reports.json").read_text())
    run = trial.record("reference", scenario)
    mistake = truth(run)["first_divergence"]

    (verdict,) = trial.report("diverge", run / LOGS)["prompts"]
    first = verdict["first"] or {}
    found = (first.get("kind"), first.get("tool_use_id"), verdict["resume_after"])
    expect("the log alone gives the verdict", found, (mistake["kind"], mistake["tool_use_id"], 3))

    expect("and the branch", trial.report("list", run / LOGS)["prompts"][0]["git_branch"], "main")
    settings = trial.config / "settings.json"
    checkup = trial.report("hooks", "doctor", run / "projects", "--settings", settings)
    # The program was in the sandbox.
    expect("the doctor misses only the program", [one["cause"] for one in checkup["findings"]], ["missing-command"])

    prompt = trial.report("filter", "--prompt-id", "last")["prompts"][0]["prompt_id"]
    retry = trial.go_on("retry", scenario, prompt, histories(run)[1])
    (again,) = trial.report("diverge", "--prompt-id", "last")["prompts"]
    found_again = (again["first"] or {}).get("tool_use_id")
    expect("the retry is judged with its history", found_again, truth(retry)["tool_calls"][0]["tool_use_id"])
    trial.go_on("from-the-prompt", scenario, prompt, histories(run)[0], "--after", "1")


def parallel_calls(trial: Trial) -> None:
    scenario = json.loads((SCENARIOS / "parallel-calls.json").read_text())
    run = trial.record("parallel", scenario)
    # #3 is the first of two calls, in the second prompt.
    trial.go_on("within-a-response", scenario, "last", histories(run)[3], "--after", "3")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("obs", type=Path)
    parser.add_argument("recorder", type=Path, help="the folder that holds record.py")
    parser.add_argument("clients", type=Path, nargs="+", help="`claude` or `cli.js`, each in its npm package")
    parser.add_argument("--keep", type=Path, help="an empty folder to leave the recordings in")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for number, client in enumerate(args.clients):
            work = (args.keep or Path(scratch)).resolve() / str(number)
            work.mkdir(parents=True)
            trial = Trial(args.obs.resolve(), args.recorder, client, work)
            trial.install()
            reference_case(trial)
            parallel_calls(trial)


if __name__ == "__main__":
    main()
