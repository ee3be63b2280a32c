from __future__ import annotations

from ._prompt import Prompt
from ._standard import Expectations, Runs
from ._traces import as_traces
from .errors import DivergenceError, NoSuchPromptError

MAX_EXPLAINED = 5


def assert_no_divergence(run: Runs, *, against: Runs | None = None, expect: Expectations | None = None) -> None:
    """Fails a test, with the explanation of `obs diverge`, if a step of the run went wrong.

    `run` is `Traces`, a `Prompt`, paths or messages; the other arguments are those of `Prompt.diverge`. With either of
    them each session is judged as a whole, and one that was cut off or cannot be checked fails too.
    """
    __tracebackhide__ = True
    if isinstance(run, Prompt):
        outcomes = [run.diverge(against=against, expect=expect)._failure()]
    else:
        traces = as_traces(run)
        outcomes = traces._heed(*traces._native.failures(traces._standard(against, expect)))
    if not outcomes:
        raise NoSuchPromptError("there is no prompt to judge")
    if failures := [failure.rstrip() for failure in outcomes if failure]:
        count = [f"{len(failures)} of {len(outcomes)} failed"] if len(outcomes) > 1 else []
        more = [f"and {len(failures) - MAX_EXPLAINED} more"] if len(failures) > MAX_EXPLAINED else []
        raise DivergenceError("\n\n".join(count + failures[:MAX_EXPLAINED] + more))
