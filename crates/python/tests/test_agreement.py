"""Python and the `obs` command give the same answers."""

import inspect
import json
from datetime import datetime, timedelta

import pyarrow
import pytest

import obstrace
from support import EVERY_FIXTURE, REFERENCE, TABLES, obs, obs_json

pytestmark = pytest.mark.filterwarnings("ignore::obstrace.SkippedDataWarning")
on_every_fixture = pytest.mark.parametrize("path", EVERY_FIXTURE, ids=lambda path: path.name)


def as_exported(value):
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return value // timedelta(milliseconds=1) if isinstance(value, timedelta) else value


@on_every_fixture
def test_tables(path):
    traces = obstrace.load(path, payloads=True)
    for name in TABLES:
        table = pyarrow.table(getattr(traces, name))
        keys = [field.name + "_ms" * pyarrow.types.is_duration(field.type) for field in table.schema]
        rows = [dict(zip(keys, map(as_exported, row.values()), strict=True)) for row in table.to_pylist()]
        exported = obs("export", "--format", "jsonl", "--payloads", "--table", name, path)
        assert rows == [json.loads(line) for line in exported.split("\n") if line]

    stats, requests = obs_json("stats", path), traces.requests.to_pandas()
    assert len(traces.calls) == stats["totals"]["tool_calls"]
    assert len(requests) == (stats["totals"]["model_requests"] or 0)
    for tokens in ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"):
        assert requests[tokens].sum() == (stats["totals"][tokens] or 0)
    assert traces.problems == stats["problems"]


@on_every_fixture
def test_prompts(path):
    traces = obstrace.load(path)
    answers = [obs_json(command, path)["prompts"] for command in ("filter", "durations", "diverge")]
    for prompt, tree, durations, verdict in zip(traces, *answers, strict=True):
        assert prompt.to_dict().items() <= tree.items()
        assert [event.to_dict() for event in prompt.events] == tree["events"]
        assert prompt.durations().to_dict().items() <= durations.items()
        own = prompt.diverge().to_dict()
        assert (own.pop("unchecked"), own.pop("alignment")) == ([], None)
        assert own.items() <= verdict.items()
    assert len(traces.findings) == sum(len(verdict["findings"]) for verdict in answers[2])


def test_every_declared_attribute_exists():
    prompt = obstrace.load(REFERENCE).prompt()
    verdict, response = prompt.diverge(), prompt.events[1]
    records = [prompt, prompt.durations(), response, response.usage, response.source, verdict]
    for record in [*records, verdict.first, verdict.first.evidence[0]]:
        assert set(inspect.get_annotations(type(record))) <= set(record.to_dict())
