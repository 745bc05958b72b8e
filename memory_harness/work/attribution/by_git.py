"""The third pass: stashes, pulls and resets overrule what the notes say."""

from __future__ import annotations

from memory_harness.calls.effects import TESTS
from memory_harness.work.attribution import by_notes
from memory_harness.work.attribution.history import (
    History,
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
from memory_harness.work.findings import ABSENT, in_stash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.work.findings import Facts
    from memory_harness.work.note import Note


def overrule(path: str, history: History, facts: Facts, notes: list[Note]) -> None:
    """What git has put into the file, or has taken from under it, is not the agent's writing."""
    if path not in facts.now:
        return
    first = first_claim(path, facts)
    verbs = {verb for note in notes for verb in note.git_verbs}
    claimed = history.claim not in (CLEAN, OTHERS) and (history.last_note or first != CLEAN)
    if _was_unstashed(path, history, facts, notes):
        owners = {facts.stash_claims.get(in_stash(s, path), OTHERS) for s in facts.unstashed[path]}
        is_sessions = owners <= {*CERTAIN, DOUBTFUL} and first not in (OTHERS, MIXED)
        if is_sessions and path in facts.unstashed_whole and len(owners) == 1:
            history.claim = owners.pop()
            history.is_ours = True
        elif is_sessions and any(note.unstashes for note in notes):
            history.claim = DOUBTFUL
            history.is_ours = True
        else:
            history.is_ours = history.by_file_tool
            has_a_part = history.is_ours or owners != {OTHERS} or first not in (CLEAN, OTHERS)
            history.claim = MIXED if has_a_part else OTHERS
    elif path in facts.brought and not history.by_file_tool:
        history.claim = BROUGHT
        history.is_ours = False
    elif path in facts.newly_untracked and not _was_untracked_by(notes, path):
        history.claim = MIXED if claimed else OTHERS
    elif path in facts.untracked and facts.moved.get(path) == ABSENT and not history.by_file_tool:
        history.claim = OTHERS  # Its removal from git has been committed, and it stays on disk.
        history.is_ours = False
    elif path in facts.moved and path not in facts.committed_here:
        # A pull or a reset has changed what the file is compared with.
        if claimed and first != OTHERS:
            history.claim = DOUBTFUL if verbs and history.claim != MIXED else MIXED
        elif history.last_note is None:
            undone = "reset" in verbs and first == CLEAN and path not in facts.folders
            history.claim = BROUGHT if undone else OTHERS
            history.is_ours = False


def _was_unstashed(path: str, history: History, facts: Facts, notes: list[Note]) -> bool:
    """A file that was watched through the agent's pop, and did not change, had no part in it."""
    pops = [note for note in notes if note.unstashes]
    if pops and path in facts.watched and history.last_note and history.last_note.end < pops[0].end:
        return False
    return path in facts.unstashed


def _was_untracked_by(notes: list[Note], path: str) -> bool:
    places = (place for note in notes for place in (*note.untracked, *note.gone))
    return any(is_within(path, place) for place in places)


def claim_in_stash(path: str, facts: Facts, notes: list[Note]) -> str:
    claim = stored_claim(path, facts)
    if facts.before.get(path) == facts.stashed[path]:
        return claim
    history = by_notes.follow(path, claim, facts, notes)
    if history.last_note is None:
        could_be_ours = claim == CLEAN and any(note.reach >= TESTS for note in notes)
        return DOUBTFUL if could_be_ours else OTHERS
    return MIXED if path in facts.rivals else history.claim
