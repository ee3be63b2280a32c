from datetime import date, datetime, timedelta, timezone

import duckdb
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest

import obstrace
from support import RECORDINGS, REFERENCE, TABLES, run

PERMISSION = RECORDINGS / "permission"


def test_each_library_gets_real_times():
    calls = obstrace.load(PERMISSION).calls
    start, wait = datetime(2027, 1, 4, 11, 45, 47, 885000, timezone.utc), timedelta(milliseconds=2010)
    in_arrow = pyarrow.table(calls).to_pylist()[0]
    for first in (in_arrow, polars.DataFrame(calls).row(0, named=True), calls.to_pandas().iloc[0]):
        assert (first["tool"], first["start_time"], first["permission"]) == ("Bash", start, wait)
    query = "select epoch_ms(start_time), permission from calls order by start_time"
    assert duckdb.sql(query).fetchall()[0] == (start.timestamp() * 1000, wait)


@pytest.mark.parametrize("name", TABLES)
def test_parquet_keeps_a_table_whole(name):
    table = getattr(obstrace.load(RECORDINGS), name)
    pyarrow.parquet.write_table(pyarrow.table(table), "arrow.parquet")
    polars.DataFrame(table).write_parquet("polars.parquet")
    assert len(table) > 0
    assert pyarrow.parquet.read_table("arrow.parquet") == pyarrow.table(table)
    assert polars.read_parquet("polars.parquet").equals(polars.DataFrame(table))


@pytest.mark.parametrize("name", TABLES)
def test_an_empty_table_has_the_same_columns(name):
    empty, full = (getattr(obstrace.load(REFERENCE, project=project), name) for project in ("nowhere", "shop"))
    assert len(empty) == 0
    assert pyarrow.schema(empty) == pyarrow.schema(full)
    assert polars.DataFrame(empty).columns == full.columns


def test_what_is_unknown_is_null():
    prompt = obstrace.from_messages(run()).prompts.to_pandas().iloc[0]
    assert all(pandas.isna(prompt[column]) for column in ("time", "wall", "model_time", "input_tokens", "cost_usd"))


@pytest.mark.parametrize(
    ("bounds", "kept"),
    [
        ({"since": date(2027, 1, 2)}, 2),
        ({"since": "2027-01-06"}, 0),
        ({"since": datetime(2027, 1, 4, 20, 45, 50, 500, timezone(timedelta(hours=9)))}, 1),
        ({"until": pandas.Timestamp("2027-01-04 11:45:50Z")}, 1),
        ({"until": timedelta(days=9000)}, 0),
        ({"session": "89518835"}, 2),
        ({"session": "0"}, 0),
    ],
)
def test_filters(bounds, kept):
    assert len(obstrace.load(PERMISSION, **bounds).prompts) == kept


def test_prices_come_from_the_settings(tmp_path):
    (tmp_path / "obs.toml").write_text('[prices."claude-opus-5-6"]\ninput = 0\noutput = 1e6\n')
    requests = obstrace.load(REFERENCE / "projects").requests.to_pandas()
    assert list(requests.cost_usd) == list(requests.output_tokens)
