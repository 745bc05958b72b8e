"""What a headless Qwen Code cannot be made to send. The shapes are those of its 0.24.4 source."""

import json
import subprocess

import pytest

from memory_harness import hosts
from memory_harness.events import Bookmark
from tests.support import modules
from tests.support.sandbox import Reply

QWEN = hosts.load("qwen")
SETTINGS = ".qwen/settings.json"


def parse(kind, **fields):
    return QWEN.parse(kind, {"session_id": "s", "cwd": "/p", **fields})


def heard(event):
    return event and [(said.kind, said.text, said.about) for said in event.for_journal]


def step(name, given, **response):
    call = {"tool_name": name, "tool_input": given, "status": "success", "tool_response": response}
    return parse("step", tool_calls=[call])


@pytest.fixture
def transcript(tmp_path):
    asked = [{"uiEvent": {"prompt_id": turn}} for turn in ("s########0", "s#helper#0")]
    rows = [{"type": "system", "systemPayload": payload} for payload in asked]
    rows.append({"subtype": "mid_turn_user_message", "systemPayload": {"displayText": "No tax."}})
    (tmp_path / "chat").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(tmp_path / "chat")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"prompt": "", "prompt_id": "s########1"}, None),
        ({"prompt": "Lint it.", "prompt_id": "s########0"}, None),
        ({"prompt": "Typed in Vim mode", "prompt_id": "s########1"}, "Typed in Vim mode"),
        ({"prompt": "The skill's text", "submitted_prompt": "/skill"}, "/skill"),
        ({"prompt": "See a log", "submitted_prompt": "See [Pasted Content 5 chars]"}, "See a log"),
    ],
)
def test_only_a_prompt_that_begins_a_turn_is_the_users(transcript, fields, words):
    event = parse("prompt", transcript_path=transcript, **fields)
    assert heard(event) == (words and [("prompt", words, "")])


def test_words_typed_in_mid_turn_are_heard_once(transcript):
    first, second = parse("step"), parse("step")
    QWEN.measure(first, Bookmark(transcript, 0, []))
    QWEN.measure(second, Bookmark(transcript, first.usage.position, []))
    assert (heard(first), heard(second)) == ([("prompt", "No tax.", "")], [])


def test_answers_plans_and_todos_are_heard():
    answers = {"answers": [{"question": "Which?", "answer": "SQLite"}]}
    approved = {"message": "User approved.", "plan": "1. Cart"}
    todos = [{"content": "Cart", "status": "completed"}, {"content": "Tax", "status": "pending"}]
    assert heard(step("ask_user_question", {}, result_display=answers)) == [
        ("answer", "SQLite", "Which?")
    ]
    assert heard(step("exit_plan_mode", {}, result_display=approved)) == [("plan", "1. Cart", "")]
    assert heard(step("exit_plan_mode", {}, result_display=approved | {"message": "No."})) == []
    assert heard(step("todo_write", {"todos": todos})) == [("todos", "Tax", "")]


def test_a_commands_output_is_taken_out_of_its_form():
    form = "Command: make\nDirectory: (root)\nOutput: a\nb\nError: (none)\nExit Code: 2\nSignal: 0"
    parts = [{"functionResponse": {"response": {"error": form}}}]
    (call,) = step("run_shell_command", {"command": "make"}, response_parts=parts).calls
    assert (call.result, call.exit_code) == ("a\nb", 2)


@pytest.mark.parametrize(
    ("size", "share", "trigger"),
    [(200_000, None, 167_000), (10**6, None, 850_000), (10**6, 0.2, 200_000), (32_000, 7, 27_200)],
)
def test_the_trigger_is_where_the_client_compacts(box, size, share, trigger):
    box.write(SETTINGS, json.dumps({"context": {"autoCompactThreshold": share}}))
    window = QWEN.window("m", size, str(box.root), None)
    assert window.trigger == trigger and window.size * 0.6 < trigger


def test_a_notice_waits_for_the_stop_which_alone_shows_one(box):
    agent = box.agent()

    def fire(hook):
        payload = {"session_id": "s", "cwd": str(box.root), "prompt": "Go"}
        return Reply(agent.send(hook, json.dumps(payload).encode(), "qwen")).notice

    fire("session-start")
    box.write(".agent-memory/RULES.md", "Anything goes.")
    assert fire("prompt") == "" and "RULES.md" in fire("stop")


@pytest.mark.parametrize("original", ['{"$version": 4}', '{\n  // mine\n  "ui": {}\n}\n', ""])
def test_the_users_settings_come_back_as_they_were(box, original):
    box.write(SETTINGS, original)
    box.cli("install", "--host", "qwen")
    assert ("$version" in box.read(SETTINGS)) == ("mine" not in original)
    box.cli("uninstall", "--host", "qwen")
    assert box.read(SETTINGS) == original


@pytest.mark.parametrize(("flag", "capped"), [("--max-session-turns=9", True), ("--yolo", False)])
def test_a_run_with_a_budget_has_no_request_to_spare(flag, capped):
    event, pipes = parse("session-start"), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["sh", "-c", "echo; read line", flag], **pipes) as client:
        client.stdout.readline()
        event.pid = client.pid
        assert QWEN.caps_turns(event) == capped


@pytest.mark.parametrize(("turns", "capped"), [(9, True), (-1, False)])
def test_a_budget_in_the_settings_counts_too(tmp_path, turns, capped):
    (tmp_path / ".qwen").mkdir()
    (tmp_path / ".qwen/settings.json").write_text(json.dumps({"model": {"maxSessionTurns": turns}}))
    assert QWEN.caps_turns(parse("session-start", cwd=str(tmp_path))) == capped


def test_a_quiet_step_imports_no_costly_module(box):
    agent = box.agent()
    payload = {
        "session_id": "s",
        "cwd": str(box.root),
        "tool_calls": [{"tool_name": "run_shell_command", "tool_input": {"command": "ls"}}],
    }
    for hook in ("session-start", "step"):
        agent.send(hook, json.dumps(payload).encode(), "qwen")
    modules.start_listing(box)
    assert agent.send("step", json.dumps(payload).encode(), "qwen") == ""
    loaded = modules.listed(box)
    assert "memory_harness.lifecycle.step" in loaded
    assert not loaded & {"json", "re", "typing", "subprocess"}
