"""What a journal's entries add up to."""

import pytest

from memory_harness.journal import commands
from memory_harness.journal.entry import Entry
from memory_harness.journal.story import Story


def story(script):
    """Entries as `kind:text:about`, with a bar between them."""
    return Story([Entry(*entry.strip().split(":")) for entry in script.split("|")])


@pytest.mark.parametrize(
    ("script", "states"),
    [
        ("prompt:Add tax", ["open"]),
        ("prompt:Add tax | reply:Done", ["answered"]),
        ("prompt:Add tax | reply:Soon:waiting", ["open"]),
        ("prompt:Add tax | queued:Add tests | reply:Done", ["answered", "open"]),
        ("prompt:Add tax | queued:Add tests | delivered | reply:Done", ["answered", "answered"]),
        ("prompt:Add tax | interrupted | prompt:Fix it | reply:Done", ["interrupted", "answered"]),
        ("prompt:Add tax | interrupted | prompt:go on | reply:Done", ["answered", "answered"]),
        ("prompt:Add tax | interrupted | prompt:no | reply:Done", ["interrupted", "answered"]),
    ],
)
def test_each_request_has_a_state(script, states):
    assert [words.state for words in story(script).words] == states


@pytest.mark.parametrize(
    ("script", "todos"),
    [
        ("todo:a:1 | todo:b:2 | todo-closed::1", ["b"]),
        ("todo:a:1 | todo-closed::1 | todo::1", ["a"]),
        ("todo:a:1 | todo-closed::1 | todo-renamed:b:1", []),
        ("todo:a:1 | todos:b\nc", ["b", "c"]),
    ],
)
def test_only_open_todos_are_listed(script, todos):
    assert story(script).todos == todos


@pytest.mark.parametrize(
    ("script", "failures"),
    [
        ("failed:make:error | passed:make", []),
        ("test:pytest a.py:failed | test:pytest -q:passed", []),
        ("test:pytest:failed | test:pytest a.py:passed", ["pytest"]),
        ("failed:pytest a.py:error | test:pytest:passed", ["pytest a.py"]),
    ],
)
def test_a_failure_stands_until_a_pass_covers_it(script, failures):
    assert [entry.text for entry in story(script).failures] == failures


@pytest.mark.parametrize(
    ("output", "line"),
    [
        ("", ""),
        ("one\ntwo\n\n", "two"),
        ("Error: a\nError: b\ndone", "Error: b"),
        ("FAILED a\nFAILED b\nError: c", "FAILED a"),
    ],
)
def test_the_telling_line_of_an_output(output, line):
    assert commands.telling_line(output) == line
