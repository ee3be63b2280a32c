from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, ClassVar


class Record:
    """An object of the CLI's JSON. Its keys are attributes, which a subclass declares and may convert."""

    _convert: ClassVar[Mapping[str, Callable[[Any], object]]] = {}

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields
        for key, value in fields.items():
            convert = self._convert.get(key)
            setattr(self, key, convert(value) if convert and value is not None else value)

    def to_dict(self) -> dict[str, Any]:
        """The same as the `obs` command prints with `--format json`."""
        return copy.deepcopy(self._fields)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and self._fields == other._fields

    def __repr__(self) -> str:
        values = {key: getattr(self, key) for key in inspect.get_annotations(type(self))}
        shown = ", ".join(f"{key}={value!r:.200}" for key, value in values.items() if value is not None)
        return f"{type(self).__name__}({shown})"


def each(convert: Callable[[Any], object]) -> Callable[[list[Any]], list[object]]:
    return lambda items: list(map(convert, items))


def moment(text: str) -> datetime:
    # Python 3.10 does not read a `Z`.
    return datetime.fromisoformat(text.replace("Z", "+00:00"))
