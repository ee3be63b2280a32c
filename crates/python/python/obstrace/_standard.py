"""What a run is held against beside the rules."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._options import StrPath

if TYPE_CHECKING:
    from ._prompt import Prompt
    from ._traces import Traces

Runs: TypeAlias = "Traces | Prompt | StrPath | Sequence[Any] | Mapping[str, Any]"
Expectations: TypeAlias = StrPath | Mapping[str, Any]


@dataclass(frozen=True)
class Standard:
    good: list[_native.Prompt]
    expect_file: Path | None
    expect_json: str | None
