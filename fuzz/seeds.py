"""Writes the first corpus of each fuzz target, from the fixtures and the rules' examples."""

import hashlib
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SCRIPTS = [
    "cd app && sudo timeout 5 python3 -m pytest -q tests 2>&1 | tail -5",
    "cat > a.txt <<'EOF'\nrm -rf /\nEOF\nls -la",
    'bash -c "npm run build" || echo $(date) >> log',
    'for f in *.md; do rm "$f"; done; git clone git@example.com:a/b',
]


def write(target: str, seed: bytes) -> None:
    folder = ROOT / "fuzz/corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


def main() -> None:
    for path in (ROOT / "fixtures").rglob("*.json*"):
        lines = [line for line in path.read_bytes().splitlines(keepends=True) if len(line) < 12_000]
        for start in range(0, min(len(lines), 48), 16):
            write("readers", b"".join(lines[start : start + 16])[:16_000])
    for script in SCRIPTS:
        write("shell", script.encode())
    for rule in (ROOT / "crates/core/src/diverge/rules").rglob("*.rs"):
        for example in re.findall(r'r#"(user: .*?)"#', rule.read_text(), re.DOTALL):
            steps = [re.search(rf"^ *{mark} (.*)", example, re.MULTILINE) for mark in (r"\$", "[<!]", "say:", "user:")]
            write("shell", "\0".join(step[1] if step else "" for step in steps).encode())
    for path in (ROOT / "fixtures/refunds").glob("expect-*"):
        write("expectations", path.read_bytes())
    for page in (ROOT / "docs").glob("*.md"):
        for block in re.findall(r"```(?:toml|json)\n(.*?)```", page.read_text(), re.DOTALL):
            write("expectations", block.encode())


if __name__ == "__main__":
    main()
