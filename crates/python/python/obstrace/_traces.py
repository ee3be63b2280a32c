from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from . import _native
from ._options import Moment, Options, StrPath, absolute
from ._prompt import Prompt
from ._standard import Expectations, Runs, Standard
from ._table import Table
from .errors import NoSuchPromptError, NoTracesError, SkippedDataWarning

T = TypeVar("T")


class Traces:
    """Recorded runs, from `load` or `from_messages`. Each table is read when it is first asked for, and then kept."""

    def __init__(self, options: Options, paths: Sequence[Path], documents: Sequence[tuple[str, str]] = ()) -> None:
        self._native = _native.Reader(options).open(paths, documents)
        self._warned: set[str] = set()

    @cached_property
    def prompts(self) -> Table:
        """A row for each prompt, with its counts, tokens, cost and durations."""
        return self._table("prompts")

    @cached_property
    def requests(self) -> Table:
        """A row for each recorded response of a model, once, with its tokens and cost."""
        return self._table("requests")

    @cached_property
    def calls(self) -> Table:
        """A row for each tool call, those of subagents included, with its outcome and times."""
        return self._table("calls")

    @cached_property
    def findings(self) -> Table:
        """A row for each mistake that the rules find."""
        return self._table("findings")

    @cached_property
    def problems(self) -> dict[str, int]:
        """What was skipped or guessed while reading, counted by name."""
        return dict(json.loads(self._native.problems()[1])["counts"])

    def prompt(self, id: str = "last") -> Prompt:
        """One prompt, by the start of its id, or `"last"` for the newest that a person typed.

        Raises `NoSuchPromptError` or `AmbiguousPromptError`.
        """
        return Prompt(self._heed(*self._native.prompt(id)), self)

    def __iter__(self) -> Iterator[Prompt]:
        """Every prompt. Unlike the tables, this holds all the files in memory."""
        return (Prompt(prompt, self) for prompt in self._heed(*self._native.prompts()))

    def __repr__(self) -> str:
        return "<obstrace.Traces with .prompts, .requests, .calls, .findings and .prompt(id)>"

    def _table(self, name: str) -> Table:
        return Table(name, self._heed(*self._native.table(name)))

    def _standard(self, against: Runs | None, expect: Expectations | None) -> Standard:
        good = [] if against is None else [prompt._native for prompt in self._good_prompts(against)]
        if against is not None and not good:
            raise NoSuchPromptError("`against` holds no prompt")
        if isinstance(expect, Mapping):
            return Standard(good, None, json.dumps(expect, indent=1, default=_plain))
        return Standard(good, None if expect is None else absolute(expect), None)

    def _good_prompts(self, runs: Runs) -> list[Prompt]:
        if isinstance(runs, Prompt):
            return [runs]
        if isinstance(runs, str) and not set(runs) & set("/\\.~") and not Path(runs).exists():
            return [self.prompt(runs)]
        if isinstance(runs, list | tuple) and all(
            isinstance(it, Traces | Prompt | str | os.PathLike) or _is_run(it) for it in runs
        ):
            return [prompt for run in runs for prompt in self._good_prompts(run)]
        return list(as_traces(runs))

    def _heed(self, found: T, problems: str) -> T:
        """Warns, once, of each place where a pass lost data."""
        if new := [detail for detail in json.loads(problems)["details"] if detail not in self._warned]:
            self._warned.update(new)
            warnings.warn("\n".join([*new, "`problems` has the counts"]), SkippedDataWarning, stacklevel=3)
        return found


def load(
    *paths: StrPath,
    since: Moment | None = None,
    until: Moment | None = None,
    project: str | None = None,
    session: str | None = None,
    config: StrPath | None = None,
    payloads: bool = False,
    show_secrets: bool = False,
) -> Traces:
    """Finds the traces in files and folders, in any mix of formats.

    Args:
        paths: With none, your Claude Code folder and the logs of `obs record`.
        since: Keeps prompts from this time on: a date, a datetime (local unless it has a zone), a timedelta before
            now, or a text such as `"2027-01-04"` or `"3d"`.
        until: Keeps prompts before this time.
        project: Keeps prompts whose working folder contains this text.
        session: Keeps prompts whose session id starts with this text.
        config: The settings; by default the `obs.toml` that the `obs` command would use.
        payloads: Adds columns with the whole inputs and outputs.
        show_secrets: Leaves credentials unmasked.

    Raises:
        OSError: A path cannot be read.
        NoTracesError: Nothing there is a trace.
        InvalidInputError: A time or the settings are wrong.
    """
    options = Options.settle(
        since=since,
        until=until,
        project=project,
        session=session,
        config=config,
        payloads=payloads,
        show_secrets=show_secrets,
    )
    return Traces(options, [absolute(path) for path in paths])


def from_messages(
    messages: Sequence[Any] | Mapping[str, Any],
    *,
    config: StrPath | None = None,
    payloads: bool = False,
    show_secrets: bool = False,
) -> Traces:
    """Reads runs that are in memory.

    Args:
        messages: One run or a list of runs. A run is a list of messages in OpenAI chat or Anthropic Messages form, or
            `{"messages": [...], "tools": [...]}`. A message or block may be an object of either SDK.

    The other arguments are those of `load`. The `file` of each run is `run 0`, `run 1` and so on.
    """
    if isinstance(messages, str | bytes):
        raise TypeError("from_messages takes a list of messages; `load` reads a file")
    runs = messages if isinstance(messages, Sequence) and messages and _is_run(messages[0]) else [messages]
    if not all(run.get("messages") if isinstance(run, Mapping) else run for run in runs):
        raise NoTracesError("a run has no messages")
    documents = [(f"run {index}", json.dumps(run, default=_plain)) for index, run in enumerate(runs)]
    return Traces(Options.settle(config=config, payloads=payloads, show_secrets=show_secrets), [], documents)


def as_traces(runs: Traces | StrPath | Sequence[Any] | Mapping[str, Any]) -> Traces:
    if isinstance(runs, Traces):
        return runs
    if isinstance(runs, str | os.PathLike):
        return load(runs)
    if isinstance(runs, Sequence) and runs and all(isinstance(run, str | os.PathLike) for run in runs):
        return load(*runs)
    return from_messages(runs)


def _is_run(item: object) -> bool:
    return isinstance(item, list | tuple) or isinstance(item, Mapping) and "messages" in item


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return value.astimezone().isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_none=True)
    raise TypeError(f"a message holds a {type(value).__name__}, which has no JSON form")
