import json

import pytest

import obstrace
from support import FIXTURES, obs, obs_json

REFUNDS = FIXTURES / "refunds"
GOOD, EXPECT, WRONG = REFUNDS / "good", REFUNDS / "expect-v1.toml", REFUNDS / "runs/wrong-amount.json"


@pytest.mark.parametrize("path", sorted((REFUNDS / "runs").iterdir()), ids=lambda path: path.stem)
@pytest.mark.parametrize(("option", "value"), [("against", GOOD), ("expect", EXPECT)])
def test_a_comparison_agrees_with_the_command(path, option, value):
    for prompt in obstrace.load(path):
        answer = obs_json("diverge", path, f"--{option}", value, "--prompt-id", prompt.prompt_id)
        fields = answer["runs"][0] | answer["prompts"][0]
        assert prompt.diverge(**{option: value}).to_dict().items() <= fields.items()

    if obs_json("diverge", path, f"--{option}", value)["gate"]["passed"]:
        obstrace.assert_no_divergence(path, **{option: value})
    else:
        with pytest.raises(obstrace.DivergenceError) as failure:
            obstrace.assert_no_divergence(path, **{option: value})
        explanation, place = str(failure.value).rsplit("\n", 1)
        assert obs("diverge", path, f"--{option}", value).startswith(explanation)
        assert place == f"in {path}"


def test_good_runs_and_expectations_come_in_any_form():
    monday = GOOD / "monday.json"
    good, messages = obstrace.load(monday).prompt(), json.loads(monday.read_text())
    prompt = obstrace.load(WRONG, monday).prompt(obstrace.load(WRONG).prompt().prompt_id)
    assert prompt.diverge().first is None
    for against in (monday, str(monday), good, good.prompt_id[:8], obstrace.load(monday), messages, [messages, monday]):
        assert prompt.diverge(against=against).first.kind == "wrong-params"
    as_dict = json.loads((REFUNDS / "expect-v1.json").read_text())
    assert prompt.diverge(expect=as_dict) == prompt.diverge(expect=REFUNDS / "expect-v1.json") != prompt.diverge()
    with pytest.raises(obstrace.DivergenceError, match="wrong-params"):
        obstrace.assert_no_divergence(prompt, against=good)


def test_a_faulty_standard_is_an_error():
    prompt = obstrace.load(WRONG).prompt()
    with pytest.raises(obstrace.NoSuchPromptError):
        prompt.diverge(against=[])
    with pytest.raises(obstrace.InvalidInputError, match="answer_contains"):
        prompt.diverge(expect={"answer_contain": ["39.50"]})
    with pytest.raises(FileNotFoundError):
        obstrace.assert_no_divergence(WRONG, expect="missing.toml")


def test_an_empty_file_does_not_pass_a_gate(tmp_path):
    (tmp_path / "fine.json").write_bytes((GOOD / "monday.json").read_bytes())
    obstrace.assert_no_divergence(tmp_path, expect=EXPECT)
    (tmp_path / "crashed.json").touch()
    with pytest.raises(obstrace.DivergenceError, match="crashed.json: it is empty"):
        obstrace.assert_no_divergence(tmp_path, expect=EXPECT)
