"""Making the notes. This runs no git, and its caller holds the session's lock."""

from __future__ import annotations

import os
import time

from memory_harness.calls import effects
from memory_harness.system import files, git, platform
from memory_harness.work import marks, notebook
from memory_harness.work.claims import is_within
from memory_harness.work.note import MAY_HAVE, NAMED_IT, TICK, UNENDED, Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.reading import Reading
    from memory_harness.events import Event
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session


class _Paths:
    """The words of a step's commands, as paths from the project."""

    def __init__(self, project: Project, folder: str) -> None:
        self._locations = project.locations
        self._root = project.root
        self._top = project.repository.top if project.repository else project.root
        self._folder = folder

    def of(self, word: str) -> str:
        """It begins with `..` if it is elsewhere in the checkout, and with `/` if it is outside.

        A link is not followed, since `rm` and `mv` act on the link itself.
        """
        typed = os.path.join(self._folder, platform.expand(word.replace("\0", "")))
        folder, name = os.path.split(os.path.normpath(typed))
        full = os.path.join(platform.real_path(folder), name)
        if full == self._root:
            return ""
        return os.path.relpath(full, self._root) if is_within(full, self._top) else full

    def files(self, words: list[str]) -> list[str]:
        """Those that exist in the project. What is written through a link is its target."""
        places = {os.path.join(self._folder, platform.expand(word)) for word in words}
        return self._locations.inside(sorted(filter(os.path.lexists, places)))

    def transfers(self, pairs: list[tuple[str, str]]) -> dict[str, str]:
        """Each source by its new name. One that was a folder may have gone to either of two."""
        found = {}
        for source, target in ((self.of(one), self.of(other)) for one, other in pairs):
            inside = os.path.normpath(os.path.join(target, os.path.basename(source)))
            place = os.path.join(self._root, inside)
            if os.path.lexists(place):
                found[inside] = source
            if target and (os.path.isdir(place) or not os.path.lexists(place)):
                found[target] = source
        return {new: source for new, source in found.items() if source}


def step(
    project: Project, session: Session, event: Event, readings: list[Reading]
) -> tuple[Note, bool]:
    """Returns the step's note, and whether to look at the tree now."""
    turn = session.turn
    locations = project.locations
    commit_ended(project, session)
    creating = turn.creating
    turn.edits_ended(locations.inside(event.to_write) if event.subagent else turn.editing)
    turn.step_reported()
    did = effects.together([reading.effects for reading in readings])
    # No hook comes before a command, so it began at some time since the agent's last event.
    start = session.busy_since()
    if event.subagent:
        start = float(turn.subagents.get(event.subagent_id, start))
        turn.subagent_stepped(event.subagent_id, time.time())
    # The event's folder is where the line ended up, which is past any `cd` of its own.
    folder = session.folder if did.changes_folder and not event.subagent else event.cwd
    paths = _Paths(project, folder or event.cwd or project.root)

    edited = locations.inside(event.written)
    if did.reach and not (event.subagent or turn.subagents):
        start = _past_the_thinking(project, session, event, start, names_files=bool(did.named))
    if did.reach and turn.gated_at > start and not event.subagent and _edits_came_first(readings):
        start = turn.gated_at
        # An edit of this step accounts for the change in its own file.
        early = {p: left for p, left in turn.changed_at_gate.items() if p not in edited}
        if early:
            _keep(project, session, Note(start, start, changed=early), {})
    named = [path for path in paths.files(did.named) if _changed(project, path, start)]
    moves = paths.transfers(did.moves)
    watched = _watch(project, session, [*edited, *named])
    changed = {
        path: left
        for path, left in marks.changed(turn.watched, watched).items()
        if path not in edited and path not in named
    }
    note = Note(
        start,
        time.time(),
        did.reach,
        edited=edited,
        created=[path for path in edited if path in creating],
        named=[*named, *({*moves.values()} & {*map(paths.of, did.named)})],
        gone=[*map(paths.of, did.removed), *moves.values()],
        untracked=[paths.of(word) for word in did.untracked],
        moves=moves,
        copies=paths.transfers(did.copies),
        changed=changed,
        before_edits=_before_edits(project, readings, paths) if did.reach and edited else {},
        git_verbs=[verb for verb in did.git_verbs if verb in effects.MOVE_THE_TREE],
        revisions=did.revisions,
        unstashes=did.unstashes,
    )
    if edited or changed or did.reach:
        _keep(project, session, note, watched)
    if did.goes_on:
        _keep(project, session, Note(start, UNENDED, effects.ANYTHING), {})
    _note_other_checkouts(project, session, event.written)
    # What the agent reads, it may be about to change with a command, before which no hook comes.
    by_tools = (path for call in event.calls if call.kind == "read" for path in call.paths)
    read = [*locations.inside(by_tools), *paths.files(did.read)]
    may_settle = turn.unsettled and bool(did.reach or edited)
    return note, may_settle or _cannot_wait(note) or marks.is_news(project, turn, read)


def _past_the_thinking(
    project: Project, session: Session, event: Event, start: float, *, names_files: bool
) -> float:
    """When the step's calls began. What changed while the model was thinking is not their work."""
    watched = session.turn.watched
    now = marks.renewed(project.root, watched)
    changed = marks.changed(watched, now)
    if not ((changed or names_files) and event.calls[0].id):
        return start
    began = event.host.asked_at(event.transcript, event.calls[0].id, start) - TICK
    if not start < began < time.time():
        return start
    early = {path: left for path, left in changed.items() if 0 < marks.time_in(now[path]) < began}
    if early:
        _keep(project, session, Note(start, start, changed=early), {p: now[p] for p in early})
    return began


def _edits_came_first(readings: list[Reading]) -> bool:
    """Calls that write run one after the other, so no command had then begun at the last gate."""
    are_edits = [
        r.call.kind == "edit" for r in readings if r.call.kind == "edit" or r.effects.reach
    ]
    return any(are_edits) and are_edits == sorted(are_edits, reverse=True)


def _cannot_wait(note: Note) -> bool:
    """Whether later steps would blur what this one did."""
    unexplained = note.changed and note.reach < effects.ANYTHING
    new_rules = any(path.endswith(".gitignore") for path in (*note.edited, *note.named))
    return bool(unexplained or new_rules or note.git_verbs or note.moves or note.copies)


def _before_edits(project: Project, readings: list[Reading], paths: _Paths) -> dict[str, str]:
    found: dict[str, str] = {}
    for at, reading in enumerate(readings):
        earlier = effects.together([other.effects for other in readings[:at]])
        named = paths.files(earlier.named)
        for path in project.locations.inside(reading.call.paths):
            if path in named:
                found.setdefault(path, NAMED_IT)
            else:
                found.setdefault(path, MAY_HAVE if earlier.reach == effects.ANYTHING else "")
    return {path: how for path, how in found.items() if how}


def own_command(project: Project, session: Session, line_began: float) -> None:
    """One of ours is running. What else its line has done is not known until the step is over."""
    commit_ended(project, session)  # An earlier command of this step may have been killed.
    now = time.time()
    # A shell that outlives its lines does not tell when this one began.
    start = line_began if line_began >= session.busy_since() else now
    # Our command has just written the memory, so the times of those files say nothing.
    code = project.locations.work_among(session.turn.watched)
    watched = _watch_since(project, session, code, start)
    changed = marks.changed(session.turn.watched, watched)
    reach = effects.ANYTHING if start < now else effects.MEMORY
    _keep(project, session, Note(start, now, reach, changed=changed, provisional=True), watched)
    session.turn.step_under_way()


def commit_ended(project: Project, session: Session) -> None:
    """If a commit of ours has run, and even if it was killed, git's hooks may have written."""
    start = session.turn.committing_since
    if not start:
        return
    watched = _watch_since(project, session, list(session.turn.watched), start)
    changed = marks.changed(session.turn.watched, watched)
    note = Note(start, time.time(), effects.ANYTHING, changed=changed, commit_hooks=True)
    _keep(project, session, note, watched)
    session.turn.commit_ended()


def cut_off(project: Project, session: Session, *, had_command: bool, just_now: bool) -> None:
    """The calls of a step that was never reported. Unless `just_now`, the user has had time."""
    turn = session.turn
    if just_now:
        commit_ended(project, session)
    watched = marks.renewed(project.root, turn.watched)
    changed = marks.changed(turn.watched, watched)
    start = session.busy_since()
    now = time.time()
    if changed and not just_now:
        _keep(project, session, Note(start, now, changed=changed), watched)
        changed = {}
    if had_command or turn.editing:
        reach = effects.ANYTHING if had_command else effects.NOTHING
        note = Note(start, now, reach, edited=turn.editing, changed=changed, cut_off=True)
        watched = {path: mark for path, mark in watched.items() if path not in turn.editing}
        _keep(project, session, note, watched)
    turn.edits_ended(turn.editing)
    turn.commit_ended()
    turn.step_reported()


def _keep(project: Project, session: Session, note: Note, watched: dict[str, str]) -> None:
    notebook.append(project.store, session.id, note)
    session.turn.noted(note.edited, watched, ran_shell=bool(note.reach))


def _changed(project: Project, path: str, since: float) -> bool:
    full = os.path.join(project.root, path)
    return not os.path.isdir(full) and since - TICK <= files.changed_at(full) <= time.time()


def _watch(project: Project, session: Session, written: list[str]) -> dict[str, str]:
    """The marks as they are now. A file that a subagent is about to write is left to its step."""
    turn = session.turn
    paths = [path for path in turn.watched if path not in turn.editing]
    new = [path for path in written if path not in turn.watched]
    paths += new[: max(marks.MOST_WATCHED - len(turn.watched), 0)]
    return marks.renewed(project.root, {path: turn.watched.get(path, "") for path in paths})


def _watch_since(
    project: Project, session: Session, paths: list[str], moment: float
) -> dict[str, str]:
    watched = session.turn.watched
    now = marks.renewed(project.root, {path: watched[path] for path in paths})
    return {path: mark for path, mark in now.items() if marks.time_in(mark) >= moment}


def _note_other_checkouts(project: Project, session: Session, written: list[str]) -> None:
    """No look at this tree shows an edit in another worktree, even one that lies inside it."""
    repository = project.repository
    if not (written and repository and repository.has_other_worktrees()):
        return
    real = (platform.real_path(os.path.join(project.root, path)) for path in written)
    session.turn.edited_elsewhere(
        [path for path in real if git.checkout_top(path) not in (None, repository.top)]
    )
