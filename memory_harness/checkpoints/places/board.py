"""Who holds which place, and how that follows the file and the sessions. Nothing here does IO.

A progress file has one place in front, under Goal and Next step, and may have more set aside. The
file says what the places are. The board says whose they are, and keeps one that the file has lost.
"""

from typing import Literal, NamedTuple

from memory_harness.memory.progress.place import NOWHERE, Place, goal_key

Spot = Literal["front", "aside", "unwritten"]


class Hold(NamedTuple):
    """A session's place."""

    place: Place = NOWHERE
    spot: Spot = "unwritten"
    wrote: bool = False  # Otherwise it has only read the place, at its start.
    items: tuple[str, ...] = ()  # Digests of the done items and blockers that it added.


class Layout(NamedTuple):
    front: Place = NOWHERE
    aside: tuple[Place, ...] = ()

    def spot_of(self, place: Place) -> Spot:
        if place == self.front:
            return "front"
        return "aside" if place in self.aside else "unwritten"


class Board(NamedTuple):
    layout: Layout
    holds: dict[str, Hold]  # By session.
    live: frozenset[str] = frozenset()
    in_a_turn: frozenset[str] = frozenset()
    has_worked: frozenset[str] = frozenset()  # They have changes that no checkpoint covers.
    left_open: frozenset[str] = frozenset()  # They are live, but the user seems to have gone.

    def place_of(self, session_id: str) -> Place:
        hold = self.holds.get(session_id)
        return hold.place if hold else self.front

    @property
    def front(self) -> Place:
        """A direct edit can leave one session's step under another's goal. This is the editor's."""
        held = (hold.place for hold in self.holds.values() if hold.spot == "front")
        return next(held, self.layout.front)

    def live_holders(self, place: Place) -> list[str]:
        return [one for one, hold in self.holds.items() if one in self.live and hold.place == place]

    def claims(self, session_id: str) -> bool:
        """Whether the session is live, and has done more about its place than read it."""
        has_begun = self.holds[session_id].wrote or session_id in self.has_worked
        return session_id in self.live and has_begun

    def is_at_work(self, session_id: str) -> bool:
        return self.claims(session_id) and session_id not in self.left_open

    def places(self) -> list[Place]:
        """All that belong in the file, the one in front first."""
        return self.with_held(self.in_file())

    def in_file(self) -> list[Place]:
        """Without the old line of a session that has since edited its step in elsewhere."""
        held = [hold.place for hold in self.holds.values()]
        own = [hold.place for hold in self.holds.values() if hold.wrote]
        aside = [p for p in self.layout.aside if p in held or not any(map(p.shares_goal, own))]
        return list(filter(any, [self.front, *aside]))

    def with_held(self, places: list[Place]) -> list[Place]:
        """A session that has only read a goal, and is at rest, adds no second step to that goal."""
        at_work = self.in_a_turn | self.has_worked
        found = places + [h.place for one, h in self.holds.items() if h.wrote or one in at_work]
        for hold in self.holds.values():
            if all(goal_key(hold.place.goal) != goal_key(place.goal) for place in found):
                found.append(hold.place)
        return list(dict.fromkeys(filter(any, found)))


def followed(board: Board, now: Layout) -> Board:
    """The board after the user, or git, has changed the file."""
    holds = {}
    for session_id, hold in board.holds.items():
        found = _found_again(board, hold, now)
        is_owed_a_line = hold.wrote and hold.spot == "unwritten" and any(hold.place)
        if session_id in board.live or found.spot != "unwritten" or is_owed_a_line:
            holds[session_id] = found
    return board._replace(layout=now, holds=holds)


def _found_again(board: Board, hold: Hold, now: Layout) -> Hold:
    if hold.spot == "front" and now.front == board.layout.front:
        return hold
    spot = now.spot_of(hold.place)
    if spot != "unwritten":
        return hold._replace(spot=spot)
    held = {other.place for other in board.holds.values() if any(other.place)}
    for place in now.aside:
        is_reworded = place.shares_goal(hold.place) or (
            place.next and place.next == hold.place.next
        )
        if is_reworded and place not in held and place not in board.layout.aside:
            return hold._replace(place=place, spot="aside")
    written = {other.place for other in board.holds.values() if other.wrote and any(other.place)}
    if hold.spot == "front" and now.front not in written:
        return hold._replace(place=now.front)
    return hold._replace(spot="unwritten")


def begun(board: Board, session_id: str) -> Board:
    """A new session takes up the place in front, unless a live one is at work on it."""
    if any(board.holds.get(session_id, Hold()).place):
        return board  # It was resumed, or has inherited a place.
    in_front = [one for one, hold in board.holds.items() if hold.spot == "front"]
    if any(board.front) and any(map(board.is_at_work, in_front)):
        return board._replace(holds=board.holds | {session_id: Hold()})
    ended = [one for one in in_front if one not in board.live]
    items = tuple(item for one in ended for item in board.holds[one].items)
    holds = {one: hold for one, hold in board.holds.items() if one not in ended}
    return board._replace(holds=holds | {session_id: Hold(board.front, "front", items=items)})


def inherited(board: Board, heir: str, earlier: str, *, goes_on: bool) -> Board:
    """After `/clear` or a fork. `goes_on`: the earlier session is still there beside its heir."""
    if earlier not in board.holds or board.holds.get(heir, Hold()).wrote:
        return board
    holds = dict(board.holds)
    if goes_on:
        holds[heir] = holds[earlier]._replace(wrote=False, items=())
    else:
        holds[heir] = holds.pop(earlier)
    return board._replace(holds=holds)
