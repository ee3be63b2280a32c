"""maturin's build backend, with the native `obs` added to the wheel.

maturin ships a module or a program, not both. A Python entry point would not do for `obs`: as a hook handler it
would start an interpreter for each event.
"""

from __future__ import annotations

import json
import shutil
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import maturin
from maturin import (  # noqa: F401
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
    prepare_metadata_for_build_editable,
    prepare_metadata_for_build_wheel,
)

# maturin packs a folder of this name as the wheel's data.
DATA = Path("obstrace._native.data")


def _build_obs(maturin_args: list[str]) -> str:
    """Builds for the profile and target that maturin is given, and returns the program's path."""
    options = {"--profile": "release"}
    words = [word for arg in maturin_args for word in arg.split("=", 1)]
    options.update(pair for pair in zip(words, words[1:], strict=False) if pair[0] in ("--profile", "--target"))
    # With both packages named, the dependencies get the features that the module needs, and are compiled once.
    command = ["cargo", "build", "--locked", "-p", "obstrace-cli", "-p", "obstrace-python", "--bin", "obs"]
    command += ["--message-format=json-render-diagnostics", *map("=".join, options.items())]
    messages = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return str(next(filter(None, (json.loads(message).get("executable") for message in messages))))


def _with_obs(build: Callable[..., str]) -> Callable[..., str]:
    def hook(
        wheel_directory: str, config_settings: Mapping[str, Any] | None = None, metadata_directory: str | None = None
    ) -> str:
        program = _build_obs(maturin.get_maturin_pep517_args(config_settings))
        (DATA / "scripts").mkdir(parents=True, exist_ok=True)
        try:
            shutil.copy(program, DATA / "scripts")
            return build(wheel_directory, config_settings, metadata_directory)
        finally:
            shutil.rmtree(DATA)

    return hook


build_wheel = _with_obs(maturin.build_wheel)
build_editable = _with_obs(maturin.build_editable)
