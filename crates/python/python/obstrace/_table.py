from __future__ import annotations

from typing import TYPE_CHECKING

from . import _native

if TYPE_CHECKING:
    import pandas


class Table:
    """Rows in Arrow's memory layout, for any library that takes an Arrow stream.

    `polars.DataFrame(table)` and `pyarrow.table(table)` take it as it is, and DuckDB by its variable's name.
    """

    def __init__(self, name: str, native: _native.Table) -> None:
        self.name = name
        self._native = native

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return self._native.columns()

    def to_pandas(self) -> pandas.DataFrame:
        """A dataframe whose counts stay integers where some are unknown. It needs `obstrace[pandas]`."""
        try:
            import pandas
            import pyarrow
        except ImportError as error:
            raise ImportError("to_pandas needs pandas and pyarrow: pip install 'obstrace[pandas]'") from error
        return pyarrow.table(self).to_pandas(types_mapper={pyarrow.int64(): pandas.Int64Dtype()}.get)

    def __arrow_c_schema__(self) -> object:
        return self._native.schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._native.stream()

    def __len__(self) -> int:
        return self._native.rows()

    def __repr__(self) -> str:
        return f"<obstrace.Table {self.name}: {len(self)} rows of {', '.join(self.columns)}>"
