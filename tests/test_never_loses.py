import json
import os
import signal
import subprocess
import sys
import traceback

import pytest

from memory_harness import hosts
from memory_harness.checkpoints import formats
from memory_harness.cli.main import main
from memory_harness.dispatch.respond import respond
from memory_harness.memory import lessons
from memory_harness.memory.decisions import lookup
from memory_harness.session import log, log_format
from memory_harness.state import kinds
from memory_harness.system import files
from tests.support.sandbox import progress

OLD = "".join(f"## D-{n}: Choice {n} (2020-01-01)\n- Why: w\n" for n in range(25))


def contents(box):
    paths = (p for p in box.root.rglob("*") if p.is_file() and ".git" not in p.parts)
    return {str(p.relative_to(box.root)): p.read_bytes() for p in paths if p.suffix != ".tmp"}


def die_before_write(point):
    """Die without cleaning up, before the Nth call that writes, syncs, renames or removes."""
    left = point

    def count(frame, event, function):
        nonlocal left
        if event != "c_call" or "memory_harness" not in frame.f_code.co_filename:
            return
        is_rename = function.__name__ == "replace" and function.__module__ == "posix"
        if is_rename or function.__name__ in ("write", "fsync", "unlink"):
            left -= 1
            if not left:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(count)


def run_until_killed(box, point, arguments):
    """Returns the exit status of a fork, which is far quicker to make than a new interpreter."""
    if arguments[0] != "hook":
        main.get_command(None, arguments[0])  # Imported once, and not in each fork.
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    status = 1
    try:
        os.chdir(box.root)
        os.environ.clear()
        os.environ.update(box.env)
        die_before_write(point)
        if arguments[0] == "hook":
            respond(hosts.load("claude"), arguments[1], arguments[2].encode(), 0)
        else:
            main(list(arguments))
        status = 0
    except SystemExit as ending:
        status = int(ending.code or 0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def kill_at_each_point(box, *arguments):
    """Yields the files left by each death, and last those of the run that finished."""
    box.sh("cp -a . ../pristine")
    for point in range(1, 200):
        status = run_until_killed(box, point, arguments)
        assert status in (0, -signal.SIGKILL)
        left = contents(box)
        for name, data in left.items():
            lines = (
                data.splitlines() if name.endswith(".jsonl") else [data] * name.endswith(".json")
            )
            assert all(isinstance(json.loads(line), dict) for line in lines), name
        yield left
        if status == 0:
            assert point > 3
            return
        box.sh("find . -mindepth 1 -delete && cp -a ../pristine/. .")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("PROGRESS.md", "checkpoint --next new"),
        (".agent-memory/lessons.md", "remember lesson new"),
        (".agent-memory/tasks.json", "task add new"),
        (".claude/settings.local.json", "install --scope local"),
        ("PROGRESS.md", "restore --from HEAD"),
    ],
)
def test_a_killed_command_leaves_the_file_old_or_new(box, name, command):
    box.write("PROGRESS.md", progress("Changed."))
    old = contents(box).get(name)
    versions = [left.get(name) for left in kill_at_each_point(box, *command.split())]
    assert versions[-1] != old and set(versions) == {old, versions[-1]}


@pytest.mark.slow
@pytest.mark.parametrize("command", ["gc", "decide New --why w --rejected r --supersedes D-1"])
def test_a_killed_command_loses_no_decision(box, command):
    box.write("DECISIONS.md", OLD)
    for _ in kill_at_each_point(box, *command.split()):
        found = lookup.all_decisions(box.project)
        assert {f"D-{n}" for n in range(25)} <= {d.id for d in found if d.field("why") == "w"}


@pytest.mark.slow
def test_a_killed_hook_leaves_state_that_the_next_one_can_use(box, agent):
    box.write("PROGRESS.md", progress("Changed."))
    call = {"tool_name": "Write", "tool_input": {"file_path": "PROGRESS.md"}}
    payload = {"session_id": agent.id, "cwd": str(box.root), "tool_calls": [call]}
    for _ in kill_at_each_point(box, "hook", "step", json.dumps(payload)):
        reply = agent.start("compact")
        assert "Changed." in reply.context and not reply.notice
        assert box.sh("git status --porcelain") == " M PROGRESS.md\n"


@pytest.mark.slow
def test_sixteen_parallel_writers_lose_nothing(box):
    commands = [
        command
        for n in range(16)
        for command in (
            ("decide", f"Choice {n}", "--why", "w", "--rejected", "r"),
            ("remember", "lesson", f"Lesson {n}"),
            ("checkpoint", "--done", f"Item {n}."),
        )
    ]
    writers = [box.spawn(*command, stdout=subprocess.DEVNULL) for command in commands]
    assert [writer.wait() for writer in writers] == [0] * 48
    assert len({decision.id for decision in lookup.all_decisions(box.project)}) == 16
    assert len(lessons.bodies(box.read(".agent-memory/lessons.md"))) == 16
    sealed = [checkpoint["progress"] for checkpoint in box.stored("checkpoint")]
    assert len(sealed) == 16 and box.read("PROGRESS.md").count("- Item") == 10
    assert all(any(f"Item {n}." in content for content in sealed) for n in range(16))


def test_both_sessions_versions_of_progress_can_be_restored(box, agent):
    other = box.agent()
    other.start()
    agent.checkpoint("Ours.")
    other.checkpoint("Theirs.")
    assert "another session has rewritten" in agent.prompt().context
    for sealed in formats.read_checkpoints(box.project.store):
        box.cli("restore", "--from", sealed.id)
        assert box.read("PROGRESS.md") == progress(sealed.next)
    assert [sealed["next"] for sealed in box.stored("checkpoint")] == ["Ours.", "Theirs."]


def test_logs_and_state_are_bounded(box, agent, monkeypatch):
    monkeypatch.setattr(log, "MAX_BYTES", 1_000)
    monkeypatch.setattr(kinds, "CHECKPOINT", kinds.CHECKPOINT._replace(most_files=3))
    monkeypatch.setattr(kinds, "SNAPSHOT", kinds.SNAPSHOT._replace(most_files=3))
    monkeypatch.setattr(kinds, "MOST_SESSIONS", 2)
    store = box.project.store
    for number in range(6):
        box.cli("checkpoint", "--next", f"Step {number}")
        box.agent(pid=1).start()
    agent.end()  # A running session is kept whatever the limit.
    for number in range(100):
        log.append(store, "s", "step", number, "gauge", "")
    box.cli("gc")
    assert log_format.read_log(store)[-1].tokens == 99 and len(log_format.read_log(store)) < 25
    assert [sealed["next"] for sealed in box.stored("checkpoint")] == ["Step 3", "Step 4", "Step 5"]
    assert len({name.partition(".")[0] for name in files.names(store.path("sessions/"))}) == 2
