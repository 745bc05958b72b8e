"""Whose each changed path is: a pure function of two trees, git's answers and the notes.

A change is the agent's only if a note names it. File times can cast doubt, and no more.
"""

from __future__ import annotations

from memory_harness.calls.effects import ANYTHING, MEMORY, NAMED, TESTS
from memory_harness.work import litter
from memory_harness.work.claims import (
    AGENT,
    BROUGHT,
    CERTAIN,
    CLEAN,
    DOUBTFUL,
    HELD,
    HOOK_MADE,
    LITTER,
    MIXED,
    NO_WORK,
    OTHERS,
    is_within,
)
from memory_harness.work.findings import ABSENT, Verdicts, in_stash
from memory_harness.work.note import NAMED_IT, TICK, UNENDED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.work.findings import Facts
    from memory_harness.work.note import Note


class _History:
    """One path on its way through the notes."""

    def __init__(self, claim: str) -> None:
        self.claim = claim
        self.is_ours = False  # The session may have changed it.
        self.by_file_tool = False
        self.last_note: Note | None = None  # The last that speaks of it.
        self.litter_root = ""


def attribute(facts: Facts, notes: list[Note]) -> Verdicts:
    verdicts = Verdicts()
    reported = [note for note in notes if not note.provisional]
    for path in _paths_in_question(facts, notes):
        history = _follow(path, facts, notes)
        if path in facts.now:
            verdicts.claims[path] = history.claim
        if _is_own_change(path, history, facts):
            verdicts.found.append(path)
        if history.by_file_tool:
            verdicts.edited.append(path)
        if history.litter_root:
            verdicts.litter.append(history.litter_root)
        if len(reported) < len(notes) and history.claim not in (*CERTAIN, HOOK_MADE, BROUGHT):
            _keep_open(path, facts, notes, reported, verdicts)
        if path in facts.stashed:
            verdicts.stashed[path] = _claim_in_stash(path, facts, notes)
        verdicts.renamed |= _renames(path, facts, notes)
    return verdicts


def _paths_in_question(facts: Facts, notes: list[Note]) -> list[str]:
    paths = {*facts.changes, *facts.committed, *facts.stashed, *facts.newly_untracked}
    paths |= facts.moved.keys() & facts.now.keys()
    for note in notes:
        paths |= {path for path in note.changed if facts.now.get(path, ABSENT) != ABSENT}
        # git shows an edit inside a submodule as a change of its folder, or as none.
        paths |= {top for top in facts.folders if any(is_within(p, top) for p in note.edited)}
    return sorted(paths)


def _first_claim(path: str, facts: Facts) -> str:
    """As of the earlier look, unless that change has since been put away."""
    content = facts.before.get(path)
    committed = path in facts.moved and facts.moved[path] == content
    stashed = facts.stashed.get(path, "") == content != facts.now.get(path)
    if committed or (stashed and path not in facts.unstashed):
        return CLEAN
    return _stored_claim(path, facts)


def _stored_claim(path: str, facts: Facts) -> str:
    if path in facts.claims:
        return facts.claims[path]
    if path in facts.before and path not in facts.was_machine_written:
        return OTHERS
    return CLEAN


def _follow(path: str, facts: Facts, notes: list[Note]) -> _History:
    history = _by_notes(path, _first_claim(path, facts), facts, notes)
    if _needs_explaining(path, history, facts):
        _by_time(path, history, facts, notes)
    _by_git(path, history, facts, notes)
    if path in facts.rivals and path not in facts.machine_written:
        history.is_ours = history.is_ours and history.last_note is not None
        involved = history.last_note or _first_claim(path, facts) not in (CLEAN, OTHERS)
        history.claim = MIXED if involved else OTHERS
    if path in facts.machine_written and history.claim in (MIXED, DOUBTFUL, HOOK_MADE):
        history.claim = AGENT
    return history


def _by_notes(path: str, claim: str, facts: Facts, notes: list[Note]) -> _History:
    history = _History(claim)
    for at, note in enumerate(notes):
        if source := _source_of(path, note, facts):
            history.claim = _transferred(path, source, history.claim, facts, notes[:at])
        elif _is_written(path, note, facts):
            if path in note.created and path in facts.untracked:
                history.claim = CLEAN  # Whatever was there before is gone, and git never had it.
            elif path in facts.reopened and path in note.edited and history.last_note is None:
                history.claim = _before_the_edit(path, history.claim, note, facts)
            history.claim = _written(path, history.claim, note, facts)
        elif path in note.changed:
            history.claim = _altered(path, history.claim, note, facts)
            history.is_ours |= note.reach >= (MEMORY if path in facts.rewritten else TESTS)
            history.last_note = note
            continue
        else:
            continue
        history.is_ours = True
        history.by_file_tool |= path in note.edited
        history.last_note = note
    return history


def _is_written(path: str, note: Note, facts: Facts) -> bool:
    if path in facts.folders:
        return any(is_within(edited, path) for edited in note.edited)
    if path in note.edited or path in note.untracked:
        return True
    if path in facts.newly_untracked and any(is_within(path, place) for place in note.untracked):
        return True
    if path in note.named:
        return path not in facts.settings
    return facts.changes.get(path) == ABSENT and any(is_within(path, p) for p in note.gone)


def _before_the_edit(path: str, claim: str, note: Note, facts: Facts) -> str:
    """The gate before the edit found the file changed. Only an earlier call can explain that."""
    cause = note.before_edits.get(path)
    if cause == NAMED_IT or path in facts.machine_written:
        return claim
    if cause is None:
        return MIXED
    return DOUBTFUL if claim in (CLEAN, *NO_WORK) else claim


def _written(path: str, claim: str, note: Note, facts: Facts) -> str:
    if claim in (OTHERS, MIXED):
        return MIXED
    if path not in note.edited and claim in (CLEAN, LITTER) and _litter_root(path, note, facts):
        return LITTER
    if note.cut_off or claim in (DOUBTFUL, HOOK_MADE, LITTER):
        return DOUBTFUL
    return HELD if claim == HELD and path not in facts.memory else AGENT


def _altered(path: str, claim: str, note: Note, facts: Facts) -> str:
    """A file of the agent's has changed, and no call names it."""
    if claim == CLEAN and path in facts.stashed:
        return CLEAN  # What the agent left is in the stash, and whatever is there now is new.
    stashed_whole = facts.stash_digests.get(path) == note.changed[path]
    if path in facts.rewritten or (stashed_whole and path not in facts.now):
        return claim or AGENT
    if claim in (OTHERS, MIXED) or note.end >= UNENDED:
        return MIXED  # A server in the background runs for as long as the user is at work.
    if note.reach == ANYTHING and not note.cut_off:
        return claim or AGENT  # A formatter, most often.
    merged_by_git = note.git_verbs and path in facts.moved
    return DOUBTFUL if note.reach >= TESTS or merged_by_git else MIXED


def _source_of(path: str, note: Note, facts: Facts) -> str:
    """The file that a command moved or copied to this path, if one did."""
    if facts.changes.get(path, ABSENT) == ABSENT:
        return ""
    transfers = (note.copies | note.moves).items()
    sources = [source + path[len(new) :] for new, source in transfers if is_within(path, new)]
    known = (source for source in sources if source in facts.sources or source in facts.before)
    return next(known, sources[0] if sources else "")


def _transferred(path: str, source: str, claim: str, facts: Facts, earlier: list[Note]) -> str:
    """What a file holds is whose it was under its old name."""
    of_source = _by_notes(source, _stored_claim(source, facts), facts, earlier).claim
    if {claim, of_source} & {OTHERS, MIXED}:
        return MIXED
    if path in facts.untracked and litter.root(path, left_by_tests=False):
        return LITTER
    if of_source == CLEAN and facts.sources.get(source) == facts.changes[path]:
        return AGENT
    return of_source if of_source in CERTAIN else DOUBTFUL


def _needs_explaining(path: str, history: _History, facts: Facts) -> bool:
    """Whether the path has changed later than anything that the notes say of it."""
    if path not in facts.times:
        return False
    if path in facts.watched and history.claim != CLEAN:
        return False
    earliest, _ = facts.times[path]
    return history.last_note is None or history.claim == CLEAN or earliest > history.last_note.end


def _by_time(path: str, history: _History, facts: Facts, notes: list[Note]) -> None:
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
    if note is None or (unclaimed and (path in facts.once_ignored or path in facts.settings)):
        history.claim = OTHERS if unclaimed else MIXED
    elif unclaimed and (root := _litter_root(path, note, facts)):
        history.claim = OTHERS if claim == OTHERS else LITTER
        history.litter_root = root if claim != OTHERS else ""
    else:
        history.is_ours = True
        if claim in (OTHERS, MIXED):
            history.claim = MIXED
        elif note.commit_hooks and claim in (CLEAN, HOOK_MADE):
            history.claim = HOOK_MADE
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


def _litter_root(path: str, note: Note, facts: Facts) -> str:
    if path not in facts.untracked or path in facts.memory:
        return ""
    return litter.root(path, left_by_tests=note.reach == TESTS and path not in note.named)


def _by_git(path: str, history: _History, facts: Facts, notes: list[Note]) -> None:
    """What git has put into the file, or has taken from under it, is not the agent's writing."""
    if path not in facts.now:
        return
    first = _first_claim(path, facts)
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


def _was_unstashed(path: str, history: _History, facts: Facts, notes: list[Note]) -> bool:
    """A file that was watched through the agent's pop, and did not change, had no part in it."""
    pops = [note for note in notes if note.unstashes]
    if pops and path in facts.watched and history.last_note and history.last_note.end < pops[0].end:
        return False
    return path in facts.unstashed


def _was_untracked_by(notes: list[Note], path: str) -> bool:
    places = (place for note in notes for place in (*note.untracked, *note.gone))
    return any(is_within(path, place) for place in places)


def _is_own_change(path: str, history: _History, facts: Facts) -> bool:
    """Whether it is work of this session's, for the progress file to cover."""
    if not history.is_ours or history.claim in NO_WORK:
        return False
    if path in facts.now or path in facts.committed:
        return path in facts.changes or path in facts.committed or path in facts.folders
    if path in facts.stashed or path in facts.moved:
        return False
    # Throwing away an earlier turn's work leaves its checkpoint wrong.
    return history.by_file_tool or path in facts.earlier_work


def _keep_open(
    path: str, facts: Facts, notes: list[Note], reported: list[Note], verdicts: Verdicts
) -> None:
    """The step that is under way may yet explain the change, so keep the claim from before it."""
    if path not in facts.now or path in facts.moved or path in facts.unstashed:
        return
    changed_in_step = any(path in note.changed for note in notes if note.provisional)
    # An edit that is under way would be taken twice.
    if any(path in note.edited for note in notes if note.provisional):
        return
    if changed_in_step or not _follow(path, facts, reported).is_ours:
        verdicts.unsettled[path] = _by_notes(path, _first_claim(path, facts), facts, reported).claim


def _claim_in_stash(path: str, facts: Facts, notes: list[Note]) -> str:
    claim = _stored_claim(path, facts)
    if facts.before.get(path) == facts.stashed[path]:
        return claim
    history = _by_notes(path, claim, facts, notes)
    if history.last_note is None:
        could_be_ours = claim == CLEAN and any(note.reach >= TESTS for note in notes)
        return DOUBTFUL if could_be_ours else OTHERS
    return MIXED if path in facts.rivals else history.claim


def _renames(path: str, facts: Facts, notes: list[Note]) -> dict[str, str]:
    """The old name by the new. One of the two may lie outside the project, in the same checkout."""
    found = {}
    for note in notes:
        source = _source_of(path, note, facts)
        if source and any(is_within(source, old) for old in note.moves.values()):
            found[path] = source
        for new, old in note.moves.items():
            if new.startswith("..") and facts.changes.get(path) == ABSENT and is_within(path, old):
                found[new + path[len(old) :]] = path
    return {new: old for new, old in found.items() if not old.startswith("/")}
