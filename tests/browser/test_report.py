import html
import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

FIXTURES = Path(__file__).parents[2] / "fixtures"
REFERENCE = FIXTURES / "weekly-reports"
RECORDINGS = FIXTURES / "recordings"
REFUNDS = FIXTURES / "refunds"
PHONE = {"width": 360, "height": 740}

MARKUP = "\"'></script></noscript></title></pre><!--<script>alert(1)</script><img class=planted src=x onerror=alert(1)>"
# Without these a record is no longer of its kind.
STRUCTURE = {"type", "role", "subtype", "timestamp", "stop_reason", "agentId", "parentAgentId"}


def press(page, keys, step):
    for key in keys.split():
        page.keyboard.press(key)
    expect(page.locator(".step.current .n")).to_have_text(str(step))
    return page.locator(".step.current")


def test_it_opens_on_the_verdict_and_links_to_the_steps(write_report, visit):
    page = visit(write_report(REFERENCE))
    expect(page.locator("h1")).to_have_text("reports/ の中を見て、今期の週報3本の結論をまとめてください。")
    expect(page.locator(".kind")).to_contain_text("misread-response at #4")
    expect(page.locator(".chain")).to_be_in_viewport()
    expect(page.locator(".step.first summary")).to_contain_text("first divergence")
    expect(page.locator(".step.downstream summary").last).to_contain_text("downstream")

    page.locator(".chain li.evidence a", has_text="list_files").click()
    expect(press(page, "", 3)).to_contain_text('{"entries": []}')
    page.locator(".current .why a", has_text="#4").click()
    press(page, "", 4)
    page.go_back()
    press(page, "", 3)


def test_keys_show_what_the_model_received_and_did(write_report, visit):
    page = visit(write_report(REFERENCE))
    step = press(page, "d", 4)
    expect(step.locator(".received")).to_contain_text('{"entries": []}')
    expect(step.locator(".received + div")).to_contain_text("reports/2026-Q2-week03.md")
    press(page, "e", 3)
    press(page, "j j ArrowDown k", 5)
    expect(page.locator(".step[open]")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator(".step[open]")).to_have_count(0)
    press(page, "m", 7)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Escape")

    page.keyboard.press("/")
    page.keyboard.type('"entries": [')
    expect(page.locator(".step:visible .n")).to_have_text(["3"])
    press(page, "Enter", 3)


def test_every_step_has_a_link_that_survives_a_reload(write_report, visit):
    page = visit(write_report(REFERENCE, RECORDINGS), "#ba7a417b/9")
    expect(press(page, "", 9)).to_be_in_viewport()
    press(page, "j", 10)
    page.reload()
    press(page, "", 10)


def test_subagents_nest_and_fold(write_report, visit):
    page = visit(write_report(RECORDINGS / "subagents"), "#3ab1ea55/18")
    indents = [page.locator(f"[id$='/{n}'] .what b").bounding_box()["x"] for n in (2, 12, 17)]
    assert indents == sorted(set(indents))
    press(page, "h", 16)
    expect(page.locator(".step:visible")).to_have_count(18)
    press(page, "j", 20)
    press(page, "s s", 20)
    expect(page.locator(".step:visible .n")).to_have_text(["1", "2", "3", "4", "10", "11", "21"])
    # Of two subagents in parallel, the prompt waited for the slower.
    expect(page.locator(".step.is-agent.critical .n")).to_have_text(["4"])


def test_the_waterfall_sets_a_permission_wait_apart(write_report, visit):
    page = visit(write_report(RECORDINGS / "permission"), "#5ff1e229")
    lane = page.locator(".lane", has=page.locator(".permission")).filter(has=page.locator(".tool")).first
    wait, run = lane.locator(".permission").bounding_box(), lane.locator(".tool").bounding_box()
    assert wait["x"] + wait["width"] <= run["x"] + 3
    patterns = page.eval_on_selector_all(".legend i", "all => all.map(i => getComputedStyle(i).backgroundImage)")
    assert len(set(patterns[:3])) == 3


def test_an_edit_unfolds_to_a_diff(write_report, visit):
    page = visit(write_report(RECORDINGS / "clean-fix"))
    page.locator(".is-tool summary", has_text="Edit").click()
    expect(page.locator(".current del")).to_have_text("-subtotal + discount")
    expect(page.locator(".current ins")).to_have_text("+subtotal - discount")


def test_the_list_searches_filters_sorts_and_opens(write_report, visit):
    page = visit(write_report(REFERENCE, RECORDINGS))
    rows = page.locator("#list tbody tr:visible")
    expect(rows).to_have_count(50)
    page.get_by_role("button", name="Show more").click()
    assert rows.count() > 50
    page.get_by_role("button", name="Calls").click()
    calls = [int(text) for text in rows.locator("td:nth-child(5)").all_inner_texts()]
    assert calls == sorted(calls, reverse=True) and calls[0] > calls[-1]

    page.get_by_label("Verdict").select_option("misread-response")
    assert set(rows.locator(".tag").all_inner_texts()) == {"misread-response"}
    page.get_by_label("Search prompts").fill("週報")
    expect(rows).to_have_count(1)
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    press(page, "d", 4)
    page.keyboard.press("u")
    expect(rows.locator("a")).to_be_focused()


def test_a_triage_group_leads_to_its_step_and_its_prompts(write_report, visit):
    page = visit(write_report(REFERENCE, RECORDINGS))
    group = page.locator(".group", has=page.get_by_role("link", name="ba7a417b")).first
    expect(group).to_contain_text("high impact")
    group.get_by_role("link", name="ba7a417b").click()
    press(page, "", 4)
    page.go_back()
    group.get_by_role("button").click()
    rows = page.locator("#list tbody tr:visible")
    expect(rows.filter(has_text="週報")).to_be_in_viewport()
    assert rows.count() < 10


def test_a_good_run_stands_beside_the_run(write_report, visit):
    file = write_report(REFUNDS / "runs/wrong-amount.json", "--against", REFUNDS / "good")
    page = visit(file)
    expect(page.locator(".kind")).to_contain_text("wrong-params")
    own = page.locator(".pairing.matters p:first-child", has_text="refund_order")
    good = page.locator(".pairing.matters p:last-child", has_text="refund_order")
    assert own.bounding_box()["x"] < good.bounding_box()["x"]
    expect(own).to_contain_text("amount=57.5")
    expect(good).to_contain_text("amount=39.5")
    own.get_by_role("link").click()
    expect(page.locator(".step.current summary")).to_contain_text("shows here")
    assert visit(file, viewport=PHONE).evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def planted(value, key=None):
    if isinstance(value, dict):
        extra = {MARKUP: MARKUP} if key == "input" else {}
        return {name: planted(field, name) for name, field in value.items()} | extra
    if isinstance(value, list):
        return [planted(item, key) for item in value]
    return value + MARKUP if isinstance(value, str) and key not in STRUCTURE else value


@pytest.mark.parametrize("cases", [["subagents"], ["subagents", "claims-tests-pass", "clean-fix", "api-errors"]])
def test_markup_in_every_field_stays_text(cases, tmp_path, write_report, visit):
    folder = tmp_path / "<img class=planted src=x>"
    for file in (file for case in cases for file in (RECORDINGS / case).glob("projects/**/*.json*")):
        copy = folder / file.relative_to(RECORDINGS)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text("".join(json.dumps(planted(json.loads(line))) + "\n" for line in file.read_text().splitlines()))
    (folder / "damaged.jsonl").write_text('{"type":"user","sessionId":"s","message":' + MARKUP)

    page = visit(write_report(folder, "--against", folder / "subagents"))
    for link in page.eval_on_selector_all("#list a[href]", "all => all.map(a => a.href)") or [page.url]:
        page.goto(link)
        for _ in range(page.locator(".step").count()):
            page.keyboard.press("j")
        expect(page.locator(".step noscript")).to_have_count(0)
        expect(page.locator(".step pre").first).to_contain_text(MARKUP)
        expect(page.locator(".planted, img, main script:not([data-page])")).to_have_count(0)


def test_the_policy_stops_requests_and_other_scripts(write_report, visit):
    file = write_report(REFERENCE)
    file.write_text(file.read_text().replace("</main>", "<script>document.title='ran'</script><img src=x.png></main>"))
    page = visit(file)
    assert page.title() != "ran"
    refusals = [text for text in page.complaints if "Content Security Policy" in text]
    assert len(refusals) == 2
    page.complaints.clear()


@pytest.mark.parametrize("fragment", ["", "#ba7a417b/4", "#3ab1ea55/18"])
def test_nothing_overflows_a_phone(fragment, write_report, visit):
    page = visit(write_report(REFERENCE, RECORDINGS), fragment, viewport=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_it_follows_the_colour_scheme_until_told_otherwise(write_report, visit):
    page = visit(write_report(REFERENCE), color_scheme="dark")

    def brightness():
        return int(re.findall(r"\d+", page.evaluate("getComputedStyle(document.documentElement).backgroundColor"))[0])

    assert brightness() < 50
    page.get_by_role("button", name="Light / dark").click()
    assert brightness() > 200


def test_one_prompt_reads_without_scripts(write_report, visit):
    page = visit(write_report(REFERENCE), java_script_enabled=False)
    page.locator(".step.evidence summary", has_text="list_files").click()
    expect(page.locator(".step[open] pre").last).to_be_visible()


def test_links_and_keys_work_in_a_sandboxed_frame(write_report, visit):
    file = write_report(REFERENCE)
    document = html.escape(file.read_text())
    file.write_text(
        f'<meta charset=utf-8><iframe sandbox=allow-scripts width=900 height=600 srcdoc="{document}"></iframe>'
    )
    page = visit(file)
    frame = page.frame_locator("iframe")
    frame.locator(".chain li.first a").click()
    page.keyboard.press("j")
    expect(frame.locator(".step.current .n")).to_have_text("5")
