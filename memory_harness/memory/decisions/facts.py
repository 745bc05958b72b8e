"""What is known of a decision without its file at hand, as the cache keeps it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeVar

from memory_harness.memory.blocks import Block

MOST_SHOWN = 150  # The boot bundle is offered no more decisions than this.


class DecisionFacts(NamedTuple):
    """The cache leaves out what is empty, so each field but the path has a default."""

    path: str
    id: str = ""
    title: str = ""
    date: str = ""
    text: str = ""
    status: str = ""  # Empty while it is in force, else proposed, rejected, superseded or unclear.
    start: int = 0
    end: int = 0
    pinned: bool = False
    fields: Mapping[str, Sequence[str]] = {}
    rejected: Sequence[str] = ()  # The names of what was turned down, without the reasons.
    gist: str = ""  # What to quote of it, if that is not just its text.
    blocks: Sequence[Block] = ()  # For the boot bundle: by title and status, in short, and whole.

    def field(self, name: str) -> str:
        return field_text(self.fields, name)

    def summary(self) -> str:
        return on_one_line(self.id, self.gist or self.text)


def field_text(fields: Mapping[str, Sequence[str]], name: str) -> str:
    return "; ".join(value for value in fields.get(name, ()) if value)


def on_one_line(decision_id: str, text: str) -> str:
    """A decision's own words, after its id."""
    words = " ".join(text.split()).lstrip("#- ")
    return f"[{decision_id}] {words.removeprefix(f'{decision_id}: ')}"


def id_key(decision_id: str) -> str:
    """What ids are compared by: ADR-0007, adr 7 and ADR7 are one id."""
    kind = decision_id.lower().rstrip("0123456789")
    return kind.rstrip("- ") + decision_id[len(kind) :].lstrip("0")


class _HasDate(Protocol):
    @property
    def date(self) -> str: ...


Dated = TypeVar("Dated", bound=_HasDate)


def by_date(lists: Iterable[list[Dated]]) -> list[Dated]:
    """Oldest first. An undated decision stays after the one before it in its list."""
    dated = []
    for decisions in lists:
        date = ""
        for decision in decisions:
            date = decision.date or date
            dated.append((date, decision))
    dated.sort(key=lambda pair: pair[0])
    return [decision for _, decision in dated]
