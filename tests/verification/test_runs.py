import time

import pytest

from memory_harness.bundle import facts
from memory_harness.verification import approval, runner
from memory_harness.verification.runs import CheckRun
from memory_harness.work.tree import Tree


@pytest.mark.parametrize(
    ("words", "command"),
    [
        (["pytest"], ["pytest"]),
        (["pytest", "-k", "a b"], ["pytest", "-k", "a b"]),
        (["make && pytest"], "make && pytest"),
        (["A=1 2", "B=", "pytest", "C=$x"], "A='1 2' B='' pytest 'C=$x'"),
    ],
)
def test_words_are_a_program_unless_they_need_a_shell(words, command):
    assert runner.command_from(words) == command


@pytest.mark.parametrize(
    ("stored", "changed", "start", "end"),
    [
        ({"exit_code": 0, "log": "a.log"}, False, "passed ", "; code is unchanged since."),
        ({"exit_code": 2}, True, "failed (exit 2) ", "; code has changed since."),
        ({"exit_code": 2, "log": "a.log"}, None, "failed (exit 2), log in a.log, ", " ago."),
        ({"exit_code": 124, "timed_out": True}, None, "timed out ", " ago."),
    ],
)
def test_how_a_run_is_described(monkeypatch, stored, changed, start, end):
    monkeypatch.setattr(CheckRun, "code_changed", lambda *_: changed)
    run = CheckRun().restore(stored | {"command": "pytest", "epoch": time.time() - 7_200})
    words = facts.about_verification(None, run, Tree()).text
    assert words.startswith(f"Last verification: `pytest` {start}") and words.endswith(end)


def test_an_approval_is_stored_in_the_bytes_that_earlier_ones_have():
    digest = "b5bea41b6c623f7c09f1bf24dcae58ebab3c0cdd90ad966bc43a45b44867e12b"
    expected = f'{{"version":1,"project":"/caf\\u00e9","sha256":"{digest}"}}'
    assert approval._record("/café", "true") == expected.encode()
