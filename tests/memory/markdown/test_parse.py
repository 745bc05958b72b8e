"""Cutting Markdown into units, and units into pieces."""

import pytest

from memory_harness.memory import markdown
from memory_harness.memory.markdown.pieces import Pieces


@pytest.mark.parametrize(
    ("content", "units"),
    [
        ("# A\ntext\nwrapped", [("heading", 1), ("text", 2)]),
        ("A\n===\ntext", [("heading", 2), ("text", 1)]),
        ("one\ntwo\n---", [("text", 2)]),
        ("- a\n---", [("item", 1)]),
        ("- a\n\n  - b\n- c", [("item", 3), ("item", 1)]),
        ("Why: a\nRejected: b", [("text", 1), ("text", 1)]),
        ("| a |\n| b |", [("row", 1), ("row", 1)]),
        ("```\n# a\n```", [("code", 3)]),
        ("```\n# a", [("text", 1), ("heading", 1)]),
        ("---\n# a\n---\n# b", [("text", 1), ("heading", 1)]),
        ("<!--\n# a\n-->\n- b", [("item", 1)]),
        (f"a\nb{markdown.VERBATIM}", [("text", 1), ("text", 1)]),
    ],
)
def test_each_unit_has_its_kind_and_its_lines(content, units):
    assert [(unit.kind, len(unit.lines)) for unit in markdown.parse(content)] == units


@pytest.mark.parametrize(
    ("line", "parts"),
    [
        ("- **Why:** speed", ("why", "speed")),
        ("| Status | Accepted |", ("status", "Accepted")),
        ("ls | wc", ("", "ls | wc")),
        ("see https://example.com", ("", "see https://example.com")),
    ],
)
def test_a_label_is_told_from_its_value(line, parts):
    assert markdown.label(line) == parts


@pytest.mark.parametrize(
    ("keys", "trend"), [("", 0), ("aa", 0), ("aba", 0), ("abca", 1), ("cbac", -1)]
)
def test_the_trend_is_that_of_most_steps(keys, trend):
    assert markdown.trend(keys) == trend


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        ("# A\n- a\n## B\n- b", "\n# A\n## B\n- b"),
        ("| h |\n|---|\n| a |\n| b |", "\n| h |\n|---|\n| b |"),
        ("| h |\n|---|\n\n| a |\n| b |", "\n| b |"),
    ],
)
def test_a_unit_is_shown_with_its_headings_and_its_tables_header(content, shown):
    units = markdown.parse(content)
    assert "".join(text for _, text in Pieces(units).together(units[-1:])) == shown
