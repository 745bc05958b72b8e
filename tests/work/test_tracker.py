"""The order of an event: note, look, lock, decide, save. And a session that began before notes."""

import json
import time

import pytest

from memory_harness.system import git, platform
from memory_harness.work import notebook
from tests.support.commits import begun, committed, last_commit
from tests.support.sandbox import QuickAgent, progress

SESSIONS = ".agent-memory/state/sessions"


@pytest.fixture
def asked(monkeypatch):
    """Each run of git: whether a session was locked, and the arguments."""
    held, asked = set(), []
    take, lift, ask = platform.Lock.__init__, platform.Lock.lift, git._git

    def taking(lock, path, *more):
        take(lock, path, *more)
        held.update([lock] if "/sessions/" in path else [])

    monkeypatch.setattr(platform.Lock, "__init__", taking)
    monkeypatch.setattr(platform.Lock, "lift", lambda lock: (held.discard(lock), lift(lock)))
    monkeypatch.setattr(
        git, "_git", lambda words: (asked.append((bool(held), words)), ask(words))[1]
    )
    return asked


def test_no_git_runs_while_a_session_is_locked(box, asked):
    box.configure("memory.per_branch = true")
    agent = begun(box)
    agent.shell("git switch -qc tax")
    agent.write("cart.py", tokens=130_000)
    agent.step("Read", {"file_path": str(box.root / "ap.py")}, "File does not exist.")
    agent.step("Bash", {"command": "pytest"}, "1 passed in 1s")
    agent.compact("manual")
    agent.start("compact")
    agent.stop()
    agent.handoff()
    agent.write("tax.py")
    agent.fire("interrupt")
    agent.end("clear")
    begun(box).stop()
    assert len(asked) > 20 and [words for locked, words in asked if locked] == []


def test_nor_is_git_asked_under_the_lock_whether_it_ignores_a_configured_file(box, asked):
    box.sh("git mv PROGRESS.md STATUS.md")
    box.write("NOTES.md", "Prices are in cents.\n")
    box.write("docs/adr/0001-httpx.md", "# 1. Use httpx\n\n## Status\nAccepted\n")
    box.configure(
        'paths.progress = "STATUS.md"',
        'paths.decision_records = "docs/adr"',
        'bundle.include = ["NOTES.md"]',
    )
    agent = QuickAgent(box)
    agent.start()
    agent.prompt()
    agent.write("NOTES.md", "Prices are in euros.\n")
    agent.commit()
    agent.write("cart.py", "import requests\n")
    agent.write("STATUS.md", progress("Write the till."))
    box.commit()
    QuickAgent(box).write("tax.py")  # It turns up in mid-course.
    assert any("NOTES.md" in words for _, words in asked)
    assert [words for locked, words in asked if locked] == []


def test_notes_that_have_been_read_are_dropped_once_they_are_many(box, monkeypatch):
    monkeypatch.setattr(notebook, "MAX_BYTES", 1)
    agent = begun(box)
    agent.write("cart.py")
    agent.stop()
    assert not (box.root / SESSIONS / f"{agent.id}.notes.jsonl").exists()
    agent.write("tax.py")
    agent.write("vat.py")
    assert "uncommitted: cart.py, tax.py, vat.py." in agent.stop().context


def as_stored_before_notes(box, agent, session_more, work_more):
    """The keys that the release before had, with these values for whose change is whose."""
    kept = {
        ".json": lambda key: key not in ("watched", "folder", "elsewhere", "committing_since"),
        ".work.json": lambda key: key in ("version", "tree", "touched", "uncommitted", "unsealed"),
    }
    for (suffix, keeps), more in zip(kept.items(), (session_more, work_more), strict=True):
        path = box.root / SESSIONS / f"{agent.id}{suffix}"
        flat = json.loads(path.read_text())
        for part in ("conversation", "turn", "coverage", "guard_notes"):
            flat |= flat.pop(part, {})
        stored = {key: value for key, value in flat.items() if keeps(key)}
        path.write_text(json.dumps(stored | more))
    (box.root / SESSIONS / f"{agent.id}.notes.jsonl").unlink()
    (box.root / SESSIONS / "../written.log").unlink()


@pytest.mark.parametrize("no_commit", ["", "review"])
def test_a_session_that_is_under_way_at_the_upgrade_goes_on(box, no_commit):
    box.write("app.py", "mine\n")
    agent = begun(box)
    agent.run("checkpoint", "--done", "Begun")
    agent.write("seen.py")
    agent.write("app.py", "mine\ntheirs\n")
    agent.shell("touch made.py")
    agent.compact()
    began = time.time()
    agent.write("unseen.py")
    agent.shell("touch late.py")
    session = {"shell_times": [f"shell {began:.3f} {time.time():.3f}"], "no_commit": no_commit}
    paths = ["app.py", "made.py", "seen.py"]
    work = {"exact": ["app.py", "seen.py"], "mixed": ["app.py"], "turn_paths": paths}
    as_stored_before_notes(box, agent, session, work)

    reply = agent.stop()
    assert "does not cover app.py, late.py, made.py, seen.py, unseen.py." in reply.context
    assert reply.notice == "" and ("handoff" in reply.context) == (not no_commit)
    assert "may be the user's: late.py, made.py" in agent.handoff()
    assert last_commit(box) == ({"unseen.py"} if no_commit else {"seen.py", "unseen.py"})
    assert "PROGRESS.md" in committed(box)
