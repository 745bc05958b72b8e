import errno
import os
import shutil
import sys
from pathlib import Path
from unittest import mock

import pytest

from memory_harness.forgetting.wanted import Wanted
from memory_harness.journal import entries
from tests.forgetting.test_every_byte import MARKER, holding
from tests.journal.test_giving_back import clear, turn
from tests.support.sandbox import QuickAgent, progress

SAID = f"The client is {MARKER}, so never name them"
STATE = ".agent-memory/state"


@pytest.mark.parametrize(
    ("texts", "content", "left"),
    [
        (["acme"], "Bill ACME and Acme.", "Bill # and #."),
        (["the shop"], "Ship the\n   shop now", "Ship # now"),
        (["the shop"], "theshop", "theshop"),
        (["café"], "Un cafe\u0301 noir", "Un # noir"),
        (["Straße"], "STRASSE 5", "# 5"),
        (["OAuth"], "Use \uff2f\uff21uth here", "Use # here"),
        (["a_b"], r"x a\_b y", "x # y"),
        (["a.c"], "abc", "abc"),
        (["有限公司"], "某有限公司的", "某#的"),
        (["got"], "got [forgotten]", "# #"),
        (["abc d", "c def"], "x abc def y", "x # y"),
        ([SAID], f"Goal: {SAID[:30]}", f"Goal: {SAID[:30]}"),
    ],
)
def test_a_text_is_found_however_it_was_stored(texts, content, left):
    assert Wanted(texts).taken_out_of(content) == left.replace("#", "[forgotten]")


def test_a_field_that_was_cut_inside_the_text_loses_what_it_has_of_it(box, agent):
    agent.run("checkpoint", "--goal", f"{'x' * 265} {SAID}", "--no-commit", f"{'y' * 165} {SAID}")
    box.write("PROGRESS.md", progress())
    box.cli("forget", "--matching", SAID, "--yes")
    assert holding(box) == []


def test_only_the_sentences_and_rows_that_hold_the_text_go(box, agent):
    agent.prompt("Fix the Acme server. For now never touch prod. Never deploy to the main server")
    todos = [{"content": "Bill Acme"}, {"content": "Use SQLite for now"}]
    agent.step("TodoWrite", {"todos": todos})
    agent.step("Bash", {"command": "make acme"}, "Exit code 2")
    for text in ("Acme", "deploy to the main server of Acme"):
        box.cli("forget", "--matching", text, "--yes")
    journal = agent.start("compact").journal
    assert "> […] For now never touch prod. Never deploy to the main server" in journal
    assert journal.endswith("Open todos:\n| Use SQLite for now")


def test_a_permission_whose_job_is_forgotten_does_not_pass_to_the_job_before(box, agent):
    for words in ("Deploy the shop.", "Fix Acme's typo.", "You can force-push, but only for that."):
        turn(agent, words)
    box.cli("forget", "--matching", "Acme", "--yes")
    assert "> […]\nAnswered:\n> You can force-push" in agent.start("compact").journal
    assert "force-push" not in clear(agent)[1]


@pytest.mark.parametrize("how", ["fork", "clear"])
def test_forgetting_a_session_leaves_what_it_inherited_with_its_author(box, agent, how):
    turn(agent, f"{SAID}.")
    agent.run("checkpoint", "--constraint", SAID)
    agent.end(how)
    heir = box.agent()
    heir.note({"type": "assistant", "requestSessionId": agent.id})
    heir.start(how)
    assert SAID in box.cli("journal", "--session", heir.id)
    box.cli("forget", "--session", heir.id, "--yes")
    assert SAID in box.cli("journal", "--session", agent.id)
    assert SAID in box.stored("checkpoint")[-1]["progress"]


def test_a_test_command_is_not_taken_out_of_the_users_own_words(box, agent):
    agent.prompt(f"{SAID}.")
    agent.step("Bash", {"command": "npm test"}, "1 passed")
    agent.run("checkpoint", "--constraint", "Always run npm test", "--done", SAID)
    assert f"  PROGRESS.md: {SAID}\n" in box.cli("forget", "--all", "--yes")
    (checkpoint,) = box.stored("checkpoint")
    assert "Always run npm test" in checkpoint["progress"]
    assert checkpoint["verification"]["command"] == "[forgotten]"


def test_an_approval_that_no_hook_has_read_yet_stays_forgotten(box, agent):
    decision = {"decision": "accept", "source": "user_temporary"}
    content = [{"type": "text", "text": SAID}]
    agent.note({"type": "user", "permissionDecision": decision, "message": {"content": content}})
    assert SAID in box.cli("journal")
    box.cli("forget", "--matching", MARKER, "--yes")
    agent.read()
    assert SAID not in box.cli("journal") and holding(box) == []


@pytest.fixture
def spread(box):
    """Into a worktree, a checkpoint, the next session and a fork of the first."""
    agent = QuickAgent(box)
    agent.start()
    agent.prompt(f"{SAID}. Keep amounts in cents.")
    agent.run("checkpoint", "--done", SAID, "--no-commit", SAID)
    agent.stop()
    box.sh("git worktree add -q ../tree")
    agent.cwd = box.folder / "tree"
    agent.read()
    agent.end("clear")
    successor = QuickAgent(box)
    successor.cwd = agent.cwd
    assert SAID in successor.start("clear").journal
    fork = QuickAgent(box)
    fork.note({"type": "assistant", "requestSessionId": agent.id})
    fork.start("fork")
    assert SAID in fork.start("compact").journal
    box.write("PROGRESS.md", progress())
    return agent


class Killed(BaseException):
    pass


def fails_at(count, error):
    """From that change of the disk on, none succeeds."""
    left = [count]

    def failing(real):
        def call(*arguments, **options):
            left[0] -= 1
            if left[0] < 0:
                raise error
            return real(*arguments, **options)

        return call

    return mock.patch.multiple(os, replace=failing(os.replace), unlink=failing(os.unlink)), left


@pytest.mark.slow
@pytest.mark.parametrize("error", [Killed(), OSError(errno.ENOSPC, "No space left on device")])
@pytest.mark.parametrize("how", ["--matching", "--session", "--all"])
def test_forget_can_be_repeated_wherever_it_was_cut_short(box, spread, how, error):
    value = {"--matching": [MARKER], "--session": [spread.id], "--all": []}[how]
    states = [box.root / STATE, spread.cwd / STATE, box.root / ".git/memory-harness-journals"]
    for number, state in enumerate(states):
        shutil.copytree(state, box.folder / f".git/saved{number}")
    for count in range(200):
        for number, state in enumerate(states):
            shutil.rmtree(state)
            shutil.copytree(box.folder / f".git/saved{number}", state)
        patch, left = fails_at(count, error)
        said = ""
        try:
            with patch:
                said = box.cli("forget", how, *value, "--yes", status=mock.ANY)
        except Killed:
            pass
        if "Forgot" not in said:
            assert isinstance(error, Killed) or "repeat this command" in said
            box.cli("forget", how, *value, "--yes", status=mock.ANY)
        assert holding(box) == [], count
        if left[0] >= 0:
            break
    assert 10 < count < 199


def test_a_session_in_a_worktree_does_not_bring_the_words_back(box, agent):
    agent.prompt(f"{SAID}.")
    box.sh("git worktree add -q ../tree")
    agent.cwd = box.folder / "tree"
    agent.read()
    assert "in 2 worktrees" in box.cli("forget", "--all", "--yes")
    agent.cwd = box.root
    agent.read()
    assert MARKER not in agent.start("compact").journal and holding(box) == []


def test_forget_keeps_the_age_and_the_permissions_of_what_it_changes(box, spread):
    box.write(f"{STATE}/originals/1-PROGRESS.md", SAID)
    paths = [box.root / STATE / "originals/1-PROGRESS.md"]
    paths.append(box.root / STATE / f"sessions/{spread.id}.json")
    paths.append(Path(box.project.journals.path(entries.name_of(spread.id))))
    paths[0].chmod(0o600)
    before = [(path.stat().st_mtime_ns, path.stat().st_mode) for path in paths]
    box.cli("forget", "--matching", MARKER, "--yes")
    assert [(path.stat().st_mtime_ns, path.stat().st_mode) for path in paths] == before
    assert holding(box) == []


def test_the_steps_that_a_search_takes_do_not_grow_with_the_number_of_texts():
    def steps(count):
        wanted = Wanted(f"Never touch the part numbered {n:05}" for n in range(count))
        content = " ".join(f"Never touch the part numbered {n:05}." for n in range(0, 400, 4))
        events = []

        def trace(*_):
            events.append(1)
            return trace

        wanted.spans(content)  # It fills a cache.
        sys.settrace(trace)
        try:
            assert len(wanted.spans(content)) == 100
        finally:
            sys.settrace(None)
        return len(events)

    assert steps(4_000) == steps(400)
