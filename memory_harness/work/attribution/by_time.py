"""The second pass: a change that no note speaks of is doubtful if a command ran then."""

from __future__ import annotations

from memory_harness.calls.effects import MEMORY, NAMED, TESTS
from memory_harness.work.attribution.trace import (
    Trace,
    litter_root,
    may_reformat,
)
from memory_harness.work.claims import (
    AGENT,
    CERTAIN,
    CLEAN,
    DOUBTFUL,
    HOOK_MADE,
    LITTER,
    MIXED,
    NO_WORK,
    OTHERS,
)
from memory_harness.work.facts import Facts
from memory_harness.work.note import TICK, UNENDED, Note


def is_needed(path: str, trace: Trace, facts: Facts) -> bool:
    """Whether the path has changed later than anything that the notes say of it."""
    if path not in facts.times:
        return False
    if path in facts.reopened and trace.last_note is None:
        return True
    if path in facts.watched and trace.claim != CLEAN:
        return False
    earliest, _ = facts.times[path]
    return trace.last_note is None or trace.claim == CLEAN or earliest > trace.last_note.end


def explain(path: str, trace: Trace, facts: Facts, notes: list[Note]) -> None:
    claim = trace.claim
    if path in facts.machine_written or path in facts.last_by_command:
        # A command of ours wrote it, perhaps in another session. Our record of such writes
        # says whether anything in it was typed by hand.
        trace.is_ours = any(_may_have_run_ours(path, note, facts) for note in notes)
        if path in facts.machine_written:
            trace.claim = AGENT if trace.is_ours else claim
        elif claim != DOUBTFUL:
            trace.claim = MIXED if trace.is_ours or claim in CERTAIN else OTHERS
        return
    note = _running_then(path, facts, notes)
    unclaimed = claim in (CLEAN, OTHERS, *NO_WORK)
    if note and note.end >= UNENDED and claim in CERTAIN:
        note = None  # A server in the background runs for as long as the user is at work.
    if note is None or (unclaimed and (path in facts.once_ignored or path in facts.settings)):
        trace.claim = OTHERS if unclaimed else MIXED
    elif unclaimed and (root := litter_root(path, note, facts)):
        if claim != OTHERS:
            trace.claim = LITTER
            trace.litter_root = root
    else:
        trace.is_ours = True
        if claim in (OTHERS, MIXED):
            trace.claim = MIXED
        elif note.commit_hooks and claim in (CLEAN, HOOK_MADE):
            trace.claim = HOOK_MADE
        elif claim in CERTAIN and path in facts.reopened and may_reformat(note):
            trace.reformatted = True
        else:
            trace.claim = DOUBTFUL


def _may_have_run_ours(path: str, note: Note, facts: Facts) -> bool:
    """Whether one of our commands can have written the memory file in that stretch."""
    if note.provisional:
        return note.reach >= MEMORY
    earliest, latest = facts.times[path]
    ran_then = note.start - TICK <= latest and earliest <= note.end
    if not ran_then:
        return False
    return note.reach == MEMORY or (note.reach > MEMORY and path not in facts.rivals)


def _running_then(path: str, facts: Facts, notes: list[Note]) -> Note | None:
    """The first to end of the commands that can have changed the path."""
    earliest, latest = facts.times[path]
    # Where the drive's clock is not ours, a step cannot tell that a file which it names changed.
    least = TESTS if facts.clock_agrees else NAMED
    running = (
        note
        for note in notes
        if note.reach >= least and note.start - TICK <= latest and earliest <= note.end
    )
    return min(running, key=lambda note: note.end, default=None)
