import json
import subprocess
import sysconfig
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[3]
FIXTURES = REPOSITORY / "fixtures"
REFERENCE = FIXTURES / "weekly-reports"
RECORDINGS = FIXTURES / "recordings"
EVERY_FIXTURE = [REFERENCE, *sorted(RECORDINGS.iterdir()), *sorted((FIXTURES / "cases").iterdir())]
TABLES = ["prompts", "requests", "calls", "findings"]
# The one that the wheel installed.
OBS = Path(sysconfig.get_path("scripts"), "obs")


def obs(*args):
    ran = subprocess.run([OBS, *args], capture_output=True, encoding="utf-8")
    assert ran.returncode in (0, 1), ran.stderr
    return ran.stdout


def obs_json(*args):
    return json.loads(obs(*args, "--format", "json"))


def run(*calls, prompt="Cancel order 7.", answer="Done."):
    """A message list in OpenAI's form. Each call is a tool's name, its arguments and its result."""
    messages = [{"role": "user", "content": prompt}]
    for index, (name, arguments, result) in enumerate(calls):
        call = {
            "id": f"call_{index}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return [*messages, {"role": "assistant", "content": answer}]
