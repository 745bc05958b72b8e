"""The journal on the real clients, judged by what the model was sent."""

import json
import re

import pytest

from tests.support import codex as codex_says
from tests.support import gemini as gemini_says
from tests.support.any_client import DRIVERS
from tests.support.claude import bash, delegate, say, script, use
from tests.support.long_day import first_request_after_five_compactions

RULE = "Keep amounts in cents."


def test_what_the_user_said_in_any_way_outlives_five_compactions(claude):
    said = {
        "prompt": f"Build the cart. {RULE}",
        "answer": "neither, flat files only",
        "rejection": "nothing goes above the project",
        "approval": "but British spelling",
    }
    sent = first_request_after_five_compactions(claude, said)
    assert [sent.count(f"> {words}") for words in said.values()] == [1, 1, 1, 1]
    assert "Answered:\n> Build the cart." in sent and "boot bundle" in sent


def test_a_rule_outlives_clear_and_reaches_a_subagent(claude):
    policy = script(say("Built."), delegate(), say("Done."))
    run = claude.run(policy, f"Build the cart. {RULE}", "/clear", "Look around.")
    assert f"Answered:\n> Build the cart. {RULE}" in run.main[1].text
    (helper,) = (request.text for request in run.requests if request.kind == "subagent")
    assert RULE in helper and "latest word wins" in helper and "boot bundle" not in helper


@pytest.mark.parametrize("host", DRIVERS)
def test_the_next_session_gets_the_last_exchange_once(box, host):
    driver = DRIVERS[host](box)
    assert "earlier session" not in driver.run().whole[0]
    morning = driver.run().whole[0]
    assert morning.count("[An earlier session, ") == 1
    assert re.search(r"Answered:\\+n(>|&gt;) go\b.*the user's words:\\+n\| \w", morning)


def test_todos_a_failure_and_a_test_run_come_back(box, claude):
    policy = script(
        use("TaskCreate", {"subject": "Add tax", "description": "d"}),
        bash("sh -c 'echo error: no rate; exit 3' make"),
        bash("python3 -B -m unittest gone", tokens=168_000),
    )
    sent = claude.run(policy, RULE).after_compaction.text
    assert "| Add tax" in sent and "error: no rate" in sent
    assert "`python3 -B -m unittest gone` failed (exit 1)" in sent


def test_on_resume_there_is_no_second_copy(box, claude):
    session = claude.run(script(), RULE).results[0]["session_id"]
    box.write("PROGRESS.md", "## Next step\nAdd tax.")
    sent = claude.run(script(), "Go on.", arguments=("--resume", session)).main[0].text
    assert (sent.count("Ship the shop"), sent.count(RULE), sent.count("latest word wins")) == (
        1,
        1,
        1,
    )
    assert (
        sent.index("Write the cart.") < sent.index("replace the earlier") < sent.index("Add tax.")
    )


def test_work_left_unfinished_in_codex_goes_on_in_gemini_and_then_in_claude(
    box, codex, gemini, claude
):
    plan = json.dumps({"plan": [{"step": "Add tax", "status": "pending"}]})
    codex.run(
        ({"type": "function_call", "name": "update_plan", "arguments": plan}, 5_000), prompt=RULE
    )
    todos = [{"description": "Add shipping", "status": "pending"}]
    sent = gemini.run(gemini_says.use("write_todos", todos=todos), prompt="Never push.")
    assert RULE in sent.whole[0] and "Add tax" in sent.whole[0]
    sent = claude.run(script(), "Go on.").main[0].text
    assert (
        RULE in sent and "Never push." in sent and "Add shipping" in sent and "Add tax" not in sent
    )


def test_codex_gets_the_journal_after_a_compaction(codex):
    sent = codex.run(codex_says.shell(tokens=95_000), prompt=RULE)
    assert f"not answered yet:\\n> {RULE}" in sent.whole[sent.compacted_at]


def test_on_gemini_a_quoted_file_and_another_hooks_reason_are_not_the_users(box, gemini):
    reason = json.dumps({"decision": "block", "reason": "Never skip the linter."})
    box.write("../lint.sh", f"[ -e ~/once ] && exit 0; touch ~/once; echo '{reason}'")
    settings = json.loads(box.read(".gemini/settings.json"))
    handler = {"type": "command", "command": f"sh {box.folder}/lint.sh"}
    settings["hooks"]["AfterAgent"].append({"hooks": [handler]})
    box.write(".gemini/settings.json", json.dumps(settings))
    sent = gemini.run(prompt="Read @app.py now")
    assert sent.told("Never skip") == [1] and sent.told("print('shop')") == [0]
    rows = box.json("journal")["entries"]
    assert [row["text"] for row in rows if row["by_user"]] == ["Read @app.py now"]
