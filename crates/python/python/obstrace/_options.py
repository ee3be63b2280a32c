from __future__ import annotations

import os
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from pathlib import Path
from typing import TypeAlias

from . import _native

StrPath: TypeAlias = str | os.PathLike[str]
Moment: TypeAlias = str | date | timedelta


@dataclass(frozen=True)
class Options:
    """How to read, in terms that mean the same later, in another folder and on another machine."""

    since: str | None
    until: str | None
    project: str | None
    session: str | None
    config: Path | None
    payloads: bool
    show_secrets: bool

    @classmethod
    def settle(
        cls,
        *,
        since: Moment | None = None,
        until: Moment | None = None,
        project: str | None = None,
        session: str | None = None,
        config: StrPath | None = None,
        payloads: bool = False,
        show_secrets: bool = False,
    ) -> Options:
        settings = _native.config_file() if config is None else absolute(config)
        return cls(_fixed(since), _fixed(until), project, session, settings, payloads, show_secrets)


def absolute(path: StrPath) -> Path:
    return Path(path).expanduser().absolute()


def _fixed(moment: Moment | None) -> str | None:
    if isinstance(moment, timedelta):
        moment = datetime.now(timezone.utc) - abs(moment)
    if moment is None:
        return None
    return _native.moment(moment.isoformat() if isinstance(moment, date) else moment)
