import pytest


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch):
    """No test sees the user's own traces or settings, or runs within the checkout."""
    for name in ("HOME", "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)
