"""The second pass: a change that no note speaks of is doubtful if a command ran then."""

from __future__ import annotations

from memory_harness.calls.effects import MEMORY, NAMED, TESTS
from memory_harness.work.attribution.history import (
    History,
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
from memory_harness.work.note import TICK, UNENDED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.work.findings import Facts
    from memory_harness.work.note import Note


def is_needed(path: str, history: History, facts: Facts) -> bool:
    """Whether the path has changed later than anything that the notes say of it."""
    if path not in facts.times:
        return False
    if path in facts.reopened and history.last_note is None:
        return True
    if path in facts.watched and history.claim != CLEAN:
        return False
    earliest, _ = facts.times[path]
    return history.last_note is None or history.claim == CLEAN or earliest > history.last_note.end


def explain(path: str, history: History, facts: Facts, notes: list[Note]) -> None:
    claim = history.claim
    if path in facts.machine_written or path in facts.last_by_command:
        # Whichever session's command it was, these files say by their content what they hold.
        history.is_ours = any(_may_have_run_ours(path, note, facts) for note in notes)
        if path in facts.machine_written:
            history.claim = AGENT if history.is_ours else claim
        elif claim != DOUBTFUL:
            history.claim = MIXED if history.is_ours or claim in CERTAIN else OTHERS
        return
    note = _running_then(path, facts, notes)
    unclaimed = claim in (CLEAN, OTHERS, *NO_WORK)
    if note and note.end >= UNENDED and claim in CERTAIN:
        note = None  # A server in the background runs for as long as the user is at work.
    if note is None or (unclaimed and (path in facts.once_ignored or path in facts.settings)):
        history.claim = OTHERS if unclaimed else MIXED
    elif unclaimed and (root := litter_root(path, note, facts)):
        history.claim = OTHERS if claim == OTHERS else LITTER
        history.litter_root = root if claim != OTHERS else ""
    else:
        history.is_ours = True
        if claim in (OTHERS, MIXED):
            history.claim = MIXED
        elif note.commit_hooks and claim in (CLEAN, HOOK_MADE):
            history.claim = HOOK_MADE
        elif claim in CERTAIN and path in facts.reopened and may_reformat(note):
            history.reformatted = True
        else:
            history.claim = DOUBTFUL


def _may_have_run_ours(path: str, note: Note, facts: Facts) -> bool:
    """Whether one of our commands can have written the memory file in that stretch."""
    if note.provisional:
        return note.reach >= MEMORY
    earliest, latest = facts.times[path]
    ran_then = note.start - TICK <= latest and earliest <= note.end
    return ran_then and (note.reach == MEMORY or (note.reach > MEMORY and path not in facts.rivals))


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
