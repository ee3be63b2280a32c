from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from ._options import StrPath
from ._prompt import Prompt
from ._traces import Traces, from_messages, load
from .errors import DivergenceError, NoSuchPromptError

MAX_EXPLAINED = 5


def assert_no_divergence(run: Traces | Prompt | StrPath | Sequence[Any] | Mapping[str, Any]) -> None:
    """Fails a test, with the explanation of `obs diverge`, if a step of the run went wrong."""
    __tracebackhide__ = True
    if isinstance(run, Prompt):
        verdict = run.diverge()
        outcomes = [str(verdict) if verdict.first else None]
    else:
        traces = (
            run if isinstance(run, Traces) else load(run) if isinstance(run, str | os.PathLike) else from_messages(run)
        )
        outcomes = traces._heed(*traces._native.failures())
    if not outcomes:
        raise NoSuchPromptError("there is no prompt to judge")
    if failures := [failure.rstrip() for failure in outcomes if failure]:
        count = [f"{len(failures)} of {len(outcomes)} prompts failed"] if len(outcomes) > 1 else []
        more = [f"and {len(failures) - MAX_EXPLAINED} more"] if len(failures) > MAX_EXPLAINED else []
        raise DivergenceError("\n\n".join(count + failures[:MAX_EXPLAINED] + more))
