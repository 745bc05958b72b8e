"""What becomes of every place when one of them is rewritten or finished. Nothing here does IO."""

from typing import NamedTuple

from memory_harness.checkpoints.places.board import Board, Hold, Layout, followed
from memory_harness.memory.progress.place import NOWHERE, Place, goal_key

MOST_LEFT = 3  # Of the places that no live session holds, so many stay in the file.
_MOST_ITEMS = 200


class Move(NamedTuple):
    by: str  # A session. Empty for a person, who speaks for all that hold the old place.
    old: Place
    new: Place
    finished: bool = False
    items: tuple[str, ...] = ()  # Digests of the done items and blockers that come with it.
    to_front: bool = True  # False if neither the goal nor the next step was given.


class Result(NamedTuple):
    board: Board  # Its layout is what the file should now have.
    dropped: list[Place]  # Those that ended sessions had left, and that the file no longer has.
    finished_items: set[str]
    others_items: set[str]  # Those that came with the other places, which are still open.


def made(board: Board, move: Move) -> Result:
    movers = [move.by] if move.by else [s for s, h in board.holds.items() if h.place == move.old]
    in_file = board.in_file()
    taken_over = [place for place in board.places() if _is_taken_over(board, place, move)]
    items = list(move.items)
    holds = {}
    for session_id, hold in board.holds.items():
        if session_id in movers or (hold.place in taken_over and session_id not in board.live):
            items += hold.items
        else:
            holds[session_id] = _bystanders_hold(board, session_id, move)
            if move.finished and holds[session_id] != hold:
                items += hold.items
    lasting = () if move.finished else tuple(dict.fromkeys(items))[:_MOST_ITEMS]
    for session_id in movers:
        wrote = bool(move.by) or board.holds[session_id].wrote
        holds[session_id] = Hold(move.new, wrote=wrote and any(move.new), items=lasting)

    held = [hold.place for session_id, hold in board.holds.items() if session_id in board.live]
    left = [place for place in in_file if place not in (move.old, *taken_over, *held)]
    after = board._replace(holds=holds)
    places = after.with_held([move.new, *left])
    # They keep their order, the latest to have been in front first.
    places.sort(key=lambda place: in_file.index(place) if place in in_file else -1)
    front = _front(board, move, places)
    aside = [place for place in places if place != front]
    excess = _excess([place for place in aside if place != move.new], after)
    layout = Layout(front, tuple(place for place in aside if place not in excess))
    holds = {one: hold for one, hold in holds.items() if hold.place not in excess}
    lost_steps = [p for p in taken_over if p.next not in ("", move.old.next, move.new.next)]
    dropped = [place for place in lost_steps if place not in places] + excess
    others = [hold for hold in holds.values() if hold.place not in (move.new, NOWHERE)]
    theirs = {item for hold in others for item in hold.items}
    after = _laid_out(after._replace(holds=holds), layout)
    return Result(after, dropped, set(items) - theirs, theirs)


def _is_taken_over(board: Board, place: Place, move: Move) -> bool:
    """A place that was left goes with its goal: to whoever now works on that, or finishes it."""
    if board.live_holders(place):
        return False
    if move.finished and (place == move.old or place.shares_goal(move.old)):
        return True
    if not place.goal and move.finished and move.old.goal:
        return True  # No command could name it, so it would stay for ever.
    has_same_goal = goal_key(place.goal) == goal_key(move.new.goal)
    return place == move.new or (move.to_front and has_same_goal)


def _bystanders_hold(board: Board, session_id: str, move: Move) -> Hold:
    """A session that is not at work on its goal goes along with the one that is."""
    hold = board.holds[session_id]
    is_concerned = any(hold.place) and (hold.place == move.old or hold.place.shares_goal(move.old))
    if not is_concerned or session_id not in board.live or board.is_at_work(session_id):
        return hold
    if move.finished:
        return Hold()
    has_only_read = not board.claims(session_id)
    if goal_key(move.old.goal) != goal_key(move.new.goal):
        was_worked_on = bool(move.old.goal) and (not move.by or board.holds[move.by].wrote)
        return Hold() if has_only_read and was_worked_on else hold
    follows = session_id not in board.in_a_turn if has_only_read else hold.place == move.old
    return hold._replace(place=move.new) if follows and move.to_front else hold


def _front(board: Board, move: Move, places: list[Place]) -> Place:
    """The latest to write comes to the front, but no goal makes way for a mere step."""
    if board.front not in places:
        is_free = board.front in (NOWHERE, move.old) or move.to_front
        return move.new if is_free else NOWHERE
    comes_first = any(move.new) and (move.new.goal or not board.front.goal)
    return move.new if move.to_front and comes_first else board.front


def _excess(aside: list[Place], board: Board) -> list[Place]:
    """Steps without a goal go first, and then the oldest."""
    left = [place for place in aside if not board.live_holders(place)]
    return sorted(left, key=lambda place: not place.goal)[MOST_LEFT:]


def _laid_out(board: Board, layout: Layout) -> Board:
    holds = {one: h._replace(spot=layout.spot_of(h.place)) for one, h in board.holds.items()}
    return board._replace(layout=layout, holds=holds)


def edited(board: Board, now: Layout, editor: str) -> Board:
    """The board after a session has edited the file. What it changed in front is its own."""
    was = board.layout.front
    own = board.holds[editor]
    others = [hold.place for one, hold in board.holds.items() if one != editor and any(hold.place)]
    if now.front == was or now.front in others:
        after = followed(board, now)
        hold = after.holds[editor]
        return after._replace(holds=after.holds | {editor: hold._replace(wrote=any(hold.place))})
    new = Place(
        own.place.goal if now.front.goal == was.goal else now.front.goal,
        own.place.next if now.front.next == was.next else now.front.next,
    )
    moved = made(board, Move(editor, own.place, new, finished=not any(new))).board.holds
    # The others stand where they stood, except that the front is no longer theirs.
    holds = {
        one: hold._replace(spot="aside" if board.holds[one].spot == "aside" else "unwritten")
        for one, hold in moved.items()
    }
    holds[editor] = moved[editor]._replace(spot="front")
    return followed(board._replace(layout=board.layout._replace(front=now.front), holds=holds), now)
