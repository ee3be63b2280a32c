import html
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from datetime import datetime, timedelta

import pyarrow
import pytest

import obstrace
from support import FIXTURES, OBS, RECORDINGS, REFERENCE, obs, run

CANCEL = ("cancel_order", {"order_id": 7}, "cancelled")
SECRET = "ghp_Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0LmNb"


def test_the_wheel_holds_the_native_command():
    assert not OBS.read_bytes().startswith(b"#!")
    assert obs("--version") == f"obs {obstrace.__version__}\n"


def test_the_reference_case():
    prompt = obstrace.load(REFERENCE).prompt("ba7a")
    first = prompt.diverge().first
    assert (first.kind, first.event) == ("misread-response", 4)
    assert prompt.events[first.call - 1].input == {"path": "reports/2026-Q2-week03.md"}
    durations = prompt.durations()
    assert sum(durations.breakdown.values(), timedelta()) == durations.wall == prompt.events[0].end - prompt.time


def test_an_assertion_fails_with_the_explanation_of_the_command():
    traces = obstrace.load(REFERENCE)
    for subject in (REFERENCE, traces, traces.prompt()):
        with pytest.raises(AssertionError, match="misread-response at #4") as failure:
            obstrace.assert_no_divergence(subject)
        assert obs("diverge", REFERENCE).startswith(str(failure.value))
    obstrace.assert_no_divergence(RECORDINGS / "clean-fix")
    obstrace.assert_no_divergence(run(CANCEL))


def test_an_assertion_on_nothing_never_passes():
    with pytest.raises(obstrace.NoSuchPromptError):
        obstrace.assert_no_divergence(obstrace.load(REFERENCE, project="nowhere"))
    for nothing in ([], [[]]):
        with pytest.raises(obstrace.NoTracesError):
            obstrace.assert_no_divergence(nothing)


def test_messages_come_as_one_run_or_many():
    class SdkMessage:
        def model_dump(self, **_):
            return {"role": "assistant", "content": "Cancelled."}

    one, other = run(CANCEL), [*run(CANCEL, CANCEL)[:-1], SdkMessage()]
    assert len(obstrace.from_messages(one).calls) == len(obstrace.from_messages({"messages": one}).calls) == 1
    both = obstrace.from_messages([one, {"messages": other}])
    assert list(both.calls.to_pandas().file) == ["run 0", "run 1", "run 1"]
    assert both.prompt().events[-1].text == "Cancelled."
    timed = [{**message, "timestamp": datetime(2027, 1, 4, 9, 0, second)} for second, message in enumerate(one)]
    assert obstrace.from_messages(timed).prompt().durations().wall == timedelta(seconds=3)


def test_credentials_are_masked_and_markup_stays_text():
    text = f"<img src=x> {SECRET}"
    messages = run(("shell", {"command": text}, text), prompt=text, answer=text)

    def shown(**options):
        traces = obstrace.from_messages(messages, payloads=True, **options)
        prompt = traces.prompt()
        tables = [pyarrow.table(table).to_pylist() for table in (traces.prompts, traces.requests, traces.calls)]
        return [*map(str, [*tables, prompt, prompt.events]), prompt._repr_html_(), prompt.durations()._repr_html_()]

    assert all("[masked]" in view and SECRET not in view and "<img" not in html.unescape(view) for view in shown()[-2:])
    assert all("[masked]" in view and SECRET not in view for view in shown())
    assert all(SECRET in view for view in shown(show_secrets=True))


def test_errors_have_types(tmp_path):
    with pytest.raises(FileNotFoundError) as missing:
        obstrace.load("missing")
    assert missing.value.filename == str(tmp_path / "missing")
    with pytest.raises(obstrace.NoTracesError):
        obstrace.load()
    with pytest.raises(obstrace.InvalidInputError, match="`soon` is not a time"):
        obstrace.load(REFERENCE, since="soon")
    with pytest.raises(obstrace.NoSuchPromptError):
        obstrace.load(REFERENCE).prompt("nothing")
    with pytest.raises(obstrace.AmbiguousPromptError):
        obstrace.load(RECORDINGS).prompt("")


def test_a_damaged_line_is_warned_of_once():
    traces = obstrace.load(FIXTURES / "cases/spliced-lines")
    with pytest.warns(obstrace.SkippedDataWarning, match=r"\.jsonl:3: invalid JSON") as warned:
        assert len(traces.prompts) > 0 and len(traces.requests) > 0
    assert len(warned) == traces.problems["skipped_lines"] == 1


def test_other_threads_run_during_a_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    # The read can only end once this thread has run.
    threading.Timer(0.2, pipe.write_text, [json.dumps(run(CANCEL))]).start()
    assert len(obstrace.load(pipe).calls) == 1


def test_ctrl_c_ends_a_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    script = "import obstrace, signal; signal.signal(signal.SIGINT, signal.default_int_handler); obstrace.load('pipe')"
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True) as child, pipe.open("w"):
        child.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in child.communicate(timeout=60)[1]


def test_a_table_can_be_read_again_after_ctrl_c(tmp_path):
    original = next((REFERENCE / "projects").rglob("*.jsonl")).read_bytes()
    (transcript := tmp_path / "session.jsonl").write_bytes(original)
    traces = obstrace.load(transcript)
    transcript.unlink()
    os.mkfifo(transcript)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)

    def interrupt():
        with transcript.open("wb"):
            transcript.unlink()
            transcript.write_bytes(original)
            signal.raise_signal(signal.SIGINT)
            while not done:
                time.sleep(0.01)

    done = []
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        len(traces.calls)
    done.append(signal.signal(signal.SIGINT, previous))
    assert len(traces.calls) == 4


def count_calls():
    return len(obstrace.load(REFERENCE).calls)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_can_read():
    here = count_calls()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(count_calls).get(timeout=60) == here == 4
