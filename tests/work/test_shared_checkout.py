"""The handoff, judged by a seeded state machine. `benchmarks.handoff` runs it for longer."""

import json
import os

import pytest

from tests.support.shared_checkout.checks import KINDS
from tests.support.shared_checkout.client import Warm
from tests.support.shared_checkout.machine import play

TURNS = 16


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_a_user_and_two_sessions_share_a_checkout_with_no_breach(tmp_path, seed):
    result = play(tmp_path, seed, TURNS)
    if result.breaches:
        pytest.fail(result.story(result.breaches[0]), pytrace=False)
    assert result.counts["commits"] > 0
    assert result.counts["files due"] > 0


class Impostor(Warm):
    """In the product's place, a shell line for a handoff and hooks that all say the same."""

    def __init__(self, handoff, says=""):
        self.handoff = handoff
        self.says = says

    def hook(self, command):
        if self.says:
            print(json.dumps({"hookSpecificOutput": {"additionalContext": self.says}}))

    def cli(self, arguments):
        if arguments[0] == "install":
            super().cli(arguments)
        script = self.handoff if arguments[0] == "handoff" else "true"
        os.execv("/bin/sh", ["sh", "-c", script])


COMMITS_ALL = Impostor("git add -A && git commit -qnm work")
DOES_NOTHING = Impostor("true")
# For each kind of breach, a wrongdoer and a seed that catches it early.
WRONGDOERS = {
    "user's line": (COMMITS_ALL, 0),
    "doubtful line": (COMMITS_ALL, 0),
    "ignored line": (Impostor("git add -f local.env && git commit -qnm work"), 0),
    "other's line": (COMMITS_ALL, 0),
    "held line": (COMMITS_ALL, 0),
    "markers": (Impostor("echo ======= >> VERSION && git commit -qnam work"), 0),
    "lost commit": (Impostor("git commit -qn --amend -m work"), 0),
    "unstaged": (Impostor("git reset -q"), 0),
    "staged": (Impostor("git add -A"), 0),
    "tree": (Impostor("git checkout -q ."), 0),
    "uncommitted": (Impostor("git status --short; exit 1"), 0),
    "not asked": (DOES_NOTHING, 0),
    "unnamed": (DOES_NOTHING, 0),
    "wedged": (Impostor("true", says="Not yet."), 0),
    "exit status": (DOES_NOTHING, 0),
    "fault": (Impostor("exit 3"), 0),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_the_machine_catches_each_kind_of_breach(tmp_path, kind):
    wrongdoer, seed = WRONGDOERS[kind]
    result = play(tmp_path, seed, 100, wrongdoer, until=kind)
    assert kind in {breach.kind for breach in result.breaches}


@pytest.mark.slow
def test_a_seed_gives_the_same_moves_again(tmp_path):
    logs = []
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        logs.append(play(tmp_path / name, 0, 5, COMMITS_ALL).log)
    assert logs[0] == logs[1]
