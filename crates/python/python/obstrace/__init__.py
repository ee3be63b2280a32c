"""Agent traces as dataframes, and the first step that went wrong. The answers are those of the `obs` command.

    traces = obstrace.load("~/.claude/projects", since="7d")
    calls = traces.calls.to_pandas()
    print(traces.prompt("last").diverge())

For many machines, see `obstrace.dask`.
"""

from ._assertions import assert_no_divergence
from ._native import VERSION as __version__
from ._prompt import Durations, Event, Evidence, Finding, Prompt, Source, Usage, Verdict
from ._table import Table
from ._traces import Traces, from_messages, load
from .errors import (
    AmbiguousPromptError,
    DivergenceError,
    InvalidInputError,
    NoSuchPromptError,
    NoTracesError,
    ObsError,
    SkippedDataWarning,
)

__all__ = [
    "AmbiguousPromptError",
    "DivergenceError",
    "Durations",
    "Event",
    "Evidence",
    "Finding",
    "InvalidInputError",
    "NoSuchPromptError",
    "NoTracesError",
    "ObsError",
    "Prompt",
    "SkippedDataWarning",
    "Source",
    "Table",
    "Traces",
    "Usage",
    "Verdict",
    "__version__",
    "assert_no_divergence",
    "from_messages",
    "load",
]
