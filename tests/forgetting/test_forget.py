import errno
import os
import shutil
import sys
from unittest import mock

import pytest

from memory_harness.forgetting.wanted import Wanted
from tests.forgetting.test_every_byte import MARKER, holding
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
        ([SAID], f"Goal: {SAID[:30]}…", "Goal: #"),
        ([SAID], f"Goal: {SAID[:30]}", "Goal: #"),
        ([SAID], f"Goal: {SAID[:30]} other", f"Goal: {SAID[:30]} other"),
    ],
)
def test_a_text_is_found_however_it_was_stored(texts, content, left):
    assert Wanted(texts).taken_out_of(content) == left.replace("#", "[forgotten]")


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


@pytest.mark.parametrize("error", [Killed(), OSError(errno.ENOSPC, "No space left on device")])
@pytest.mark.parametrize("how", ["--matching", "--session", "--all"])
def test_forget_can_be_repeated_wherever_it_was_cut_short(box, spread, how, error):
    value = {"--matching": [MARKER], "--session": [spread.id], "--all": []}[how]
    states = [box.root / STATE, spread.cwd / STATE]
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
    for ending in (".json", ".journal.jsonl"):
        paths.append(box.root / STATE / f"sessions/{spread.id}{ending}")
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
