"""The same tables as Dask dataframes, for more runs than one machine reads in good time.

Every worker needs obstrace, and must see the files under the same paths.
"""

from __future__ import annotations

import json
import uuid
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._options import Options, StrPath, absolute
from ._table import Table
from ._traces import Traces
from .errors import InvalidInputError

try:
    import dask.bag
    import dask.dataframe
except ImportError as error:
    raise ImportError("obstrace.dask needs Dask: pip install 'obstrace[dask]'") from error

if TYPE_CHECKING:
    import pandas

__all__ = ["DaskTraces", "load"]


class DaskTraces:
    """Recorded runs in partitions. Nothing is read until a dataframe is computed."""

    def __init__(self, options: Options, partitions: list[list[Path]], problems: Counter[str]) -> None:
        self.partitions = partitions
        """The files of each partition."""
        self._options = options
        self._problems = problems
        self._token = uuid.uuid4().hex

    @property
    def prompts(self) -> dask.dataframe.DataFrame:
        """See `obstrace.Traces.prompts`."""
        return self._table("prompts")

    @property
    def requests(self) -> dask.dataframe.DataFrame:
        """See `obstrace.Traces.requests`."""
        return self._table("requests")

    @property
    def calls(self) -> dask.dataframe.DataFrame:
        """See `obstrace.Traces.calls`."""
        return self._table("calls")

    @property
    def findings(self) -> dask.dataframe.DataFrame:
        """See `obstrace.Traces.findings`."""
        return self._table("findings")

    def compute_problems(self) -> dict[str, int]:
        """What is skipped or guessed, counted by name. It reads every partition."""
        counts = dask.bag.from_sequence(self.partitions, partition_size=1).map(_problems, self._options)
        return dict(sum(counts.compute(), self._problems))

    def _table(self, name: str) -> dask.dataframe.DataFrame:
        meta = Table(name, _native.Reader(self._options).empty_table(name)).to_pandas()
        frame: dask.dataframe.DataFrame = dask.dataframe.from_map(
            _read, self.partitions, args=[self._options, name, self._token], meta=meta, label=f"obstrace-{name}"
        )
        return frame


def _read(files: list[Path], options: Options, name: str, _token: str) -> pandas.DataFrame:
    """The token keeps a cluster from taking the rows of an earlier load for those of files that have grown since."""
    return Traces(options, files)._table(name).to_pandas()


def _problems(files: list[Path], options: Options) -> Counter[str]:
    return Counter(Traces(options, files).problems)


def load(*paths: StrPath, npartitions: int | None = None, **options: Any) -> DaskTraces:
    """Finds the traces here, and leaves reading them to Dask.

    A session stays in one partition with its subagents, its hook log and its forks, and so do sessions that share a
    file. `npartitions` is the most to make; by default each holds about 128 MB of files. The other arguments are those
    of `obstrace.load`.
    """
    if npartitions is not None and npartitions < 1:
        raise InvalidInputError("npartitions must be at least 1")
    settled = Options.settle(**options)
    traces = Traces(settled, [absolute(path) for path in paths])
    partitions, problems = traces._native.partitions(npartitions)
    return DaskTraces(settled, traces._heed(partitions, problems), Counter(json.loads(problems)["counts"]))
