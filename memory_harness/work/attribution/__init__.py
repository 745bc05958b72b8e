"""Whose each changed path is: a pure function of two trees, git's answers and the notes.

A change is the agent's only if a note names it. File times can cast doubt, and no more.
Each path goes through three passes, and a later one overrules an earlier.
"""

from __future__ import annotations

from memory_harness.calls.effects import TESTS
from memory_harness.work.attribution import by_git, by_notes, by_time
from memory_harness.work.attribution.trace import Trace, first_claim
from memory_harness.work.claims import (
    AGENT,
    BROUGHT,
    CERTAIN,
    CLEAN,
    DOUBTFUL,
    HOOK_MADE,
    MIXED,
    NO_WORK,
    OTHERS,
    is_within,
)
from memory_harness.work.facts import ABSENT, Facts, Verdicts
from memory_harness.work.note import Note


def attribute(facts: Facts, notes: list[Note]) -> Verdicts:
    verdicts = Verdicts()
    for path in _paths_in_question(facts, notes):
        trace = _follow(path, facts, notes)
        if path in facts.now:
            verdicts.claims[path] = trace.claim
        if _is_own_change(path, trace, facts):
            verdicts.found.append(path)
        if trace.by_file_tool:
            verdicts.edited.append(path)
        if trace.as_left and trace.claim in (MIXED, DOUBTFUL) and path not in facts.moved:
            verdicts.as_left[path] = trace.as_left
        if trace.litter_root:
            verdicts.litter.append(trace.litter_root)
        if trace.reformatted and trace.claim == AGENT:
            verdicts.reformatted.append(path)
        if facts.calls_under_way and _may_yet_be_explained(path, trace, facts, notes):
            verdicts.unsettled[path] = _claim_before_those_calls(path, facts, notes)
        else:
            verdicts.settled.add(path)
        if path in facts.stashed:
            verdicts.stashed[path] = by_git.claim_in_stash(path, facts, notes)
        verdicts.renamed |= by_notes.renames(path, facts, notes)
    return verdicts


def _paths_in_question(facts: Facts, notes: list[Note]) -> list[str]:
    paths = {*facts.changes, *facts.committed, *facts.stashed, *facts.newly_untracked}
    paths |= facts.moved.keys() & facts.now.keys()
    for note in notes:
        paths |= {path for path in note.changed if facts.now.get(path, ABSENT) != ABSENT}
        # git shows an edit inside a submodule as a change of its folder, or as none.
        paths |= {top for top in facts.folders if any(is_within(p, top) for p in note.edited)}
    return sorted(paths)


def _follow(path: str, facts: Facts, notes: list[Note]) -> Trace:
    """Take the path through the three passes."""
    trace = by_notes.follow(path, first_claim(path, facts), facts, notes)
    if by_time.is_needed(path, trace, facts):
        by_time.explain(path, trace, facts, notes)
    by_git.overrule(path, trace, facts, notes)
    if path in facts.rivals and path not in facts.machine_written:
        # Another session has written it too, so at best it is partly this one's.
        trace.is_ours = trace.is_ours and trace.last_note is not None
        involved = trace.last_note or first_claim(path, facts) not in (CLEAN, OTHERS)
        trace.claim = MIXED if involved else OTHERS
    if path in facts.machine_written and trace.claim in (MIXED, DOUBTFUL, HOOK_MADE):
        trace.claim = AGENT
    trace.as_left = trace.as_left or facts.as_left.get(path, "")
    is_as_left = trace.as_left == facts.digests.get(path) and path not in facts.moved
    if is_as_left and trace.claim in (MIXED, DOUBTFUL) and path not in facts.newly_untracked:
        trace.claim = AGENT  # Whoever changed it has put it back.
    return trace


def _is_own_change(path: str, trace: Trace, facts: Facts) -> bool:
    """Whether it is work of this session's, for the progress file to cover."""
    if not trace.is_ours or trace.claim in NO_WORK:
        return False
    if path in facts.now or path in facts.committed:
        return path in facts.changes or path in facts.committed or path in facts.folders
    if path in facts.stashed or path in facts.moved:
        return False
    # Throwing away an earlier turn's work leaves its checkpoint wrong.
    return trace.by_file_tool or path in facts.earlier_work


def _may_yet_be_explained(path: str, trace: Trace, facts: Facts, notes: list[Note]) -> bool:
    """Whether a call that is still running, and so has no note yet, may explain the change."""
    decided_by_git = path not in facts.now or path in facts.moved or path in facts.unstashed
    being_edited = any(path in note.edited for note in notes if note.provisional)
    if decided_by_git or being_edited or trace.claim in (*CERTAIN, HOOK_MADE, BROUGHT):
        return False
    explaining = _explaining(path, notes)
    lost_its_claim = any(path in note.changed for note in notes if note not in explaining)
    return lost_its_claim or not _follow(path, facts, explaining).is_ours


def _claim_before_those_calls(path: str, facts: Facts, notes: list[Note]) -> str:
    return by_notes.follow(path, first_claim(path, facts), facts, _explaining(path, notes)).claim


def _explaining(path: str, notes: list[Note]) -> list[Note]:
    """The notes, without those that are provisional or that only saw the path change."""
    reported = (note for note in notes if not note.provisional)
    return [note for note in reported if path not in note.changed or note.reach >= TESTS]
