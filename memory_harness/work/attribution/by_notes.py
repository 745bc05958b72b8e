"""The first pass: what the notes say of a path, one step after the other."""

from __future__ import annotations

from memory_harness.calls.effects import ANYTHING, MEMORY, TESTS
from memory_harness.work import litter
from memory_harness.work.attribution.trace import (
    Trace,
    litter_root,
    may_reformat,
    stored_claim,
)
from memory_harness.work.claims import (
    AGENT,
    CERTAIN,
    CLEAN,
    DOUBTFUL,
    HOOK_MADE,
    KEPT_BACK,
    LITTER,
    MIXED,
    NO_WORK,
    OTHERS,
    is_within,
)
from memory_harness.work.facts import ABSENT, Facts
from memory_harness.work.note import NAMED_IT, Note


def follow(path: str, claim: str, facts: Facts, notes: list[Note]) -> Trace:
    trace = Trace(claim)
    for at, note in enumerate(notes):
        if source := _source_of(path, note, facts):
            trace.claim = _claim_after_transfer(path, source, trace.claim, facts, notes[: at + 1])
            _count_as_written(path, trace, note)
        elif _is_written(path, note, facts):
            if path in note.created and path in facts.untracked:
                trace.claim = CLEAN  # Whatever was there before is gone, and git never had it.
            elif path in facts.reopened and path in note.edited and trace.last_note is None:
                trace.claim = _claim_before_the_edit(path, trace.claim, note, facts)
            trace.claim = _claim_after_writing(path, trace.claim, note, facts)
            _count_as_written(path, trace, note)
        elif path in note.changed:
            if trace.claim == AGENT:
                trace.as_left = note.changed[path]
            trace.claim = _claim_after_unnamed_change(path, trace.claim, note, facts)
            least_reach = MEMORY if path in facts.rewritten else TESTS
            trace.is_ours |= note.reach >= least_reach
            trace.reformatted |= note.reach == ANYTHING
            trace.last_note = note
    return trace


def _count_as_written(path: str, trace: Trace, note: Note) -> None:
    trace.is_ours = True
    trace.by_file_tool |= path in note.edited
    trace.last_note = note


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


def _claim_before_the_edit(path: str, claim: str, note: Note, facts: Facts) -> str:
    """The gate before the edit found the file changed. Only an earlier call can explain that."""
    cause = note.before_edits.get(path)
    if cause == NAMED_IT or path in facts.machine_written:
        return claim
    if cause is None:
        return MIXED
    return DOUBTFUL if claim in (CLEAN, *NO_WORK) else claim


def _claim_after_writing(path: str, claim: str, note: Note, facts: Facts) -> str:
    if claim in (OTHERS, MIXED):
        return MIXED
    if path not in note.edited and claim in (CLEAN, LITTER) and litter_root(path, note, facts):
        return LITTER
    if note.cut_off or claim in (DOUBTFUL, HOOK_MADE, *NO_WORK):
        return DOUBTFUL
    return KEPT_BACK if claim == KEPT_BACK and path not in facts.memory else AGENT


def _claim_after_unnamed_change(path: str, claim: str, note: Note, facts: Facts) -> str:
    """A file of the agent's has changed, and no call names it."""
    if claim == CLEAN and path in facts.stashed:
        return CLEAN  # What the agent left is in the stash, and whatever is there now is new.
    stashed_whole = facts.stash_digests.get(path) == note.changed[path]
    if path in facts.rewritten or (stashed_whole and path not in facts.now):
        return claim or AGENT
    if claim in (OTHERS, MIXED):
        return MIXED
    if may_reformat(note) and not stashed_whole:
        return claim or AGENT  # A formatter, most often.
    merged_by_git = note.git_verbs and path in facts.moved
    return DOUBTFUL if note.reach >= TESTS or merged_by_git else MIXED


def _source_of(path: str, note: Note, facts: Facts) -> str:
    """The file that a command moved or copied to this path, if one did."""
    has_changed = path in facts.changes or path in note.changed
    if not has_changed or facts.changes.get(path) == ABSENT:
        return ""
    transfers = (note.copies | note.moves).items()
    sources = [source + path[len(new) :] for new, source in transfers if is_within(path, new)]
    for source in sources:
        if source in facts.sources or source in facts.before:
            return source
    return sources[0] if sources else ""


def _claim_after_transfer(
    path: str, source: str, claim: str, facts: Facts, notes: list[Note]
) -> str:
    """A file's content is whose it was under its old name. The last of the notes moved it."""
    *earlier, note = notes
    of_source = follow(source, stored_claim(source, facts), facts, earlier).claim
    if source in note.named:
        of_source = _claim_after_writing(source, of_source, note, facts)
    if {claim, of_source} & {OTHERS, MIXED}:
        return MIXED
    if path in facts.untracked and litter.root(path, left_by_tests=False):
        return LITTER
    is_explained = facts.sources.get(source) == facts.changes.get(path) or path in note.named
    if of_source == CLEAN and source in facts.sources and is_explained:
        return AGENT
    return of_source if of_source in CERTAIN else DOUBTFUL


def renames(path: str, facts: Facts, notes: list[Note]) -> dict[str, str]:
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
