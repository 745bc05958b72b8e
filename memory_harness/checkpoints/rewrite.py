"""What a checkpoint's options make of the progress file's text, and of the sessions' places."""

from __future__ import annotations

from typing import NamedTuple

from memory_harness.checkpoints import goal_origin
from memory_harness.checkpoints.places import keeping, moves
from memory_harness.checkpoints.places.board import Board, Layout
from memory_harness.checkpoints.places.moves import Move, Result
from memory_harness.errors import Fault
from memory_harness.memory.progress import edit, finishing, other_goals
from memory_harness.memory.progress.outline import Outline
from memory_harness.memory.progress.place import CLEARED, NOWHERE, Place
from memory_harness.messages import goal_messages
from memory_harness.project.project import Project
from memory_harness.session.session import Session
from memory_harness.state import kinds
from memory_harness.system import files
from memory_harness.text import redact

ADDED = "done.json"


class Changes(NamedTuple):
    """What a command or tool was given."""

    sections: dict[str, list[str]]  # By role, in the order of the file.
    finished: bool = False

    def of(self, role: str) -> list[str]:
        return self.sections.get(role, [])

    def says_anything(self) -> bool:
        return self.finished or any(self.sections.values())


class Rewrite(NamedTuple):
    content: str
    at_the_finish: str  # With what was done, before that is cleared. Empty if nothing is finished.
    added: list[str]  # The items that `--done` has added, for `ADDED`.
    board: Board
    move: Move
    remarks: list[str]


def of(project: Project, before: str, changes: Changes, caller: Session | None) -> Rewrite:
    board = keeping.load(project, _masked(_layout(before)), caller)
    move = _move(project, board, before, changes, caller.id if caller else "")
    result = moves.made(board, move)
    layout = _unmasked(result.board.layout, _layout(before))
    sections = changes.sections
    content = before
    at_the_finish = ""
    if changes.finished:
        at_the_finish = _updated(before, {"done": changes.of("done")})
        content = _finished(project, before, board, move, result)
        sections = sections | {"done": []}
    remarks = _remarks(board, move, result)
    blockers = changes.of("blockers")
    if caller and edit.clears_blockers(blockers) and (kept := _others_blockers(content, result)):
        sections = sections | {"blockers": [blockers[0], *kept, *blockers[1:]]}
        remarks.append(goal_messages.others_blockers_stay(kept))
    content = _updated(content, _with_front(content, sections, layout.front, move))
    content, added = _with_newest_done(project, before, content, sections.get("done", []))
    content = other_goals.with_places(content, list(layout.aside)) if content else content
    after = _as_written(result.board, _masked(_layout(content)))
    return Rewrite(content, at_the_finish, added, after, move, remarks)


def _layout(content: str) -> Layout:
    outline = Outline(content)
    return Layout(outline.place(), tuple(other_goals.read(outline)))


def _masked_place(place: Place) -> Place:
    return Place(*map(redact.redact, place))


def _masked(layout: Layout) -> Layout:
    """The board is stored, so it never has a secret."""
    return Layout(_masked_place(layout.front), tuple(map(_masked_place, layout.aside)))


def _unmasked(layout: Layout, source: Layout) -> Layout:
    """What moves within the file keeps the words that someone typed."""
    typed = {redact.redact(text): text for place in (source.front, *source.aside) for text in place}

    def as_typed(place: Place) -> Place:
        return Place(*(typed.get(text, text) for text in place))

    return Layout(as_typed(layout.front), tuple(map(as_typed, layout.aside)))


def _as_written(board: Board, now: Layout) -> Board:
    """The file may read a little differently from what was meant, as when it drops blank lines."""
    meant = board.layout
    read = dict(zip((meant.front, *meant.aside), (now.front, *now.aside), strict=False))
    holds = {
        session_id: hold._replace(place=read.get(hold.place, hold.place))
        for session_id, hold in board.holds.items()
    }
    return board._replace(layout=now, holds=holds)


def _move(project: Project, board: Board, before: str, changes: Changes, caller: str) -> Move:
    goal = "\n".join(changes.of("goal"))
    step = "\n".join(changes.of("next"))
    added = [*changes.of("done"), *changes.of("blockers")]
    items = tuple(map(_digest, added))
    old = board.place_of(caller)
    named = next((p for p in (old, *board.places()) if p.shares_goal(Place(goal))), None)
    if not changes.finished:
        if named and not caller:
            old = named
        new = Place.of(goal or old.goal, step or (named or old).next)
        return Move(caller, old, new, items=items, to_front=bool(goal or step))
    if step or not goal:
        return Move(caller, old, Place.of(goal, step), finished=True, to_front=bool(goal))
    # With no next step, the goal that is given is the one that ends.
    if named is None:
        if not old.goal:  # The job is named and finished in one call.
            return Move(caller, old, NOWHERE, finished=True, to_front=False)
        if finishing.has_finished(before, goal) or goal_origin.was_finished(project, goal):
            return Move("", NOWHERE, NOWHERE, finished=True, to_front=False)  # It is a repeat.
        raise Fault(goal_messages.no_such_goal(goal, old.goal))
    if named != old and caller and any(map(board.is_at_work, board.live_holders(named))):
        raise Fault(goal_messages.not_yours_to_finish(named.goal))
    return Move(caller if named == old else "", named, NOWHERE, finished=True, to_front=False)


def _finished(project: Project, before: str, board: Board, move: Move, result: Result) -> str:
    """While another goal is open, an item is cleared only if it is known to be this one's."""
    content = before
    still_open = [place for place in result.board.places() if place != move.new]
    if board.front == move.old and board.front not in still_open:
        content = finishing.without_goal(content)
    if still_open:
        for role in ("done", "blockers"):
            content = finishing.without_items(
                content, role, lambda item: files.digest(item) in result.finished_items
            )
        # A log's entry is not cut, but a later word on the blockers outranks it.
        listed = edit.blockers(content)
        kept = [text for text in listed if _digest(text) not in result.finished_items]
        return content if kept == listed else edit.update(content, "blockers", ["none", *kept])
    if project.locations.adopted_progress:  # Its list may be the record of the whole project.
        content = finishing.without_items(content, "done", set(_added(project)).__contains__)
    else:
        content = finishing.without_all_done(content)
    return finishing.without_blockers(finishing.without_goal(content))


def _digest(text: str) -> str:
    return files.digest(edit.as_item(text))


def _others_blockers(content: str, result: Result) -> list[str]:
    return [text for text in edit.blockers(content) if _digest(text) in result.others_items]


def _with_front(
    content: str, sections: dict[str, list[str]], front: Place, move: Move
) -> dict[str, list[str]]:
    """The sections to update, with the goal and next step that are to stand in front."""
    is_callers = _masked_place(front) == move.new
    there = Outline(content).place()
    updates = dict(sections)
    for role, wanted, present in zip(("goal", "next"), front, there, strict=True):
        given = sections.get(role, []) if is_callers and move.to_front else []
        updates[role] = given or ([] if wanted == present else [wanted or CLEARED])
    return updates


def _updated(content: str, sections: dict[str, list[str]]) -> str:
    for role, values in sections.items():
        if values:
            content = edit.update(content, role, values)
    return content


def _added(project: Project) -> list[str]:
    stored = project.store.read(ADDED).get("items")
    return [item for item in stored if isinstance(item, str)] if isinstance(stored, list) else []


def _with_newest_done(
    project: Project, before: str, content: str, done: list[str]
) -> tuple[str, list[str]]:
    """The content without the older items that `--done` added, and the list of those that stay.

    Each item was sealed when it was added, so `recall` still finds it.
    """
    earlier = _added(project)
    there = edit.items(before)
    new = [item for item in dict.fromkeys(map(edit.as_item, done)) if item not in there]
    elsewhere = [item for item in earlier if item not in there]  # On other branches.
    earlier = [item for item in earlier if item not in elsewhere]
    excess = max(len(earlier) + len(new) - edit.KEPT_DONE, 0) if new else 0
    for item in earlier[:excess]:
        content = edit.without(content, item)
    return content, (elsewhere + earlier[excess:] + new)[-kinds.DONE.most_items :]


def _remarks(board: Board, move: Move, result: Result) -> list[str]:
    remarks = [goal_messages.dropped(*place) for place in result.dropped]
    others = [place for place in result.board.places() if place != move.new and place.goal]
    was_left = not result.board.live_holders(board.front)
    if move.finished:
        if move.old.shares_goal(move.new):
            return remarks  # The command that began this goal is being repeated.
        if move.old.goal:
            is_shared = any(place.shares_goal(move.old) for place in others)
            remarks.append(goal_messages.finished(move.old.goal, is_shared=is_shared))
        elif others:
            is_held = bool(result.board.live_holders(others[0]))
            remarks.append(goal_messages.had_no_goal(others[0].goal, is_held=is_held))
    elif move.by and move.to_front and others and not move.new.goal:
        remarks.append(goal_messages.step_without_goal(others[0].goal))
    elif board.front in others and was_left and board.front in result.board.layout.aside:
        remarks.append(goal_messages.set_aside(board.front.goal))
    return remarks
