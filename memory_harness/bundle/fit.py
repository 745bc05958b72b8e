"""Fitting sections of text into a host's limit, by priority, and saying what was left out.

A section's source is cut into numbered pieces. A block is a list of pieces that make sense only
together, such as an item and the headings above it. A claim is a list of blocks, the most
important first, that asks for room at one priority.
"""

from __future__ import annotations

from collections.abc import Callable

from memory_harness.messages import bundle_messages

ESSENTIAL, USEFUL, EXTRA = range(3)
_GAP = "\n[…]\n"
_NOTE_ROOM = 520
_SHORTEST_CUT = 120

Block = list[tuple[int, str]]  # Each piece with its number.
Size = Callable[[str], int]  # A text's length, in the host's own measure.


class Section:
    """The pieces that are kept are shown in the order of their numbers."""

    def __init__(self, title: str, path: str = "", pieces: int = 0) -> None:
        self.title = title
        self.path = path
        self.pieces = pieces  # How many the source has in all.
        self.claims: list[tuple[int, list[Block]]] = []  # Each with its priority.
        self.kept: dict[int, str] = {}
        self.is_cut = False  # A piece was cut short.
        self._heading = title
        self._may_cut = False

    def add_remark(self, remark: str) -> None:
        """It stands on a line of its own under the title."""
        self._heading += f"\n{remark}"

    def quote(self, priority: int, blocks: list[Block]) -> Section:
        """Claim room for blocks of someone's file. Each is given whole, or not at all."""
        if blocks:
            self.claims.append((priority, blocks))
        return self

    def add_lines(self, priority: int, lines: list[str]) -> Section:
        """Claim room for lines of our own making, the last of which may be cut short."""
        blocks = [[(number, f"\n{line}")] for number, line in enumerate(lines, self.pieces)]
        self.pieces += len(lines)
        self._may_cut = True
        return self.quote(priority, blocks)

    def own_pieces(self) -> dict[int, str]:
        """The last piece of each block, by its number. Those before it are headings."""
        return {block[-1][0]: block[-1][1] for _, blocks in self.claims for block in blocks}

    def omit(self, numbers: set[int]) -> None:
        """The bundle has these pieces elsewhere, so they do not count as left out."""
        before = {number for _, blocks in self.claims for block in blocks for number, _ in block}
        for index, (priority, blocks) in enumerate(self.claims):
            self.claims[index] = priority, [one for one in blocks if one[-1][0] not in numbers]
        after = {number for _, blocks in self.claims for block in blocks for number, _ in block}
        self.pieces -= len(before - after)

    @property
    def is_whole(self) -> bool:
        return len(self.kept) >= self.pieces and not self.is_cut

    def take(self, blocks: list[Block], room: int, size: Size) -> int:
        """Keep as many of the blocks as fit. Returns the room that they took."""
        left = room if self.kept else room - size(self._heading) - 2
        kept_before = len(self.kept)
        for block in blocks:
            new = {number: piece for number, piece in block if number not in self.kept}
            text = "".join(new.values())
            available = left - self._gaps_added_by(new) * size(_GAP)
            if size(text) <= available:
                self.kept |= new
                left = available - size(text)
            elif self._may_cut:
                if available >= _SHORTEST_CUT:
                    text = _cut_short(text, available, size)
                    self.kept[min(new)] = text
                    self.is_cut = True
                    return room - available + size(text)
                break
            elif size(text) < room // 2:
                break  # Only a block so large that it could hardly ever fit is passed over.
        return room - left if len(self.kept) > kept_before else 0

    def _gaps_added_by(self, new: dict[int, str]) -> int:
        """A new run of pieces needs a mark beside it, and one that closes a gap frees a mark."""
        gaps = 0
        for number in new:
            if number - 1 not in new and number - 1 not in self.kept:
                gaps += 1
            if number + 1 in self.kept:
                gaps -= 1
        return gaps

    @property
    def text(self) -> str:
        shown = []
        previous = None
        for number, piece in sorted(self.kept.items()):
            if previous is not None and number - previous > 1 and not self.is_whole:
                piece = _GAP + piece.lstrip("\n" if piece[0] == "\n" else " ")
            shown.append(piece)
            previous = number
        return "".join(shown).lstrip("\n")

    def render(self) -> str:
        return "\n".join(filter(None, (self._heading, self.text)))


def _cut_short(text: str, room: int, size: Size) -> str:
    text = text[:room]
    while size(text + "…") > room:
        text = text[: len(text) * 9 // 10]
    return text + "…"


def _all_text(blocks: list[Block]) -> str:
    """A piece that several blocks share counts once."""
    pieces = {number: piece for block in blocks for number, piece in block}
    return "".join(pieces.values())


def share(sections: list[Section], room: int, size: Size) -> None:
    """Claims of one priority share the room equally, and what a small one leaves goes round."""
    for priority in (ESSENTIAL, USEFUL, EXTRA):
        claims = []
        for section in sections:
            claims += [(section, blocks) for rank, blocks in section.claims if rank == priority]
        claims.sort(key=lambda claim: size(_all_text(claim[1])))
        for position, (section, blocks) in enumerate(claims):
            equal_share = room // (len(claims) - position)
            least_useful_share = min(room, 2 * _SHORTEST_CUT)
            room -= section.take(blocks, max(equal_share, least_useful_share), size)
        for section, blocks in reversed(claims):  # A block may have been over its equal share.
            if not (section.is_whole or section.is_cut):
                room -= section.take(blocks, room, size)


def fit(sections: list[Section], limit: int, size: Size) -> str:
    share(sections, limit - _NOTE_ROOM, size)
    parts = [section.render() for section in sections if section.kept]
    if amounts := left_out(sections):
        parts.insert(max(len(parts) - 1, 1), _note(amounts, size))  # The freeze list stays last.
    return "\n\n".join(parts)


def left_out(sections: list[Section]) -> list[str]:
    return [
        bundle_messages.amount_left_out(section.path, in_part=bool(section.kept))
        for section in sections
        if section.path and not section.is_whole
    ]


def _note(amounts: list[str], size: Size) -> str:
    """It names as many as fit, and counts the rest."""
    named = len(amounts)
    while True:
        note = bundle_messages.left_out(amounts[:named], more=len(amounts) - named)
        if size(note) <= _NOTE_ROOM - 2:
            return note
        named -= 1
