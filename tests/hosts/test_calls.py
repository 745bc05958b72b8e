"""What rules need to know of a call: its tool's names, its folder, and how it ended."""

import json

import pytest

from memory_harness import hosts
from memory_harness.events import Reply
from memory_harness.hosts import installer
from memory_harness.messages import rule_messages
from tests.support.recorded import Replay, process_with

QUESTION = rule_messages.question(["Never amend."])
SHELLS = {
    "claude": "Bash",
    "codex": "Bash",
    "gemini": "run_shell_command",
    "qwen": "run_shell_command",
    "copilot": "bash",
    "pi": "bash",
    "opencode": "bash",
}


def payload(tool, given, **more):
    """It has each host's fields at once."""
    call = {"tool_name": tool, "tool_input": given, "tool_use_id": "c1", **more}
    bridged = {"calls": [{"name": tool, "input": given}]}
    copilots = {"sessionId": "s", "toolName": tool, "toolArgs": given}
    return {"session_id": "s", "cwd": "/p", **call, **bridged, **copilots}


def before(host, tool, given, **more):
    return hosts.load(host).parse("pre-call", payload(tool, given, **more))


@pytest.mark.parametrize(("host", "tool"), SHELLS.items())
def test_each_hosts_shell_is_also_called_bash_and_can_be_denied(host, tool):
    event = before(host, tool, {"command": "git push"})
    (call,) = event.calls
    assert (call.command, call.tools[0], call.tools[-1]) == ("git push", tool, "Bash")
    reply = Reply()
    reply.refuse("Not now.")
    assert "Not now." in event.host.reply(event, reply)


@pytest.mark.parametrize(
    ("host", "argument"), [("gemini", "dir_path"), ("qwen", "directory"), ("opencode", "workdir")]
)
def test_a_command_may_name_its_folder(host, argument):
    assert before(host, SHELLS[host], {"command": "ls", argument: "web"}).calls[0].folder == "web"


@pytest.mark.parametrize(
    ("host", "tool", "more"),
    [
        ("gemini", "mcp_a-b_c_d-e", {"mcp_context": {"server_name": "a-b_c", "tool_name": "d-e"}}),
        ("copilot", "a-b_c-d-e", {}),
        ("opencode", "a-b_c_d-e", {}),
    ],
)
def test_an_mcp_tool_has_the_same_spelling_on_every_host(host, tool, more):
    own, *others = before(host, tool, {}, **more).calls[0].tools
    assert own == tool and "mcp__a-b_c__d-e" in others


def test_a_guest_gets_no_check_before_a_call():
    assert before("claude", "Shell", {"command": "git push"}, cursor_version="2") is None


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "qwen", "copilot"])
def test_settings_without_the_hook_are_out_of_date(box, host):
    box.cli("install", "--host", host)
    path = installer.load(host).path(box.root, "project")
    settings = json.loads(path.read_text())
    for listed in settings["hooks"].values():
        listed[:] = [entry for entry in listed if "hooks/pre-call" not in json.dumps(entry)]
    path.write_text(json.dumps(settings))
    assert installer.load(host).open(path).is_outdated
    box.cli("install", "--host", host)
    assert not installer.load(host).open(path).is_outdated


def has_passed(call):
    return call.ran and not call.failed and not call.exit_code


@pytest.mark.parametrize(
    ("result", "passed"),
    [
        ("Clean?", True),
        (QUESTION, False),
        ("This Bash command contains multiple operations. The following part requires", False),
        ("ok\nCommand did not complete and was moved to the background (ID: b1). Output", False),
    ],
)
def test_how_a_command_ended_on_claude_code(result, passed):
    call = payload("Bash", {"command": "git commit"}, tool_response=result)
    event = hosts.load("claude").parse("step", {"session_id": "s", "tool_calls": [call]})
    assert has_passed(event.calls[0]) == passed and not event.declined


@pytest.mark.parametrize(
    ("result", "passed"),
    [
        ("Output: a timeout of 5 s is set", True),
        ("Output: (empty)\nSignal: 9", False),
        ("Output: part one\nExit Code: 0\nExit Code: 2", False),
        ("Command was cancelled by user before it could complete.", False),
        ("Command was automatically cancelled because it exceeded the timeout of 5.0", False),
        ("Command moved to background (PID: 7). Output hidden.", False),
        ("Command injection detected: command substitution syntax", False),
    ],
)
def test_how_a_command_ended_on_gemini(result, passed):
    shown = f"<untrusted_context>\n{result}\nProcess Group PGID: 7\n</untrusted_context>"
    step = payload(SHELLS["gemini"], {"command": "make"}, tool_response={"llmContent": shown})
    assert has_passed(hosts.load("gemini").parse("step", step).calls[0]) == passed


def qwen_step(result, status, execution):
    parts = [{"functionResponse": {"response": {"output": result}}}]
    response = {"response_parts": parts, "execution_status": execution}
    call = payload(SHELLS["qwen"], {"command": "git commit"}, status=status, tool_response=response)
    return hosts.load("qwen").parse("step", {"session_id": "s", "tool_calls": [call]})


@pytest.mark.parametrize(
    "result",
    [
        "Command was cancelled by user before it could complete.",
        'Foreground command "git commit" promoted to background as bg_1.',
    ],
)
def test_a_command_that_qwen_code_did_not_see_to_its_end_has_not_passed(result):
    assert not has_passed(qwen_step(result, "success", "success").calls[0])


def test_a_rule_that_quotes_qwen_codes_words_for_a_decline_is_no_decline():
    ours = rule_messages.refusal(["Stop if permission was declined."], [], in_handoff=False)
    assert qwen_step(ours, "error", "not_started").declined == []


def codex_ending(call_id, code):
    item = {"type": "CommandExecution", "id": call_id, "exit_code": code}
    return {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}


@pytest.mark.parametrize("code", [0, 3])
def test_codex_has_the_exit_code_in_its_transcript_at_once_or_later(tmp_path, code):
    session = Replay("codex", tmp_path).begun()
    step = payload("Bash", {"command": "make"})
    late = session.event("step", **step)
    session.write(codex_ending("c1", code), codex_ending("c10", 9))
    (call,) = session.event("step", **step).calls
    assert (call.exit_code, call.failed) == (code, bool(code))
    assert session.host.hid_failure(late, late.calls[0]) == bool(code)


@pytest.mark.parametrize(
    ("arguments", "settings", "for_a_command", "for_an_edit"),
    [
        ([], {}, True, True),
        (["--deny-tool", "shell(git push)"], {}, False, True),
        (["--deny-tool=write"], {}, False, False),
        (["--deny-url", "example.invalid"], {}, False, True),
        ([], {"deniedUrls": ["example.invalid"]}, False, True),
    ],
)
def test_copilot_is_not_asked_where_a_yes_could_lift_a_deny_rule(
    tmp_path, monkeypatch, arguments, settings, for_a_command, for_an_edit
):
    monkeypatch.setenv("COPILOT_HOME", str(tmp_path))
    (tmp_path / "settings.json").write_text(json.dumps(settings))
    events = [
        before("copilot", "bash", {"command": "ls"}),
        before("copilot", "edit", {"path": "a"}),
    ]
    with process_with(*arguments) as pid:
        for event in events:
            event.pid = pid
        assert [event.host.can_ask(event) for event in events] == [for_a_command, for_an_edit]
