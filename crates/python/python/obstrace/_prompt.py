"""One prompt, and the answers about it."""

from __future__ import annotations

import json
from datetime import datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._record import Record, each, moment
from ._standard import Expectations, Runs

if TYPE_CHECKING:
    from ._traces import Traces


class Source(Record):
    """Where a record stands. `message` is the index, from 0, in a message list."""

    file: str
    line: int
    message: int | None


class Usage(Record):
    """Tokens. Input leaves out what was read from or written to the cache."""

    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int


class Event(Record):
    """One step, as `obs filter` numbers it. What is unknown, or belongs to another type of step, is `None`."""

    n: int
    parent: int | None
    type: Literal["prompt", "model", "tool", "agent", "notice"]
    start: datetime | None
    end: datetime | None
    duration_ms: int | None
    text: str | None
    name: str | None
    tool_use_id: str | None
    outcome: Literal["ok", "failed", "invalid", "denied", "interrupted", "unknown"] | None
    input: Any
    output: str | None
    run_ms: int | None
    permission_ms: int | None
    model: str | None
    effort: str | None
    stop_reason: str | None
    usage: Usage | None
    thinking: str | None
    inferred: bool | None
    agent_id: str | None
    notice: str | None
    source: Source

    _convert = {"start": moment, "end": moment, "usage": Usage, "source": Source}


class Evidence(Record):
    """The words that a finding rests on, and the event that holds them."""

    prompt_id: str
    n: int
    quote: str


class Finding(Record):
    """One mistake. `event` is the response that decided, and `call` the call where it first shows."""

    kind: Literal["wrong-tool", "wrong-params", "too-few-calls", "misread-response"]
    rule: str
    status: Literal["first", "downstream", "independent", "recovered"]
    confidence: Literal["low", "high"]
    harm: str
    message: str
    advice: str
    event: int
    call: int | None
    tool_use_id: str | None
    tool: str | None
    evidence: list[Evidence]
    source: Source

    _convert = {"source": Source, "evidence": each(Evidence)}


class Verdict(Record):
    """What went wrong in a prompt. It prints as `obs diverge` explains it, and draws itself in a notebook.

    Without a `first`, nothing was found; that does not make the run correct. `unchecked` is what was expected but is
    not recorded, and `alignment` sets the steps beside those of the nearest good run.
    """

    prompt_id: str
    ended: str
    first: Finding | None
    findings: list[Finding]
    resume_after: int | None
    blind_spots: list[str]
    unchecked: list[str]
    alignment: dict[str, Any] | None

    _convert = {"first": Finding, "findings": each(Finding)}

    def __init__(self, native: _native.Verdict, is_gated: bool) -> None:
        super().__init__(json.loads(native.json()))
        self._native = native
        self._is_gated = is_gated

    def __repr__(self) -> str:
        return (self._failure() or self._native.text()).rstrip()

    def _failure(self) -> str | None:
        if self._is_gated:
            return self._native.failure()
        return self._native.text() if self.first else None

    def _repr_html_(self) -> str:
        return self._native.html()


class Durations(Record):
    """Where a prompt's time went. The parts add up to the wall time. It draws a waterfall in a notebook."""

    prompt_id: str
    wall_ms: int | None
    breakdown_ms: dict[str, int]
    measured_ms: dict[str, int]
    agents: list[dict[str, Any]]

    def __init__(self, prompt: _native.Prompt) -> None:
        super().__init__(json.loads(prompt.durations()))
        self._prompt = prompt

    @property
    def wall(self) -> timedelta | None:
        """`None` where times are missing."""
        return None if self.wall_ms is None else timedelta(milliseconds=self.wall_ms)

    @property
    def breakdown(self) -> dict[str, timedelta]:
        """The time of `model`, `tool`, `permission` and the other parts; empty where times are missing."""
        parts = {} if self.wall_ms is None else self.breakdown_ms
        return {part: timedelta(milliseconds=millis) for part, millis in parts.items()}

    def _repr_html_(self) -> str:
        return self._prompt.durations_html()


class Prompt(Record):
    """All that one prompt caused. It draws its verdict and its steps in a notebook."""

    prompt_id: str
    session_id: str | None
    origin: Literal["typed", "task-notice", "command", "unknown"]
    ended: Literal["completed", "interrupted", "api-error", "cut-off", "unknown"]
    time: datetime | None
    project: str | None
    git_branch: str | None
    text: str | None
    tool_calls: int
    tool_errors: int
    wall_ms: int | None
    usage: Usage | None
    file: str

    _convert = {"time": moment, "usage": Usage}

    def __init__(self, native: _native.Prompt, traces: Traces) -> None:
        super().__init__(json.loads(native.summary()))
        self._traces = traces
        self._native = native

    @cached_property
    def events(self) -> list[Event]:
        """Every step, those of subagents included, with whole inputs and outputs. Step `n` is at index `n - 1`."""
        return [Event(fields) for fields in json.loads(self._native.events())]

    def durations(self) -> Durations:
        """Where the time went."""
        return Durations(self._native)

    def diverge(self, *, against: Runs | None = None, expect: Expectations | None = None) -> Verdict:
        """The first step that went wrong, by the rules and by any good runs and expectations.

        Args:
            against: Good runs of the same task: a path, the id of another prompt of the same traces, `Traces`, a
                `Prompt`, messages, or a list of these.
            expect: An expectation file, or a dictionary with its keys.
        """
        native = self._native.diverge(self._traces._standard(against, expect))
        return Verdict(native, is_gated=against is not None or expect is not None)

    def _repr_html_(self) -> str:
        return self._native.html()
