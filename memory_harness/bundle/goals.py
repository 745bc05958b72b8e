"""What the bundle says of the goal besides quoting it: whose it is, and whether it may be over."""

from __future__ import annotations

from collections.abc import Callable

from memory_harness.checkpoints import goal_origin
from memory_harness.checkpoints.places import keeping
from memory_harness.checkpoints.places.board import Board
from memory_harness.memory.progress.place import Place
from memory_harness.memory.progress.summary import Progress
from memory_harness.messages import goal_messages
from memory_harness.project.project import Project
from memory_harness.session.session import Session
from memory_harness.work.work import Work


def about(
    project: Project, session: Session | None, work: Work, progress: Progress, *, for_tools: bool
) -> tuple[list[str], str]:
    """A line for each place, unless there is only the session's own; and a remark on that one."""
    board = keeping.current(project, progress, session)
    own = board.place_of(session.id if session else "")

    def label_of(goal: str) -> str:
        return "" if work.git_failed else goal_origin.label(project, progress, goal, work.tree)

    label = label_of(own.goal)
    lines = _lines(board, own, session, label_of, for_tools=for_tools)
    return lines, goal_messages.may_be_over(label, for_tools=for_tools) if label else ""


def _lines(
    board: Board,
    own: Place,
    session: Session | None,
    label_of: Callable[[str], str],
    *,
    for_tools: bool,
) -> list[str]:
    others = [place for place in board.places() if place != own]
    if not others and (own == board.layout.front or not any(own)):
        return []
    lines = []
    if session and any(own):
        lines.append(goal_messages.own_place(*own))
    elif session and not session.conversation.seeks_parent:  # A fork will get its parent's.
        lines.append(goal_messages.NO_PLACE)
    for place in others:
        if board.live_holders(place):
            lines.append(goal_messages.live_place(*place))
        else:
            lines.append(goal_messages.left_place(*place, label_of(place.goal)))
    if any(place.goal and not board.live_holders(place) for place in others):
        lines.append(goal_messages.how_to_settle(for_tools=for_tools))
    return lines
