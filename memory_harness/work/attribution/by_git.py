"""The third pass: stashes, pulls and resets overrule what the notes say."""

from __future__ import annotations

from memory_harness.calls.effects import TESTS
from memory_harness.work.attribution import by_notes
from memory_harness.work.attribution.trace import (
    Trace,
    first_claim,
    stored_claim,
)
from memory_harness.work.claims import (
    BROUGHT,
    CERTAIN,
    CLEAN,
    DOUBTFUL,
    MIXED,
    OTHERS,
    is_within,
)
from memory_harness.work.facts import ABSENT, Facts, in_stash
from memory_harness.work.note import Note


def overrule(path: str, trace: Trace, facts: Facts, notes: list[Note]) -> None:
    """What git has put into the file, or has taken from under it, is not the agent's writing."""
    if path not in facts.now:
        return
    first = first_claim(path, facts)
    verbs = {verb for note in notes for verb in note.git_verbs}
    claimed = trace.claim not in (CLEAN, OTHERS) and (trace.last_note or first != CLEAN)
    if _was_unstashed(path, trace, facts, notes):
        _take_claim_from_stash(path, trace, facts, notes)
    elif path in facts.brought and not trace.by_file_tool:
        trace.claim = BROUGHT
        trace.is_ours = False
    elif path in facts.newly_untracked and not _was_untracked_by(notes, path):
        trace.claim = MIXED if claimed else OTHERS
    elif path in facts.untracked and facts.moved.get(path) == ABSENT and not trace.by_file_tool:
        trace.claim = OTHERS  # Its removal from git has been committed, and it stays on disk.
        trace.is_ours = False
    elif path in facts.moved and path not in facts.committed_here:
        # A pull or a reset has changed what the file is compared with.
        if claimed and first != OTHERS:
            trace.claim = DOUBTFUL if verbs and trace.claim != MIXED else MIXED
        elif trace.last_note is None:
            undone = "reset" in verbs and first == CLEAN and path not in facts.folders
            trace.claim = BROUGHT if undone else OTHERS
            trace.is_ours = False


def _take_claim_from_stash(path: str, trace: Trace, facts: Facts, notes: list[Note]) -> None:
    """A change keeps its claim only if it came out of the stash just as it went in."""
    first = first_claim(path, facts)
    owners = {
        facts.stash_claims.get(in_stash(stash, path), OTHERS) for stash in facts.unstashed[path]
    }
    is_this_sessions = owners <= {*CERTAIN, DOUBTFUL} and first not in (OTHERS, MIXED)
    if is_this_sessions and path in facts.unstashed_whole and len(owners) == 1:
        trace.claim = owners.pop()
        trace.is_ours = True
    elif is_this_sessions and any(note.unstashes for note in notes):
        trace.claim = DOUBTFUL
        trace.is_ours = True
    else:
        trace.is_ours = trace.by_file_tool
        has_a_part = trace.is_ours or owners != {OTHERS} or first not in (CLEAN, OTHERS)
        trace.claim = MIXED if has_a_part else OTHERS


def _was_unstashed(path: str, trace: Trace, facts: Facts, notes: list[Note]) -> bool:
    """A file that was watched through the agent's pop, and did not change, had no part in it."""
    pops = [note for note in notes if note.unstashes]
    last = trace.last_note
    unchanged_since_before_the_pop = pops and last and last.end < pops[0].end
    if path in facts.watched and unchanged_since_before_the_pop:
        return False
    return path in facts.unstashed


def _was_untracked_by(notes: list[Note], path: str) -> bool:
    places = (place for note in notes for place in (*note.untracked, *note.gone))
    return any(is_within(path, place) for place in places)


def claim_in_stash(path: str, facts: Facts, notes: list[Note]) -> str:
    """Whose the change was when it went into the stash."""
    claim = stored_claim(path, facts)
    if facts.before.get(path) == facts.stashed[path]:
        return claim
    trace = by_notes.follow(path, claim, facts, notes)
    if trace.last_note is None:
        could_be_ours = claim == CLEAN and any(note.reach >= TESTS for note in notes)
        return DOUBTFUL if could_be_ours else OTHERS
    return MIXED if path in facts.rivals else trace.claim
