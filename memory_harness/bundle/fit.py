"""Fitting sections of text into a host's limit, by priority, and saying what was left out."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Lines = list[tuple[int, str]]

ESSENTIAL, USEFUL, EXTRA = range(3)
_GAP = "[…]"
_NOTE_ROOM = 520
_SHORTEST_CUT = 120


class Section:
    """Lines to show in order of their numbers. Each claim lists some, dearest first."""

    def __init__(self, title: str, path: str = "", lines: int = 0) -> None:
        self.title = title
        self.path = path
        self.lines = lines  # How many the source has in all.
        self.claims: list[tuple[int, Lines]] = []
        self.kept: dict[int, str] = {}
        self.cut = False

    def claim(self, priority: int, lines: Lines) -> Section:
        if lines:
            self.claims.append((priority, lines))
            self.lines = max(self.lines, len(lines))
        return self

    @property
    def whole(self) -> bool:
        return len(self.kept) >= self.lines and not self.cut

    def take(self, lines: Lines, room: int, size: Callable[[str], int]) -> int:
        """Keep as many of the lines as fit. Returns the room that they took."""
        used = 0 if self.kept else size(self.title) + 3
        had = len(self.kept)
        for number, line in lines:
            if number in self.kept:
                continue
            near = any(number + step in self.kept for step in (-2, -1, 1, 2))
            extra = 1 if near else size(_GAP) + 2
            left = room - used - extra
            if size(line) > left:
                if left >= _SHORTEST_CUT:
                    line = line[:left]
                    while size(line + "…") > left:
                        line = line[: len(line) * 9 // 10]
                    self.kept[number], self.cut = line + "…", True
                    used += size(line + "…") + extra
                break
            self.kept[number] = line
            used += size(line) + extra
        return used if len(self.kept) > had else 0

    def render(self) -> str:
        shown, previous = [self.title] if self.title else [], None
        for number in sorted(self.kept):
            if previous is not None and number - previous > 2 and not self.whole:
                shown.append(_GAP)
            shown.append(self.kept[number])
            previous = number
        return "\n".join(shown)


def share(sections: list[Section], room: int, size: Callable[[str], int]) -> None:
    """Claims of one priority share the room equally, and what a small one leaves goes round."""
    for priority in (ESSENTIAL, USEFUL, EXTRA):
        claims = [(s, lines) for s in sections for rank, lines in s.claims if rank == priority]
        claims.sort(key=lambda claim: sum(size(line) for _, line in claim[1]))
        for position, (section, lines) in enumerate(claims):
            fair = max(room // (len(claims) - position), min(room, 2 * _SHORTEST_CUT))
            room -= section.take(lines, fair, size)


def fit(sections: list[Section], limit: int, size: Callable[[str], int]) -> str:
    share(sections, limit - _NOTE_ROOM, size)
    parts = [section.render() for section in sections if section.kept]
    if short := left_out(sections):
        named = list(short)
        while size(note := _note(named, len(short) - len(named))) > _NOTE_ROOM - 2:
            named.pop()
        parts.insert(max(len(parts) - 1, 1), note)  # The freeze list stays last.
    return "\n\n".join(parts)


def left_out(sections: list[Section]) -> list[str]:
    return [
        f"{'part' if section.kept else 'all'} of {section.path}"
        for section in sections
        if section.path and not section.whole
    ]


def _note(named: list[str], more: int) -> str:
    listed = ", ".join(named + [f"{more} more in .agent-memory/"] * bool(more))
    return f"Left out for length; read when needed: {listed}."
