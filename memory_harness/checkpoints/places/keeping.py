"""The board in state/, brought up to date with the progress file and the sessions."""

import contextlib
import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from memory_harness import hosts
from memory_harness.checkpoints.places import moves
from memory_harness.checkpoints.places.board import (
    Board,
    Hold,
    Layout,
    Spot,
    begun,
    followed,
    inherited,
)
from memory_harness.errors import Fault
from memory_harness.memory.progress.place import Place
from memory_harness.memory.progress.summary import Progress
from memory_harness.project.project import Project
from memory_harness.session.session import Session, safe_id
from memory_harness.system import platform

NAME = "places.json"
_LEFT_OPEN_SECONDS = 6 * 3600  # A night, and not a lunch break: a new session takes its place.
_SPOTS: dict[str, Spot] = {"front": "front", "aside": "aside"}


class Edit(NamedTuple):
    """What a session's own edit of the file comes to."""

    goal: str = ""  # The one that it now holds.
    is_new: bool = False  # The file did not have that goal before.
    erased: tuple[Place, ...] = ()  # Other sessions' places.


def lock(project: Project) -> platform.Lock:
    """No other lock is taken, and no git is run, while this one is held."""
    return project.store.lock("places")


def layout_of(progress: Progress) -> Layout:
    front, *aside = (Place(*texts) for texts in progress.places)
    return Layout(front, tuple(aside))


def load(project: Project, now: Layout, own: Session | None) -> Board:
    """The board as the file now stands. `own` is on it, whether or not it was stored."""
    board, sessions = _stored(project, now, own)
    # A step is reported only when all its calls are over, which may be long after the edit.
    file = project.locations.progress()
    editors = (
        one.id for one in sessions if one.id in board.live and file.is_among(one.turn.editing)
    )
    editor = next(editors, "")
    is_edited = editor in board.holds and now != board.layout
    board = moves.edited(board, now, editor) if is_edited else followed(board, now)
    return begun(board, own.id) if own and own.id not in board.holds else board


def current(project: Project, progress: Progress, own: Session | None) -> Board:
    """For reading. A file that cannot be read has no places."""
    if progress.problem:
        return Board(Layout(), {})
    return load(project, layout_of(progress), own)


def own_place(project: Project, own: Session) -> Place:
    return current(project, Progress(project), own).place_of(own.id)


def session_began(project: Project, progress: Progress, own: Session) -> None:
    if progress.problem:
        return
    with contextlib.suppress(Fault), lock(project):  # Saving the session reports broken state.
        board = load(project, layout_of(progress), own)
        if left := _left_for(project, board, own):
            board = inherited(board, own.id, left, goes_on=False)
        save(project, begun(board, own.id))


def _left_for(project: Project, board: Board, own: Session) -> str:
    """The session that its client has left for this new one, without a word of its end."""
    if own.host not in hosts.NAMES or not hosts.load(own.host).leaves_sessions_open:
        return ""
    at_rest = board.live - board.in_a_turn - {own.id}
    beside = [one for one in _sessions(project, at_rest) if one.pid == own.pid]
    return max(beside, key=lambda one: one.seen).id if beside else ""


def inherit(project: Project, heir: Session, earlier: Session, *, goes_on: bool) -> None:
    """The file is not read, since this may run under the session's lock."""
    with contextlib.suppress(Fault), lock(project):
        board, _ = _stored(project, Layout(), heir)
        if earlier.id in board.holds:
            save(project, inherited(board, heir.id, earlier.id, goes_on=goes_on))


def file_changed(project: Project, progress: Progress, own: Session, *, by_it: bool) -> Edit:
    """Take in a change of the file, which is the session's own if it is `by_it`."""
    now = layout_of(progress)
    with contextlib.suppress(Fault), lock(project):
        board, _ = _stored(project, now, own)
        if by_it and own.id in board.holds:
            after = moves.edited(board, now, own.id)
            save(project, after)
            return _edit_between(board, after, own.id)
        # A session that is in a turn may have made the change, and has yet to say so.
        if now != board.layout and not board.in_a_turn - {own.id}:
            save(project, followed(board, now))
    return Edit()


def _edit_between(before: Board, after: Board, editor: str) -> Edit:
    own = after.place_of(editor)
    was_there = before.in_file()
    others = [place for place in after.places() if place != own and place in was_there]
    erased = tuple(place for place in others if after.layout.spot_of(place) == "unwritten")
    return Edit(own.goal, not any(map(own.shares_goal, was_there)), erased)


def save(project: Project, board: Board) -> None:
    holds = {
        session_id: hold._asdict() | {"place": hold.place._asdict(), "items": list(hold.items)}
        for session_id, hold in board.holds.items()
    }
    places = [place._asdict() for place in (board.layout.front, *board.layout.aside)]
    value = {"places": places, "holds": holds}
    if not value.items() <= project.store.read(NAME).items():
        project.store.write(NAME, value)


def _stored(project: Project, now: Layout, own: Session | None) -> tuple[Board, list[Session]]:
    stored = project.store.read(NAME)
    try:
        front, *aside = map(_place, stored["places"])
        layout = Layout(front, tuple(aside))
        holds = {safe_id(one): _hold(values) for one, values in stored["holds"].items()}
    except (AttributeError, KeyError, TypeError, ValueError):  # It is missing, or damaged.
        layout = now
        holds = {}
    others = _sessions(project, (one for one in holds if not own or one != own.id))
    sessions = [one for one in others if one.may_return() or _may_be_hidden(one, own)]
    left_open = frozenset(one.id for one in sessions if _is_left_open(one))
    if own:
        sessions.append(own)
    board = Board(
        layout,
        holds,
        live=frozenset(one.id for one in sessions),
        in_a_turn=frozenset(one.id for one in sessions if one.turn.open),
        has_worked=frozenset(one.id for one in sessions if one.coverage.stale or one.turn.edits),
        left_open=left_open,
    )
    return board, sessions


def _is_left_open(session: Session) -> bool:
    return session.may_have_been_left or time.time() - session.seen > _LEFT_OPEN_SECONDS


def _may_be_hidden(other: Session, own: Session | None) -> bool:
    """A sandbox that hides the caller's own client from it hides the other clients too."""
    return not other.ended and own is not None and own.pid > 1 and not own.may_return()


def _sessions(project: Project, ids: Iterable[str]) -> list[Session]:
    return list(filter(None, (Session.load(project.store, one) for one in ids)))


def _place(values: dict[str, Any]) -> Place:
    return Place(str(values["goal"]), str(values["next"]))


def _hold(values: dict[str, Any]) -> Hold:
    spot = _SPOTS.get(values["spot"], "unwritten")
    items = tuple(map(str, values["items"]))
    return Hold(_place(values["place"]), spot, bool(values["wrote"]), items)
