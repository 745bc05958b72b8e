"""Declined commands in what the clients wrote. Claude Code's are in test_claude_refusals.py."""

import copy

import pytest

from memory_harness import hosts
from tests.hosts.test_transcripts import ODD_VALUES, places
from tests.support.recorded import Replay, rows

CODEX, GEMINI, COPILOT = (rows(f"{host}-declines") for host in ("codex", "gemini", "copilot"))
QWEN = rows("qwen-steps")


@pytest.mark.parametrize(
    ("host", "written", "declined"),
    [
        pytest.param("codex", CODEX[0:3], ["git commit -m esc"], id="codex: Esc at the prompt"),
        pytest.param("codex", CODEX[3:6], [], id="codex: approved, then Esc"),
        pytest.param("codex", CODEX[6:8], ["git tag a"], id="codex: a rule"),
        pytest.param("gemini", GEMINI[0:1], ["git commit -m esc"], id="gemini: Esc at the prompt"),
        pytest.param("gemini", GEMINI[1:3], [], id="gemini: approved, then Esc"),
        pytest.param("gemini", GEMINI[3:5], ["git tag a"], id="gemini: a policy"),
        pytest.param("copilot", COPILOT[0:2], ["git commit -m esc"], id="copilot: Esc"),
        pytest.param("copilot", COPILOT[2:5], ["git commit -m no"], id="copilot: No, with words"),
        pytest.param("copilot", COPILOT[5:7], [], id="copilot: approved, then interrupted"),
        pytest.param("copilot", COPILOT[7:9], ["git tag a"], id="copilot: a rule"),
        pytest.param("copilot", COPILOT[11:13], [], id="copilot: a hook's denial"),
    ],
)
def test_a_decline_in_the_transcript_is_reported_once(tmp_path, host, written, declined):
    session = Replay(host, tmp_path).begun()
    session.write(*written)
    assert session.event("prompt", prompt="Why?").declined == declined
    assert session.event("stop").declined == []


@pytest.mark.parametrize(("host", "written"), [("codex", CODEX[6:8]), ("copilot", COPILOT[0:2])])
def test_the_call_may_have_been_read_before_its_refusal(tmp_path, host, written):
    session = Replay(host, tmp_path).begun()
    session.write(written[0])
    assert session.event("step").declined == []
    session.write(written[1])
    assert len(session.event("stop").declined) == 1


@pytest.mark.parametrize("host", ["codex", "gemini", "copilot"])
def test_a_resumed_or_forked_history_is_not_reported(tmp_path, host):
    session = Replay(host, tmp_path)
    session.write(*rows(f"{host}-declines"))
    assert session.event("session-start", source="resume").declined == []
    assert session.event("prompt", prompt="Go on").declined == []


def test_a_message_that_gemini_writes_again_is_not_reported_again(tmp_path):
    session = Replay("gemini", tmp_path).begun()
    session.write(GEMINI[0], GEMINI[0])
    assert session.event("stop").declined == ["git commit -m esc"]
    session.write(GEMINI[0], GEMINI[3])
    assert session.event("stop").declined == ["git tag a"]


@pytest.mark.slow
@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot"])
def test_no_value_in_a_row_makes_the_reading_fail(tmp_path, host):
    session = Replay(host, tmp_path).begun()
    written = copy.deepcopy(rows(f"{host}-declines")[:4])
    for container, key in list(places(written)):
        kept = container[key]
        for container[key] in ODD_VALUES:
            session.transcript.write_text("{}\n")
            session.position = 3
            session.write(*written)
            assert all(isinstance(line, str) for line in session.event("session-end").declined)
        container[key] = kept


def qwen_step(error, **response):
    payload = copy.deepcopy(QWEN[0])
    given = payload["tool_calls"][0]["tool_response"]
    given["response_parts"][0]["functionResponse"]["response"]["error"] = error
    given.update(response)
    return payload


@pytest.mark.parametrize(
    ("payload", "declined"),
    [
        pytest.param(QWEN[0], ["git commit -m esc"], id="Esc at the prompt"),
        pytest.param(QWEN[1], ["git commit -m no"], id="No"),
        pytest.param(QWEN[2], ["git tag a"], id="a rule"),
        pytest.param(qwen_step("That path is frozen."), [], id="a hook's denial"),
        pytest.param(
            qwen_step("User did not allow tool call", execution_status="error"),
            [],
            id="a command that printed the words",
        ),
    ],
)
def test_qwen_reports_a_decline_in_its_step(payload, declined):
    assert hosts.load("qwen").parse("step", payload).declined == declined


@pytest.mark.parametrize(
    ("error", "declined"),
    [
        ("The user rejected permission to use this specific tool call.", ["git commit"]),
        ("The user has specified a rule which prevents you from using this", ["git commit"]),
        ("That path is frozen.", []),
        (None, []),
    ],
)
def test_opencode_reports_a_decline_at_the_next_event(error, declined):
    payload = {"session_id": "s", "failed_commands": [{"command": "git commit", "error": error}]}
    assert hosts.load("opencode").parse("interrupt", payload).declined == declined
