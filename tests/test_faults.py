"""Whatever is broken, hooks exit 0 (the agent fixture checks that), and a fault is told once."""

import json
import os
import subprocess

import pytest

from memory_harness import hosts
from memory_harness.dispatch import respond
from memory_harness.hosts import installer
from memory_harness.hosts.claude.adapter import EVENTS
from tests.support.sandbox import Agent

STATE = ".agent-memory/state"


class CappedAgent(Agent):
    """Hooks run under shell limits: 400 MB of address space, and the CPU time that hosts wait."""

    limits = "ulimit -v 400000; ulimit -t 20"

    def send(self, hook, data, host="claude"):
        command = ["/bin/sh", "-c", f"{self.limits}; {installer.command(hook, host)}"]
        done = subprocess.run(command, input=data, cwd=self.cwd, env=self.env, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode()


def whole_turn(agent):
    replies = [agent.start(), agent.prompt(), agent.write("cart.py", tokens=168_000)]
    replies += [agent.compact(), agent.compact("manual"), agent.stop(), agent.end()]
    assert "Write the cart." in replies[0].context
    return replies, [reply.notice for reply in replies if reply.notice]


@pytest.mark.parametrize(
    "damage",
    [
        f"rm -r {STATE}; touch {STATE}",
        f"rm -r {STATE}; mkdir ../elsewhere; ln -s ../../elsewhere {STATE}",
        f"mkdir -p {STATE}; touch {STATE}/sessions",
    ],
)
def test_with_unwritable_state_the_bundle_arrives_and_nothing_is_refused(box, damage):
    box.sh(damage)
    replies, notices = whole_turn(box.agent())
    assert len(notices) == 1 and "state" in notices[0] and "\n" not in notices[0]
    assert not any(reply.decision or reply.context for reply in replies[1:])
    assert not list(box.folder.glob("elsewhere/*"))


@pytest.mark.slow
def test_a_full_disk_opens_the_gates(box):
    agent = CappedAgent(box)
    agent.start()
    agent.prompt()
    agent.write("cart.py")
    agent.limits = "ulimit -f 0"  # Every write to a file now fails.
    stops = [agent.stop() for _ in range(3)]
    assert [bool(reply.notice) for reply in stops] == [True, False, False]
    assert not any(reply.context for reply in stops) and agent.compact("manual").decision == ""
    assert "Write the cart." in agent.start("compact").context
    assert not list(box.root.rglob("*.tmp"))


@pytest.mark.parametrize(
    "junk",
    ["", "\0\0", "[]", '{"version": 1, "cycle": 7, "edits": [1], "tree": {"dirty": 3}, "key": 1}'],
)
def test_corrupt_state_is_rebuilt(box, agent, junk):
    agent.checkpoint()
    agent.commit()
    box.cli("verify", "--", "true")
    for path in (box.root / STATE).rglob("*"):
        if path.is_file():
            path.write_text(junk)
    assert "Ship the shop" in agent.start("compact").context
    agent.prompt()
    agent.write("cart.py")
    assert "does not cover cart.py" in agent.stop().context and box.json("status")
    assert box.sh("git status --porcelain") == "?? cart.py\n"


def test_a_damaged_cache_costs_one_hook(box, agent):
    path = box.root / STATE / "cache/config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"value": 7}))
    payload = json.dumps({"session_id": agent.id, "cwd": str(box.root)}).encode()
    assert "a hook failed" in agent.send("stop", payload)
    assert "Write the cart." in agent.start("compact").context


@pytest.mark.slow
@pytest.mark.parametrize("script", ["echo 'fatal: broken' >&2; exit 128", "exec sleep 60"])
def test_a_failing_or_hanging_git_leaves_the_bundle_and_is_told_once(box, script):
    box.write("../fake/git", f"#!/bin/sh\n{script}\n")
    box.sh("chmod +x ../fake/git")
    agent = box.agent(PATH=f"{box.folder}/fake:/usr/bin:/bin")
    reply = agent.start()
    assert "Write the cart." in reply.context and "git status" in reply.notice
    assert agent.stop().raw == ""


def test_without_git_on_the_machine_the_fault_is_named(box, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)
    said = box.cli("boot")
    assert "Write the cart." in said and "git was not found" in said


@pytest.mark.parametrize(
    "config", ["[stop", b"\xff\xfe\x00", b"# \xd6\xd0\xce\xc4", "a = " + "[" * 5000]
)
def test_a_broken_config_leaves_the_gates_working(box, config):
    box.write(".agent-memory/config.toml", config)
    replies, notices = whole_turn(box.agent())
    assert len(notices) == 1 and "config.toml" in notices[0] and "cart.py" in replies[-2].context


WRONG = [None, 7, -1, 10**400, True, "", "\0", "\ud800", "x" * 5000, [None, {}], {"a": []}]
FIELDS = (
    "cwd transcript_path source trigger prompt model context_window tool_calls tool_name tool_input"
)
FIELDS += (
    " background_tasks last_assistant_message permission_mode reason context_tokens session_id"
)


@pytest.mark.parametrize("hook", EVENTS)
def test_no_payload_makes_a_hook_fail(box, agent, hook):
    if hook == "pre-call":  # Without such a rule, the payload would not even be read.
        box.cli("rule", "add", "Any", "--tool", "WebFetch", "--command", "x", "--edit", "x")
    for junk in (b"", b"\xff", b"[]", b"{", b"null", b'{"a":' * 100_000):
        assert agent.send(hook, junk) == ""
    for value in WRONG:
        given = dict.fromkeys(("file_path", "command", "content", "edits", "old_string"), value)
        call = {"tool_input": given, "tool_response": value, "tool_use_id": value}
        agent.fire(hook, **dict.fromkeys(FIELDS.split(), value))
        agent.fire(hook, **dict.fromkeys(FIELDS.split()[1:-1], value))
        calls = [call | {"tool_name": name} for name in ("Edit", "Bash", "Read")]
        agent.fire(hook, **calls[0], tool_calls=calls)
    assert "Traceback" not in agent.fault_log()


@pytest.mark.slow
def test_a_transcript_of_a_gigabyte_with_huge_and_half_written_lines(box):
    agent = CappedAgent(box)
    agent.start()
    with agent.transcript.open("wb") as file:
        file.truncate(1 << 30)
    assert agent.prompt().raw == ""
    agent.note({})
    call = agent.call("Read", {}, tokens=125_000)
    agent.note({"type": "user", "message": {"content": 'a "usage" ' * 600_000}})
    agent.note({"type": "assistant", "message": {"model": "<synthetic>", "usage": {}}})
    with agent.transcript.open("a") as file:
        file.write('{"type": "assistant", "message": {"usage": {"input_tokens": 1')
    assert "at 62%" in agent.fire("step", tool_calls=[call]).context


def test_zero_usage_is_estimated_and_said_to_be(agent):
    replies = [agent.read(tokens=0, result="x" * 60_000) for _ in range(6)]
    assert ["estimated" in reply.notice for reply in replies] == [True] + [False] * 5
    assert "context is estimated at" in replies[-1].context


def test_with_no_transcript_the_gauge_is_estimated(agent):
    call = {"tool_name": "Read", "tool_response": "x" * 60_000}
    said = [
        agent.fire("step", tool_calls=[call | {"tool_input": {"n": n}}]).context for n in range(7)
    ]
    assert sum("context is estimated at" in words for words in said) == 1


@pytest.mark.slow
def test_past_each_limit_comes_a_clear_message(box):
    agent = CappedAgent(box)
    with (box.root / "DECISIONS.md").open("wb") as file:
        file.truncate(1 << 30)
    assert "over the limit of" in agent.start().notice
    box.write("DECISIONS.md", "- x\n" * 1_000_000)
    assert "over the limit of 100,000 lines" in agent.start().notice
    assert "over the limit of 32 MB" in agent.read(result="x" * 33 * 2**20).notice
    box.sh("mkdir many && cd many && seq 20001 | xargs touch")
    assert "over the limit of 20,000" in agent.prompt().notice
    agent.write("cart.py")
    assert "does not cover cart.py" in agent.stop().context


@pytest.mark.slow
@pytest.mark.parametrize(
    "line", ["- x\n", "# h\n", "## D-1 x\n", "```a\n", "<!-- ", "`a.py` ", "- 2020-01-01 x\n"]
)
def test_the_worst_files_within_the_limit_still_give_a_bundle(box, line):
    for name in ("PROGRESS.md", "DECISIONS.md", ".agent-memory/boot/90-freeze.md"):
        box.write(name, line * (99_000 if "\n" in line else 8_000_000 // len(line)))
    assert "boot bundle" in CappedAgent(box).start().context


@pytest.mark.real_hooks
def test_a_pipe_in_place_of_a_file_does_not_hang(box):
    box.sh("rm PROGRESS.md && mkfifo PROGRESS.md pipe")
    agent = box.agent()
    reply = agent.start(transcript_path=str(box.root / "pipe"))
    assert "PROGRESS.md cannot be read" in reply.notice and "boot bundle" in reply.context


def test_a_folder_called_git_on_the_path_is_passed_over(box):
    box.sh("mkdir -p ../bin/git")
    path = f"{box.folder}/bin:/usr/bin:/bin"
    replies, notices = whole_turn(box.agent(PATH=path))
    assert not notices and "does not cover cart.py" in replies[-2].context
    assert box.json("doctor", PATH=path)["ok"]


def test_a_fault_outside_the_state_names_its_own_cause(box):
    box.write("../bin/git", b"\x7fELF broken")
    box.sh("chmod +x ../bin/git")
    reply = box.agent(PATH=f"{box.folder}/bin:/usr/bin:/bin").start()
    assert "bin/git cannot be run" in reply.notice and "cannot be written" not in reply.notice
    assert "Write the cart." in reply.context


def test_an_unforeseen_system_error_is_not_blamed_on_the_state(box, agent, monkeypatch):
    def denied(*_):
        raise PermissionError(13, "Permission denied", "/somewhere/else")

    monkeypatch.setattr("memory_harness.stopping.assessment.assess", denied)
    payload = json.dumps({"session_id": agent.id, "cwd": str(box.root)}).encode()
    said = respond.respond(hosts.load("claude"), "stop", payload, 0)
    assert "/somewhere/else" in said and "cannot be written" not in said
