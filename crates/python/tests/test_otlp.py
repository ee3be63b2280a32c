"""`obs export` against OpenTelemetry's own message types, and against Phoenix."""

import base64
import json
import os
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest
from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

import obstrace
from support import FIXTURES, REFERENCE, obs

pytestmark = pytest.mark.filterwarnings("ignore::obstrace.SkippedDataWarning")
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def export(format, path, *options):
    obs("export", "--format", format, path, "-o", f"{format}/", *options)
    return [file.read_bytes() for file in sorted(Path(format).iterdir())]


def spans(requests):
    return [span for request in requests for span in request.resource_spans[0].scope_spans[0].spans]


def ids_in_base64(fields):
    """OTLP writes ids in hex, where protobuf's own JSON mapping has base64."""
    ids = fields.keys() & {"traceId", "spanId", "parentSpanId"}
    return fields | {key: base64.b64encode(bytes.fromhex(fields[key])).decode() for key in ids}


def test_both_encodings_are_the_same_valid_spans():
    as_json, as_proto = (export(format, FIXTURES, "--max-request", "400000") for format in ("otlp-json", "otlp-proto"))
    assert export("otlp-proto", FIXTURES, "--max-request", "400000") == as_proto
    assert len(as_proto) > 1 and max(map(len, as_json + as_proto)) <= 400_000
    parsed = [ParseDict(json.loads(body, object_hook=ids_in_base64), ExportTraceServiceRequest()) for body in as_json]
    assert spans(parsed) == spans(map(ExportTraceServiceRequest.FromString, as_proto))


def test_the_first_divergence_is_an_event_and_an_error():
    response = spans(map(ExportTraceServiceRequest.FromString, export("otlp-proto", REFERENCE)))[3]
    span, event = ({it.key: it.value.string_value for it in of.attributes} for of in (response, response.events[0]))
    assert (event["obs.finding.kind"], event["obs.finding.status"]) == ("misread-response", "first")
    assert span["langfuse.observation.level"] == "ERROR"


def wait_for(answer):
    deadline = time.monotonic() + 300
    while time.monotonic() < deadline:
        try:
            if found := answer():
                return found
        except OSError:
            pass
        time.sleep(1)
    pytest.fail("Phoenix did not answer in time")


@pytest.fixture
def phoenix(tmp_path):
    if "PHOENIX" not in os.environ:
        pytest.skip("set PHOENIX to the path of Phoenix's program")
    with socket.create_server(("127.0.0.1", 0)) as http, socket.create_server(("127.0.0.1", 0)) as grpc:
        port, grpc_port = http.getsockname()[1], grpc.getsockname()[1]
    settings = {"HOST": "127.0.0.1", "PORT": port, "GRPC_PORT": grpc_port, "WORKING_DIR": tmp_path}
    settings |= {"TELEMETRY_ENABLED": "false", "ALLOW_EXTERNAL_RESOURCES": "false"}
    env = {"HOME": str(tmp_path)} | {f"PHOENIX_{name}": str(value) for name, value in settings.items()}
    with subprocess.Popen([os.environ["PHOENIX"], "serve"], env=env) as server:
        try:
            wait_for(lambda: DIRECT.open(f"http://127.0.0.1:{port}/healthz").read())
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def test_phoenix_gives_back_each_tree_once(phoenix):
    def send(bodies):
        for body in bodies:
            DIRECT.open(
                urllib.request.Request(f"{phoenix}/v1/traces", body, {"Content-Type": "application/x-protobuf"})
            )

    def stored():
        found, cursor = [], ""
        while cursor is not None:
            query = "limit=1000" + (f"&cursor={cursor}" if cursor else "")
            page = json.load(DIRECT.open(f"{phoenix}/v1/projects/default/spans?{query}"))
            found, cursor = found + page["data"], page["next_cursor"]
        return found

    for _ in range(2):
        send(export("otlp-proto", FIXTURES, "--max-request", "400000"))
    # Phoenix stores spans in the order of their arrival, so this one shows that it has dealt with both exports.
    Path("last.json").write_text('[{"role": "user", "content": "The end."}, {"role": "assistant", "content": "Yes."}]')
    obs("export", "--format", "otlp-proto", "last.json", "-o", "last.pb")
    send([Path("last.pb").read_bytes()])
    wait_for(lambda: sum("The end." in json.dumps(span) for span in stored()) == 2)

    back = {span["context"]["span_id"]: span for span in stored()}
    number = {id: span["attributes"]["obs.n"] for id, span in back.items()}
    got = [
        (
            it["attributes"]["langfuse.trace.metadata.prompt_id"],
            number[id],
            number.get(it["parent_id"]),
            it["span_kind"],
        )
        for id, it in back.items()
    ]
    kinds = {"prompt": "AGENT", "agent": "AGENT", "model": "LLM", "tool": "TOOL", "notice": "UNKNOWN"}
    expected = [
        (prompt.prompt_id, event.n, event.parent, kinds[event.type])
        for prompt in obstrace.load(FIXTURES, "last.json")
        for event in prompt.events
        if event.type != "notice" or (event.notice == "permission-request" and event.duration_ms is not None)
    ]
    assert len(stored()) == len(got) == len(expected)
    assert set(got) == set(expected)
    tokens = sum(span["attributes"].get("llm.token_count.completion", 0) for span in back.values())
    assert tokens == obstrace.load(FIXTURES).requests.to_pandas().output_tokens.sum()
