"""Fitting sections into a room, and telling which parts of a bundle have changed."""

import pytest

from memory_harness.bundle import facts, fit
from memory_harness.bundle.facts import Fact
from memory_harness.bundle.fit import ESSENTIAL, EXTRA, Section
from memory_harness.bundle.resumed import Parts
from memory_harness.messages.bundle_messages import FACTS_TITLE, NOW_EMPTY, RESUMED
from memory_harness.session.session import Session
from memory_harness.system import files


def quoted(title, sizes, priority=ESSENTIAL):
    blocks = [[(number, "\n" + "x" * size)] for number, size in enumerate(sizes)]
    return Section(title, title, len(sizes)).quote(priority, blocks)


@pytest.mark.parametrize(
    ("sizes", "kept"),
    [
        pytest.param([300, 300, 300], [0, 1, 2], id="all fit"),
        pytest.param([400, 400, 400, 10], [0, 1, 3], id="a small one fills what is left"),
        pytest.param([10, 2_000, 10], [0, 2], id="a huge block is passed over"),
    ],
)
def test_blocks_are_kept_whole_and_in_order(sizes, kept):
    section = quoted("a", sizes)
    fit.share([section], 1_000, len)
    assert sorted(section.kept) == kept


@pytest.mark.parametrize(
    ("first", "priority", "kept"),
    [
        pytest.param([90] * 20, ESSENTIAL, [5, 5], id="equal shares"),
        pytest.param([90], ESSENTIAL, [1, 9], id="what a small claim leaves goes round"),
        pytest.param([90] * 20, EXTRA, [0, 10], id="a lower priority gets what is left"),
    ],
)
def test_sections_share_the_room(first, priority, kept):
    sections = [quoted("a", first, priority), quoted("b", [90] * 20)]
    fit.share(sections, 1_000, len)
    assert [len(section.kept) for section in sections] == kept


@pytest.mark.parametrize(("room", "is_cut"), [(300, True), (100, False)])
def test_a_line_of_our_own_is_cut_short_if_enough_of_it_fits(room, is_cut):
    section = Section("a").add_lines(ESSENTIAL, ["x" * 500])
    fit.share([section], room, len)
    assert section.text.endswith("x…") == is_cut and len(section.render()) <= room


def parts(files_by_title, *measured):
    sections = [
        Section(title).add_lines(ESSENTIAL, [text]) for title, text in files_by_title.items()
    ]
    sections.append(Section(FACTS_TITLE).add_lines(ESSENTIAL, [fact.line for fact in measured]))
    fit.share(sections, 10_000, len)
    return Parts(sections, list(measured))


A = "=== a ==="
CLEAN = Fact("Clean.")


@pytest.mark.parametrize(
    ("now", "changes"),
    [
        pytest.param(parts({A: "one"}, CLEAN, Fact("Sealed today.", "Sealed.")), [], id="older"),
        pytest.param(parts({A: "two"}, CLEAN, Fact("Sealed.")), [f"{A}\ntwo"], id="edited"),
        pytest.param(parts({A: "one"}, CLEAN), [f"{FACTS_TITLE}\n- Clean."], id="a fact is gone"),
        pytest.param(
            parts({}, CLEAN, Fact("Sealed.")),
            [f"{A}\n{NOW_EMPTY}", f"{FACTS_TITLE}\n- Clean.\n- Sealed."],
            id="a file is gone",
        ),
    ],
)
def test_a_resumed_session_gets_only_the_parts_that_changed(now, changes):
    given = parts({A: "one"}, CLEAN, Fact("Sealed just now.", "Sealed.")).digests
    expected = "\n\n".join([RESUMED, *changes]) if changes else ""
    assert now.changes_since(given, "the whole bundle") == expected


@pytest.mark.parametrize("seen", [0.0, 1e12])
def test_a_facts_digest_is_the_stored_one_whatever_its_age(seen):
    fact = facts.about_missing_handoff(Session("other").restore({"seen": seen}))
    assert fact.digest() == files.digest("- The previous session died without a handoff, ago.")
