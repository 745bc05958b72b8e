"""Fitting sections of text into a host's limit, by priority, and saying what was left out."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from memory_harness.memory.markdown.pieces import Block

ESSENTIAL, USEFUL, EXTRA = range(3)
_GAP = "\n[…]\n"
_NOTE_ROOM = 520
_SHORTEST_CUT = 120


class Section:
    """Pieces to show in order of their numbers. Each claim lists blocks of them, dearest first."""

    def __init__(self, title: str, path: str = "", pieces: int = 0) -> None:
        self.title = title
        self.path = path
        self.pieces = pieces  # How many the source has in all.
        self.claims: list[tuple[int, list[Block]]] = []
        self.kept: dict[int, str] = {}
        self.cut = False
        self._may_cut = False

    def quote(self, priority: int, blocks: list[Block]) -> Section:
        """Of someone's file: a block is given whole, or not at all."""
        self.claims += [(priority, blocks)] * bool(blocks)
        return self

    def claim(self, priority: int, lines: list[tuple[int, str]]) -> Section:
        """Lines of our own making, the last of which may be cut short."""
        self.pieces = max(self.pieces, len(lines))
        self._may_cut = True
        return self.quote(priority, [[(number, f"\n{line}")] for number, line in lines])

    @property
    def whole(self) -> bool:
        return len(self.kept) >= self.pieces and not self.cut

    def take(self, blocks: list[Block], room: int, size: Callable[[str], int]) -> int:
        """Keep as many of the blocks as fit. Returns the room that they took."""
        used = 0 if self.kept else size(self.title) + 2
        had = len(self.kept)
        for block in blocks:
            new = {number: piece for number, piece in block if number not in self.kept}
            # A new run of pieces needs a mark beside it, and one that closes a gap frees one.
            marks = sum(
                (n - 1 not in new and n - 1 not in self.kept) - (n + 1 in self.kept) for n in new
            )
            left = room - used - marks * size(_GAP)
            if size(text := "".join(new.values())) <= left:
                self.kept |= new
                used = room - left + size(text)
            elif self._may_cut and left >= _SHORTEST_CUT:
                text = text[:left]
                while size(text + "…") > left:
                    text = text[: len(text) * 9 // 10]
                self.kept[min(new)] = text + "…"
                self.cut = True
                return room - left + size(text + "…")
            elif self._may_cut or size(text) < room // 2:
                break  # But one that could hardly ever fit does not hold up the rest.
        return used if len(self.kept) > had else 0

    @property
    def text(self) -> str:
        shown = []
        previous = None
        for number, piece in sorted(self.kept.items()):
            if previous is not None and number - previous > 1 and not self.whole:
                piece = _GAP + piece.lstrip("\n" if piece[0] == "\n" else " ")
            shown.append(piece)
            previous = number
        return "".join(shown).lstrip("\n")

    def render(self) -> str:
        return "\n".join(filter(None, (self.title, self.text)))


def share(sections: list[Section], room: int, size: Callable[[str], int]) -> None:
    """Claims of one priority share the room equally, and what a small one leaves goes round."""
    for priority in (ESSENTIAL, USEFUL, EXTRA):
        claims = [(s, blocks) for s in sections for rank, blocks in s.claims if rank == priority]
        claims.sort(
            key=lambda claim: size("".join({n: p for b in claim[1] for n, p in b}.values()))
        )
        for position, (section, blocks) in enumerate(claims):
            fair = max(room // (len(claims) - position), min(room, 2 * _SHORTEST_CUT))
            room -= section.take(blocks, fair, size)
        for section, blocks in reversed(claims):  # A block may have been over its fair share.
            room -= 0 if section.whole or section.cut else section.take(blocks, room, size)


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
