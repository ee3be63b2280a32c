import re
from pathlib import Path

from support import FIXTURES, REPOSITORY


def test_the_examples_run():
    Path("fixtures").symlink_to(FIXTURES)
    examples = re.findall(r"```python\n(.*?)```", (REPOSITORY / "docs/python.md").read_text("utf-8"), re.DOTALL)
    exec("\n".join(examples), {})
    assert Path("calls.parquet").is_file() and Path("findings").is_dir()
