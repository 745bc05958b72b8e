"""Declined commands, deny rules and forks, from what Claude Code 2.1.358 wrote and did."""

import json

import pytest

from memory_harness import hosts
from tests.support.recorded import Replay, process_with, rows

ROWS = rows("claude-declines")
ESC = ROWS[0:2]
PARENT = "11111111-1111-4111-8111-111111111111"


@pytest.fixture
def session(tmp_path):
    return Replay("claude", tmp_path)


def step_for(call, result):
    (use,), (outcome,) = call["message"]["content"], result["message"]["content"]
    fields = {"tool_name": use["name"], "tool_input": use["input"], "tool_use_id": use["id"]}
    return {"tool_calls": [fields | {"tool_response": outcome["content"]}]}


def reworded(result, words):
    block = result["message"]["content"][0] | {"content": words}
    return result | {"message": {"content": [block]}}


@pytest.mark.parametrize(
    ("written", "declined"),
    [
        pytest.param(ESC, ["git commit -m esc"], id="Esc at the prompt"),
        pytest.param(ROWS[2:4], ["git commit -m no"], id="No"),
        pytest.param(ROWS[6:8], [], id="approved, then Esc"),
        pytest.param(ROWS[8:12], ["touch y"], id="the call that waited behind a declined one"),
    ],
)
def test_a_decline_that_ends_the_turn_is_reported_once_at_the_next_prompt(
    session, written, declined
):
    session.begun().write(written[0])
    assert session.event("interrupt", reason="permission_denied").declined == []
    session.write(*written[1:])
    assert session.event("prompt", prompt="Why?").declined == declined
    assert session.event("stop").declined == []


@pytest.mark.parametrize(
    ("written", "declined"),
    [
        pytest.param(ROWS[4:6], ["git commit -m words"], id="No, with words"),
        pytest.param(ROWS[12:14], ["git tag a"], id="a deny rule"),
        pytest.param(ROWS[16:18], ["git commit -m headless"], id="nobody to ask"),
        pytest.param(ROWS[14:16], [], id="approved, and it failed"),
    ],
)
def test_a_decline_that_makes_a_step_is_reported_there_only(session, written, declined):
    assert session.begun().event("step", **step_for(*written)).declined == declined
    session.write(*written)
    assert session.event("stop").declined == []


def test_a_refusal_in_unknown_words_is_found_in_the_transcript(session):
    call, result = ROWS[16], reworded(ROWS[17], "Not from this editor.")
    assert session.begun().event("step", **step_for(call, result)).declined == []
    session.write(call, result)
    assert session.event("stop").declined == ["git commit -m headless"]


def test_a_hooks_denial_is_no_decline(session):
    call, result = json.loads(json.dumps(ROWS[18:20]))
    call["message"]["content"][0] |= {"name": "Bash", "input": {"command": "git commit"}}
    session.begun().write(call, result)
    assert session.event("step", **step_for(call, result)).declined == []


def test_a_first_reading_reports_only_the_present_turn(session):
    session.write(*ROWS[0:4])
    assert session.event("interrupt", prompt_id=ROWS[3]["promptId"]).declined == [
        "git commit -m no"
    ]


def test_a_decline_that_a_fork_has_copied_is_not_reported_again(session):
    session.begun().write(ESC[0] | {"requestSessionId": PARENT}, ESC[1])
    assert session.event("prompt", prompt="Go on").declined == []


def deny(path, *rules):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"permissions": {"deny": rules}}))


def denial(tmp_path, pid=0):
    return hosts.load("claude").commit_denial(str(tmp_path / "shop"), pid)


@pytest.mark.parametrize(
    "rule",
    [
        *("Bash(git commit:*)", "Bash(git commit *)", "Bash(git commit*)", "Bash(git  commit:*)"),
        *("Bash(git:*)", "Bash(git *)", "Bash(*commit*)", "Bash(*)", "Bash", "B*"),
    ],
)
def test_a_rule_on_every_commit_is_named(tmp_path, rule):
    deny(tmp_path / "shop/.claude/settings.json", "Read(.env)", rule)
    assert denial(tmp_path) == f"the rule {rule} in .claude/settings.json"


@pytest.mark.parametrize(
    "rule",
    [
        *("Bash(git commit --amend:*)", "Bash(git commit *--no-verify*)", "Bash(git commit -m:*)"),
        *("Bash(git commit)", "Bash(git * commit *)", "Bash(git com:*)", "Bash(git c*:*)"),
        "Bash(git commit -m *)",
        *("Bash(git push:*)", "Bash()", "Bash(git:*", "Read(*)", "Bash(git commi? *)", 7, None),
    ],
)
def test_any_other_rule_is_no_denial(tmp_path, rule):
    deny(tmp_path / "shop/.claude/settings.json", rule)
    assert denial(tmp_path) == ""


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("shop/.claude/settings.local.json", ".claude/settings.local.json"),
        ("home/.claude/settings.json", "~/.claude/settings.json"),
        ("managed/managed-settings.json", "{}/managed/managed-settings.json"),
        ("managed/managed-settings.d/git.json", "{}/managed/managed-settings.d/git.json"),
    ],
)
def test_every_scope_can_deny(tmp_path, path, shown):
    deny(tmp_path / path, "Bash(git:*)")
    assert denial(tmp_path) == f"the rule Bash(git:*) in {shown.format(tmp_path)}"


@pytest.mark.parametrize("content", ["{", "[]", '{"permissions": {"deny": "Bash"}}'])
def test_broken_settings_deny_nothing(tmp_path, content):
    (tmp_path / "shop/.claude/settings.local.json").mkdir(parents=True)
    (tmp_path / "shop/.claude/settings.json").write_text(content)
    assert denial(tmp_path) == ""


@pytest.mark.parametrize(
    ("arguments", "denies"),
    [
        (["--disallowedTools", "Edit,Bash(git commit *)"], True),
        (["--disallowed-tools", "Edit Bash(git commit *)"], True),
        (["--disallowedTools", "Edit", "Bash(git commit *)", "-p"], True),
        (["--disallowedTools=Bash(git commit *)"], True),
        (["--settings", '{"permissions": {"deny": ["Bash(git commit *)"]}}'], True),
        (["--disallowedTools", "Edit", "--allowedTools", "Bash(git commit *)"], False),
        (["--disallowedTools", "Edit", "--", "Bash"], False),
    ],
)
def test_the_command_line_can_deny(tmp_path, arguments, denies):
    with process_with(*arguments) as pid:
        said = denial(tmp_path, pid)
    assert said == ("the rule Bash(git commit *) on the command line" if denies else "")


def test_the_command_line_chooses_the_settings_files(tmp_path):
    deny(tmp_path / "shop/.claude/settings.json", "Bash(git:*)")
    deny(tmp_path / "shop/ci.json", "Bash")
    with process_with("--setting-sources", "user,local", "--settings", "ci.json") as pid:
        assert denial(tmp_path, pid) == "the rule Bash in ci.json"


@pytest.mark.parametrize(
    ("written", "parent"),
    [
        (rows("claude-branch"), "12b81101-d1dd-49d3-b333-8848065ce93c"),
        (rows("claude-fork-of-a-fork"), "aedf5bad-3b8f-44f9-9c4c-4d9ee61e5fa2"),
        (ROWS, ""),
    ],
)
def test_the_transcript_names_a_forks_parent(session, written, parent):
    session.write(*written)
    assert session.host.parent_of(session.event("stop")) == parent


@pytest.mark.parametrize(
    ("source", "arguments", "parent"),
    [
        ("fork", ["--resume", PARENT, "--fork-session"], PARENT),
        ("fork", ["--fork-session", "-r", PARENT, "a prompt"], PARENT),
        ("fork", ["--resume", "a name", "--fork-session"], ""),
        ("fork", ["--continue", "--fork-session"], ""),
        ("fork", ["--resume", PARENT], ""),
        ("clear", ["--resume", PARENT, "--fork-session"], ""),
    ],
)
def test_the_command_line_names_it_before_there_is_a_transcript(session, source, arguments, parent):
    event = session.event("session-start", source=source)
    with process_with(*arguments) as event.pid:
        assert session.host.parent_of(event) == parent
