"""The part of a step's note that says what its commands may have written, and since when.

A step that only reads or edits does not load this module. It runs no git.
"""

from __future__ import annotations

import os
import time

from memory_harness.calls import effects
from memory_harness.system import files, platform
from memory_harness.work import marks, notebook
from memory_harness.work.claims import is_within
from memory_harness.work.note import MAY_HAVE, NAMED_IT, TICK, Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.reading import Reading
    from memory_harness.events import Event
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session


def with_commands(
    note: Note,
    project: Project,
    session: Session,
    event: Event,
    readings: list[Reading],
    folder: str,
) -> tuple[Note, list[str]]:
    """The note with what the commands did in `folder`, and the files that they named and wrote."""
    did = effects.together([reading.effects for reading in readings])
    start = note.start
    if not (event.subagent or session.turn.subagents):
        start = _start_after_thinking(project, session, event, start, names_files=bool(did.named))
    if not event.subagent and session.turn.gated_at > start and _edits_came_first(readings):
        start = _start_at_the_gate(project, session, note.edited)

    existing = marks.existing_files(project, folder, did.named)
    written = [path for path in existing if _changed_since(project, path, start)]
    moves = _transfers(project, folder, did.moves)
    # A file that was written and then moved is no longer there under the name that was typed.
    moved_away: set[str] = set()
    if moves:
        moved_away = {_path_of(project, folder, word) for word in did.named} & set(moves.values())
    removed = [_path_of(project, folder, word) for word in did.removed]
    fuller = Note(
        start,
        reach=did.reach,
        edited=note.edited,
        created=note.created,
        named=[*written, *moved_away],
        gone=[*removed, *moves.values()],
        untracked=[_path_of(project, folder, word) for word in did.untracked],
        moves=moves,
        copies=_transfers(project, folder, did.copies),
        before_edits=_before_edits(project, folder, readings) if note.edited else {},
        git_verbs=[verb for verb in did.git_verbs if verb in effects.MOVE_THE_TREE],
        revisions=did.revisions,
        unstashes=did.unstashes,
    )
    return fuller, written


def _start_after_thinking(
    project: Project, session: Session, event: Event, start: float, *, names_files: bool
) -> float:
    """When the step's calls began. What changed while the model was thinking is not their work."""
    watched = session.turn.watched
    now = marks.renewed(project.root, watched)
    changed = marks.changed(watched, now)
    first_call = event.calls[0].id
    if not (changed or names_files) or not first_call:
        return start
    began = event.host.asked_at(event.transcript, first_call, start) - TICK
    if not start < began < time.time():
        return start
    early = {path: left for path, left in changed.items() if 0 < marks.time_in(now[path]) < began}
    if early:
        early_marks = {path: now[path] for path in early}
        notebook.record(project, session, Note(start, start, changed=early), early_marks)
    return began


def _edits_came_first(readings: list[Reading]) -> bool:
    """Whether the step has edits, and all of them came before its first command that writes.

    Calls that write run one after the other, so no command had then begun at the last gate.
    """
    has_edits = False
    has_commands = False
    for reading in readings:
        if reading.call.kind == "edit":
            if has_commands:
                return False
            has_edits = True
        elif reading.effects.reach:
            has_commands = True
    return has_edits


def _start_at_the_gate(project: Project, session: Session, edited: list[str]) -> float:
    """The moment of the last check before an edit. What had changed by then gets its own note."""
    turn = session.turn
    # An edit of this step accounts for the change in its own file.
    early = {path: left for path, left in turn.changed_at_gate.items() if path not in edited}
    if early:
        notebook.record(project, session, Note(turn.gated_at, turn.gated_at, changed=early), {})
    return turn.gated_at


def _changed_since(project: Project, path: str, moment: float) -> bool:
    full = os.path.join(project.root, path)
    return not os.path.isdir(full) and moment - TICK <= files.changed_at(full) <= time.time()


def _before_edits(project: Project, folder: str, readings: list[Reading]) -> dict[str, str]:
    """The edited files that an earlier command of the same step named, or may have changed."""
    causes: dict[str, str] = {}
    for at, reading in enumerate(readings):
        earlier = effects.together([other.effects for other in readings[:at]])
        named = marks.existing_files(project, folder, earlier.named)
        for path in project.locations.inside(reading.call.paths):
            if path in named:
                causes.setdefault(path, NAMED_IT)
            else:
                causes.setdefault(path, MAY_HAVE if earlier.reach == effects.ANYTHING else "")
    return {path: cause for path, cause in causes.items() if cause}


def _path_of(project: Project, folder: str, word: str) -> str:
    """A command's word as a path from the project.

    It begins with `..` if it is elsewhere in the checkout, and with `/` if it is outside.
    A link is not followed, since `rm` and `mv` act on the link itself.
    """
    typed = os.path.join(folder, platform.expand(word.replace("\0", "")))
    parent, name = os.path.split(os.path.normpath(typed))
    full = os.path.join(platform.real_path(parent), name)
    if full == project.root:
        return ""
    top = project.checkout.top if project.checkout else project.root
    return os.path.relpath(full, project.root) if is_within(full, top) else full


def _transfers(project: Project, folder: str, pairs: list[tuple[str, str]]) -> dict[str, str]:
    """The source of each move or copy, by its new name.

    A folder may have gone into the target or have become the target, so it is listed under both.
    """
    sources = {}
    for source_word, target_word in pairs:
        source = _path_of(project, folder, source_word)
        target = _path_of(project, folder, target_word)
        inside = os.path.normpath(os.path.join(target, os.path.basename(source)))
        place = os.path.join(project.root, inside)
        if os.path.lexists(place):
            sources[inside] = source
        if target and (os.path.isdir(place) or not os.path.lexists(place)):
            sources[target] = source
    return {new: source for new, source in sources.items() if source}
