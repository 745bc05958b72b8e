"""One file, a.py, that has changed at time 15. Notes are of the stretch from 10 to 20."""

import pytest

from memory_harness.calls.effects import ANYTHING, GIT_HOOKS, MEMORY, NAMED, NOTHING, TESTS
from memory_harness.work.attribution import attribute
from memory_harness.work.claims import (
    AGENT,
    BROUGHT,
    CLEAN,
    DOUBTFUL,
    HOOK_MADE,
    KEPT_BACK,
    LITTER,
    MIXED,
    OTHERS,
)
from memory_harness.work.facts import ABSENT, Facts, in_stash
from memory_harness.work.note import NAMED_IT, UNENDED, Note

A = "a.py"
EDIT = Note(10, 20, edited=[A])
NAMES_IT = Note(10, 20, ANYTHING, named=[A])
COMMAND = Note(10, 20, ANYTHING)
OWN_STASH = {"unstashed": {A: ["own"]}, "stash_claims": {in_stash("own", A): AGENT}}


def changed_during(reach, **more):
    return Note(10, 20, reach, changed={A: "left"}, **more)


def facts_with(claim=CLEAN, path=A, content="new", **more):
    facts = Facts()
    facts.now = {path: content}
    facts.changes = {path: content}
    facts.times = {path: (15, 15)}
    if claim != CLEAN:
        facts.before = {path: "old"}
    if claim not in (CLEAN, OTHERS):
        facts.claims = {path: claim}
    if claim in (AGENT, KEPT_BACK):
        facts.watched = {path}
    vars(facts).update(more)
    return facts


@pytest.mark.parametrize(
    ("before", "notes", "after", "is_work"),
    [
        # Certain.
        (CLEAN, [EDIT], AGENT, True),
        (CLEAN, [NAMES_IT], AGENT, True),
        (AGENT, [EDIT], AGENT, True),
        (AGENT, [changed_during(ANYTHING)], AGENT, True),
        (KEPT_BACK, [EDIT], KEPT_BACK, True),
        (KEPT_BACK, [changed_during(ANYTHING)], KEPT_BACK, True),
        # Doubtful.
        (CLEAN, [COMMAND], DOUBTFUL, True),
        (CLEAN, [Note(10, 20, TESTS)], DOUBTFUL, True),
        (CLEAN, [Note(10, UNENDED, ANYTHING)], DOUBTFUL, True),
        (CLEAN, [Note(10, 20, ANYTHING, commit_hooks=True)], HOOK_MADE, True),
        (CLEAN, [Note(10, 20, edited=[A], cut_off=True)], DOUBTFUL, True),
        (DOUBTFUL, [EDIT], DOUBTFUL, True),
        (DOUBTFUL, [COMMAND], DOUBTFUL, True),
        (LITTER, [EDIT], DOUBTFUL, True),
        (BROUGHT, [EDIT], DOUBTFUL, True),
        (AGENT, [changed_during(GIT_HOOKS)], DOUBTFUL, True),
        (AGENT, [changed_during(TESTS)], DOUBTFUL, True),
        (AGENT, [changed_during(ANYTHING, cut_off=True)], DOUBTFUL, True),
        # Someone else's.
        (CLEAN, [], OTHERS, False),
        (CLEAN, [Note(10, 20, NAMED, named=["b.py"])], OTHERS, False),
        (CLEAN, [Note(10, 20, MEMORY)], OTHERS, False),
        (CLEAN, [Note(10, 14, ANYTHING), Note(16, 20, ANYTHING)], OTHERS, False),
        (CLEAN, [Note(5, 10, edited=[A])], MIXED, True),
        (OTHERS, [EDIT], MIXED, True),
        (OTHERS, [NAMES_IT], MIXED, True),
        (OTHERS, [COMMAND], MIXED, True),
        (OTHERS, [], OTHERS, False),
        (MIXED, [EDIT], MIXED, True),
        (DOUBTFUL, [], MIXED, False),
        (BROUGHT, [], OTHERS, False),
        (AGENT, [changed_during(NOTHING)], MIXED, False),
        (AGENT, [changed_during(NAMED)], MIXED, False),
        (AGENT, [changed_during(MEMORY)], MIXED, False),
        (AGENT, [changed_during(NAMED), Note(10, UNENDED, ANYTHING)], MIXED, False),
        (AGENT, [changed_during(NOTHING), changed_during(ANYTHING)], MIXED, True),
        (AGENT, [changed_during(NOTHING), EDIT], MIXED, True),
        (KEPT_BACK, [changed_during(NOTHING)], MIXED, False),
    ],
)
def test_by_what_the_notes_say(before, notes, after, is_work):
    verdicts = attribute(facts_with(before), notes)
    assert (verdicts.claims[A], A in verdicts.found) == (after, is_work)


@pytest.mark.parametrize(
    ("before", "notes", "more", "after"),
    [
        (CLEAN, [COMMAND], {"once_ignored": {A}}, OTHERS),
        (CLEAN, [NAMES_IT], {"settings": {A}}, OTHERS),
        (CLEAN, [COMMAND], {"rivals": {A}}, OTHERS),
        (CLEAN, [NAMES_IT], {"rivals": {A}}, MIXED),
        (AGENT, [changed_during(ANYTHING)], {"rivals": {A}}, MIXED),
        (AGENT, [COMMAND], {"watched": set()}, DOUBTFUL),
        (AGENT, [], {"watched": set()}, MIXED),
        (CLEAN, [Note(10, 20, NAMED)], {"clock_agrees": False}, DOUBTFUL),
        (CLEAN, [Note(10, 20, TESTS)], {"untracked": {A}}, LITTER),
        (MIXED, [], {"as_left": {A: "left"}, "digests": {A: "left"}}, AGENT),
        (AGENT, [COMMAND], {"reopened": {A}}, AGENT),
        (AGENT, [Note(10, 20, MEMORY)], {"reopened": {A}}, MIXED),
        (CLEAN, [EDIT], {"reopened": {A}}, MIXED),
        (
            CLEAN,
            [Note(10, 20, NAMED, edited=[A], before_edits={A: NAMED_IT})],
            {"reopened": {A}},
            AGENT,
        ),
        (OTHERS, [Note(10, 20, edited=[A], created=[A])], {"untracked": {A}}, AGENT),
        # What git did.
        (CLEAN, [NAMES_IT], {"brought": {A}}, BROUGHT),
        (CLEAN, [COMMAND], {"moved": {A: "bump"}}, OTHERS),
        (CLEAN, [EDIT], {"moved": {A: "older"}}, MIXED),
        (OTHERS, [EDIT], {"moved": {A: "old"}, "committed_here": {A}}, AGENT),
        (OTHERS, [EDIT], {"moved": {A: "half"}, "committed_here": {A}}, MIXED),
        (AGENT, [changed_during(NAMED, git_verbs=["pull"])], {"moved": {A: "x"}}, DOUBTFUL),
        (CLEAN, [EDIT], {"newly_untracked": {A}}, MIXED),
        (CLEAN, [Note(10, 20, NAMED, untracked=[A])], {"newly_untracked": {A}}, AGENT),
        (CLEAN, [COMMAND], {"unstashed": {A: ["draft"]}}, OTHERS),
        (AGENT, [changed_during(ANYTHING)], {"unstashed": {A: ["draft"]}}, MIXED),
        (CLEAN, [], OWN_STASH | {"unstashed_whole": {A}}, AGENT),
        (CLEAN, [Note(10, 20, NAMED, unstashes=True)], OWN_STASH, DOUBTFUL),
        (CLEAN, [], OWN_STASH, MIXED),
        (
            AGENT,
            [changed_during(ANYTHING)],
            {"stashed": {A: "x"}, "stash_digests": {A: "left"}},
            DOUBTFUL,
        ),
        (OTHERS, [NAMES_IT], {"stashed": {A: "old"}}, AGENT),
        # Memory files.
        (CLEAN, [Note(10, 20, MEMORY)], {"machine_written": {A}}, AGENT),
        (CLEAN, [Note(10, 20, MEMORY)], {"last_by_command": {A}}, MIXED),
        (OTHERS, [EDIT], {"was_machine_written": {A}}, AGENT),
        (AGENT, [changed_during(MEMORY)], {"rewritten": {A}}, AGENT),
    ],
)
def test_by_what_else_is_known(before, notes, more, after):
    assert attribute(facts_with(before, **more), notes).claims[A] == after


@pytest.mark.parametrize(
    ("place", "after"),
    [("src/a.py", AGENT), ("src", AGENT), ("sr", OTHERS), ("src2", OTHERS), ("src/a", OTHERS)],
)
def test_a_removal_names_what_is_in_its_folder_and_no_more(place, after):
    facts = facts_with(path="src/a.py", content=ABSENT)
    assert attribute(facts, [Note(10, 20, NAMED, gone=[place])]).claims["src/a.py"] == after


@pytest.mark.parametrize(
    ("source", "in_head", "after"),
    [
        (CLEAN, "new", AGENT),
        (CLEAN, "other", DOUBTFUL),
        (CLEAN, None, DOUBTFUL),
        (AGENT, "other", AGENT),
        (KEPT_BACK, None, KEPT_BACK),
        (DOUBTFUL, None, DOUBTFUL),
        (OTHERS, "other", MIXED),
    ],
)
@pytest.mark.parametrize("how", ["moves", "copies"])
def test_a_file_is_whose_it_was_under_its_old_name(source, in_head, after, how):
    earlier = facts_with(source, path="old/a.py")
    facts = facts_with(path="new/a.py", before=earlier.before, claims=earlier.claims)
    facts.sources = {"old/a.py": in_head} if in_head else {}
    verdicts = attribute(facts, [Note(10, 20, NAMED, **{how: {"new": "old"}})])
    assert verdicts.claims["new/a.py"] == after
    assert verdicts.renamed == ({"new/a.py": "old/a.py"} if how == "moves" else {})


@pytest.mark.parametrize(("digest", "kept"), [("left", AGENT), ("with the user's line", MIXED)])
def test_a_stash_is_the_agents_only_if_it_holds_what_the_agent_left(digest, kept):
    facts = facts_with(AGENT, now={}, stashed={A: "new"}, stash_digests={A: digest})
    assert attribute(facts, [changed_during(NAMED, git_verbs=["stash"])]).stashed == {A: kept}


def test_a_verdict_in_mid_step_is_kept_open_unless_it_is_certain():
    def verdicts(claim, *notes):
        return attribute(facts_with(claim, calls_under_way=True), list(notes))

    unexplained = verdicts(AGENT, changed_during(NOTHING))
    assert (unexplained.claims, unexplained.unsettled) == ({A: MIXED}, {A: AGENT})
    assert verdicts(CLEAN).unsettled == {A: CLEAN}
    assert verdicts(CLEAN, COMMAND).unsettled == verdicts(CLEAN, EDIT).unsettled == {}
