"""Copilot CLI's installation, and what a headless client cannot be made to send."""

import json
import threading

import pytest

from memory_harness import hosts
from tests.support import modules

COPILOT = hosts.load("copilot")
HOOKS = ".github/hooks/memory-harness.json"


def parse(kind, **fields):
    return COPILOT.parse(kind, {"sessionId": "s", "cwd": "/p", **fields})


def lines(*rows):
    rows = ({"type": kind, "data": data, "agentId": agent} for kind, data, agent in rows)
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def test_a_stop_waits_for_the_row_that_holds_the_last_message(tmp_path):
    path = tmp_path / "events.jsonl"
    path.write_text(lines(("assistant.message", {"content": "Earlier."}, "")))
    late = lines(
        ("assistant.message", {"content": "Done."}, ""),
        ("assistant.message", {"content": "A subagent's."}, "a"),
        ("hook.start", {"input": {"timestamp": 1798212089925}}, ""),
    )
    threading.Timer(0.1, path.write_text, [path.read_text() + late]).start()
    assert parse("stop", transcriptPath=str(path), timestamp=1798212089925).message == "Done."


def test_an_agent_of_a_client_that_has_since_quit_is_not_waited_for(tmp_path):
    path, started = tmp_path / "events.jsonl", ("subagent.started", {}, "a")
    path.write_text(lines(started))
    assert parse("stop", transcriptPath=str(path)).background_agent
    assert parse("session-end", transcriptPath=str(path), reason="complete") is None
    path.write_text(lines(started, ("session.resume", {}, "")))
    assert not parse("stop", transcriptPath=str(path)).background_agent


def test_a_scheduled_prompt_is_not_the_users_each_time_that_it_comes(box):
    path, agent = box.folder / "events.jsonl", box.agent()
    path.write_text(lines(("session.schedule_created", {"prompt": "Check the build."}, "")))
    payload = {"sessionId": "s", "cwd": str(box.root), "transcriptPath": str(path)}
    for hook, prompt in (("prompt", "Go."), ("stop", ""), ("prompt", "Check the build.")):
        agent.send(hook, json.dumps(payload | {"prompt": prompt}).encode(), "copilot")
    assert [e["text"] for e in box.json("journal")["entries"] if e["by_user"]] == ["Go."]


def test_an_answer_is_the_users_and_a_commands_output_is_not():
    result = {"textResultForLlm": "User selected: SQLite: it is small"}
    asked = {"toolArgs": {"question": "Which?"}, "toolResult": result}
    (said,) = parse("step", toolName="ask_user", **asked).for_journal
    assert (said.text, said.about) == ("SQLite: it is small", "Which?")
    assert parse("step", toolName="bash", **asked).for_journal == []


@pytest.mark.parametrize("tool", ["bash", "create", "apply_patch", "ask_user", None])
def test_no_payload_makes_the_adapter_fail(tool):
    keys = ("toolArgs", "toolResult", "error", "prompt", "timestamp", "transcriptPath", "source")
    for value in (None, 7, "\0", [{}], {"command": [], "path": 1, "textResultForLlm": 2}):
        for kind in ("session-start", "prompt", "pre-tool", "step", "stop", "session-end"):
            assert parse(kind, toolName=tool, **dict.fromkeys(keys, value)).session == "s"


def test_claude_codes_hooks_stand_down_only_where_copilot_runs_its_own(box):
    def bundle(**env):
        payload = {"session_id": "c", "timestamp": "t", "cwd": str(box.root)}
        return "Write the cart." in box.agent(**env).send(
            "session-start", json.dumps(payload).encode()
        )

    box.cli("install", "--host", "copilot")
    assert bundle() and not bundle(COPILOT_PROJECT_DIR=str(box.root))
    box.write(HOOKS, json.dumps(json.loads(box.read(HOOKS)) | {"disableAllHooks": True}))
    assert bundle(COPILOT_PROJECT_DIR=str(box.root))


def test_uninstall_leaves_a_hook_that_the_user_added(box):
    box.cli("install", "--host", "copilot")
    settings, own = json.loads(box.read(HOOKS)), {"bash": "make lint"}
    settings["hooks"]["agentStop"].append(own)
    box.write(HOOKS, json.dumps(settings))
    box.cli("uninstall", "--host", "copilot")
    assert json.loads(box.read(HOOKS)) == {"version": 1, "hooks": {"agentStop": [own]}}


def test_a_project_below_the_top_of_its_repository_is_told_to_use_user_scope(bare):
    bare.write("shop/.agent-memory/config.toml", "")
    bare.cli("install", "--host", "copilot", cwd=bare.root / "shop")
    said = bare.cli("doctor", status=1, cwd=bare.root / "shop")
    assert "the repository's top" in said


def test_a_quiet_step_imports_no_costly_module(box):
    agent = box.agent()
    payload = {
        "sessionId": "s",
        "cwd": str(box.root),
        "toolName": "bash",
        "toolArgs": {"command": "ls"},
    }
    for hook in ("session-start", "step"):
        agent.send(hook, json.dumps(payload).encode(), "copilot")
    modules.start_listing(box)
    assert agent.send("step", json.dumps(payload).encode(), "copilot") == ""
    loaded = modules.listed(box)
    assert "memory_harness.lifecycle.step" in loaded
    assert not loaded & {"json", "re", "typing", "subprocess"}
