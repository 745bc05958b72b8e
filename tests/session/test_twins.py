"""A plugin and the settings both fire each hook."""

import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from memory_harness.session import twins

DATA = ".local/share/memory-harness"
PLUGIN = {"MEMORY_HARNESS_BY_PLUGIN": "1"}
ROUTES = {"p": "plugin", "s": "settings"}


@pytest.fixture
def marks(tmp_path):
    (tmp_path / "home" / DATA).mkdir(parents=True, exist_ok=True)
    return tmp_path / "home" / DATA / "twins.json"


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=time.time(), time=lambda: clock.now)
    monkeypatch.setattr(twins, "time", clock)
    return clock


def answers(route, payload=b"{}"):
    event = SimpleNamespace(kind="stop", pid=1, payload=payload, route=ROUTES[route])
    return not twins.is_second(event)


@pytest.mark.parametrize(
    "events",
    [
        "s s s",
        "p p p",
        "sp ps ps sp",
        "s s ps sp ps",  # The plugin is loaded in mid-session.
        "p sp ps sp",  # The agent runs `install`.
        "sp ps p p",  # And `uninstall`.
        "s wait p wait s",  # The user changes from one to the other.
        "s ps wait p",
    ],
)
def test_one_hook_answers_each_event_though_all_have_the_same_payload(events, marks, clock):
    for event in events.split():
        if event == "wait":
            clock.now += 15
        else:
            assert sum(map(answers, event)) == 1


def test_a_long_session_without_twins_leaves_only_its_last_marks(marks, clock):
    for number in range(500):
        clock.now += 1
        assert answers("p", b"%d" % number)
    assert marks.stat().st_size < 1_000


@pytest.mark.parametrize("damage", [b'{"torn', b"[]", b'{"mark": "text"}', b"\xff" * 99])
def test_a_damaged_file_of_marks_is_written_anew(marks, damage):
    marks.write_bytes(damage)
    assert [answers("s"), answers("p")] == [True, False]


def test_the_second_twin_is_silent_until_the_session_is_resumed_by_another_process(box):
    agent = box.agent(CLAUDE_PROJECT_DIR=str(box.root))
    assert agent.fire("session-start", source="clear").context
    agent.env |= PLUGIN
    assert agent.fire("session-start", source="clear").raw == ""
    assert agent.fire("session-start", source="clear").context
    agent.env |= {"MEMORY_HARNESS_BY_PLUGIN": "", "CLAUDE_PID": "1"}
    assert agent.fire("session-start", source="clear").context


def test_both_answer_where_they_cannot_leave_word(box, marks):
    agent = box.agent(CLAUDE_PROJECT_DIR=str(box.root))
    marks.mkdir()
    assert agent.fire("session-start", source="clear").context
    agent.env |= PLUGIN
    assert agent.fire("session-start", source="clear").context


def test_without_the_plugin_or_after_its_removal_only_the_prompt_leaves_a_mark(box, agent, marks):
    (box.home / DATA / "plugin").mkdir()
    (box.home / DATA / "plugin/installed").symlink_to("gone")
    agent.env["CLAUDE_PROJECT_DIR"] = str(box.root)
    agent.prompt()
    marks.unlink()
    agent.write("a.py")
    assert agent.stop().raw and not marks.exists()


@pytest.mark.real_hooks
def test_each_of_many_calls_at_once_is_denied_once(box, agent):
    box.cli("freeze", "app.py", "--why", "Shipped")
    (box.home / DATA / "plugin/installed").mkdir(parents=True)
    agent.env["CLAUDE_PROJECT_DIR"] = str(box.root)
    twin = box.agent(**agent.env, **PLUGIN)
    edit = {"tool_name": "Write", "tool_input": {"file_path": str(box.root / "app.py")}}

    def is_denied(firing):
        sender, call = firing
        fields = {"session_id": agent.id, "cwd": str(box.root), "tool_use_id": str(call), **edit}
        return '"deny"' in sender.send("pre-tool", json.dumps(fields).encode())

    with ThreadPoolExecutor(8) as pool:
        denied = list(pool.map(is_denied, [(by, n) for n in range(4) for by in (agent, twin)]))
    assert [denied[n] + denied[n + 1] for n in range(0, 8, 2)] == [1] * 4


def test_what_a_hook_runs_is_not_told_that_the_plugin_fired_it(box):
    seen = box.folder / "seen"
    box.write("../spy/git", f'#!/bin/sh\nenv >> {seen}\nexec {shutil.which("git")} "$@"\n')
    (box.folder / "spy/git").chmod(0o755)
    box.agent(PATH=f"{box.folder}/spy:{box.env['PATH']}", **PLUGIN).start()
    assert "HOME=" in seen.read_text() and "BY_PLUGIN" not in seen.read_text()
