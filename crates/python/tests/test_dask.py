import os
import shutil

import pandas
import pytest
from distributed import Client, LocalCluster

import obstrace
import obstrace.dask
from support import FIXTURES, RECORDINGS, TABLES

pytestmark = pytest.mark.filterwarnings("ignore::obstrace.SkippedDataWarning")


@pytest.fixture(scope="module")
def client():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **loopback) as cluster, Client(cluster) as it:
        yield it


def assert_same(spread, local):
    for name in TABLES:
        frames = [getattr(spread, name).compute(), getattr(local, name).to_pandas()]
        ordered = [frame.sort_values(list(frame.columns), ignore_index=True) for frame in frames]
        # Dask has a string type of its own.
        texts = dict.fromkeys(ordered[1].select_dtypes("str"), "string")
        pandas.testing.assert_frame_equal(*(frame.astype(texts) for frame in ordered))
    assert spread.compute_problems() == local.problems


@pytest.mark.parametrize("npartitions", [None, 5, 10_000])
def test_two_workers_give_what_one_process_does(client, npartitions):
    spread = obstrace.dask.load(FIXTURES, npartitions=npartitions)
    assert min(npartitions or 1, 40) <= spread.calls.npartitions <= (npartitions or 1)
    assert_same(spread, obstrace.load(FIXTURES))


def test_both_workers_read(client):
    calls = obstrace.dask.load(RECORDINGS, npartitions=16).calls.persist()
    assert calls.groupby("tool").size().compute()["Bash"] > 10
    assert len(set(client.run(os.getpid).values())) == 2
    assert all(client.has_what().values())


def test_sessions_that_share_a_hook_log_stay_together(client, tmp_path):
    names = ["permission", "subagents", "parallel-tools"]
    for name in [*names, "resume-at"]:
        shutil.copytree(RECORDINGS / name / "projects", tmp_path / "runs" / name)
    (tmp_path / "runs/hooks.jsonl").write_bytes(
        b"".join((RECORDINGS / it / "hooks.jsonl").read_bytes() for it in names)
    )
    spread = obstrace.dask.load("runs", npartitions=1000, payloads=True)
    assert len(spread.partitions) == 2
    assert_same(spread, obstrace.load("runs", payloads=True))


def test_filters_reach_the_workers(client):
    assert_same(*(it.load(RECORDINGS, session="8") for it in (obstrace.dask, obstrace)))
    assert len(obstrace.dask.load(RECORDINGS, npartitions=3, since="2999-01-01").calls.compute()) == 0
