"""Opens what `obs report` writes in headless Chromium. Any console message or request fails the test."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

REPOSITORY = Path(__file__).parents[2]
OBS = os.environ.get("OBS", REPOSITORY / os.environ.get("CARGO_TARGET_DIR", "target") / "debug/obs")


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    assert path, "these tests need chromium on PATH, or its path in CHROMIUM"
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path,
            chromium_sandbox=not is_root,
            args=["--disable-gpu", "--disable-quic"],
            env={"HOME": str(tmp_path_factory.mktemp("home")), "PATH": os.environ["PATH"]},
        )


@pytest.fixture
def write_report(tmp_path):
    def write(*arguments):
        file = tmp_path / "report.html"
        env = {"HOME": str(tmp_path), "CLAUDE_CONFIG_DIR": str(tmp_path), "TZ": "UTC"}
        subprocess.run([OBS, "report", *arguments, "-o", file], cwd=REPOSITORY, env=env, check=True)
        return file

    return write


@pytest.fixture
def visit(chromium):
    """Opens a file. The page's `complaints` must be empty when the test ends."""
    pages = []

    def visit(file, fragment="", **options):
        page = chromium.new_page(offline=True, **options)
        page.complaints = complaints = []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("dialog", lambda dialog: complaints.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda request: request.url.startswith(file.as_uri()) or complaints.append(request.url))
        page.goto(file.as_uri() + fragment)
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
        assert page.complaints == []
