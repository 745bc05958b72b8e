"""What the decision files say. Each is parsed once, by the first hook to find it changed."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.memory.progress.summary import MOST_CHARACTERS
from memory_harness.system import files
from memory_harness.text import display

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, TypeVar

    from memory_harness.memory.markdown.pieces import Block
    from memory_harness.project.file import File
    from memory_harness.project.project import Project

    E = TypeVar("E", bound="Entry")


MOST_SHOWN = 150
_LONGEST = 1_500


class Entry:
    def __init__(self, path: str, stored: dict[str, Any]) -> None:
        self.path = path
        self.id = self.title = self.date = self.text = ""
        self.status = ""  # In force. Or else proposed, rejected, superseded or unclear.
        self.start = self.end = 0
        self.pinned = False
        self.fields: dict[str, list[str]] = {}
        self.rejected: list[str] = []  # The names of what was turned down, without the reasons.
        self.gist = ""  # What to quote of it, if that is not just its text.
        self.blocks: list[Block] = []  # For the bundle: by title and status, in short, and whole.
        vars(self).update(stored)

    def field(self, name: str) -> str:
        return "; ".join(value for value in self.fields.get(name, []) if value)

    def summary(self) -> str:
        """Its own words on one line, after its id."""
        words = " ".join((self.gist or self.text).split()).lstrip("#- ")
        return f"[{self.id}] {words.removeprefix(f'{self.id}: ')}"


class Contents:
    def __init__(self, name: str, stored: dict[str, Any], replaced: Iterable[str]) -> None:
        self.entries = [Entry(name, entry) for entry in stored["entries"]]
        self.prose: str = stored["prose"]  # All else, line for line.
        self.prose_blocks: list[Block] = stored["prose_blocks"]
        self.more_prose: bool = stored["more_prose"]
        self.problem: str = stored["problem"]
        retired = set(replaced)
        for entry in self.entries:
            entry.status = "superseded" if key(entry.id) in retired else entry.status


def key(decision_id: str) -> str:
    """ADR-0007, adr 7 and ADR7 are one id."""
    kind = decision_id.lower().rstrip("0123456789")
    return kind.rstrip("- ") + decision_id[len(kind) :].lstrip("0")


def _parse(file: File) -> dict[str, Any]:
    from memory_harness.memory import markdown
    from memory_harness.memory.decisions import read as decisions
    from memory_harness.memory.markdown.pieces import Pieces

    try:
        content = file.read()
        problem = ""
    except Fault as fault:
        content = ""
        problem = str(fault)
    units = markdown.parse(content)
    found = decisions.among(units, content, file.name, (), file.record)
    taken = {unit for decision in found for unit in decision.units}
    wanted = taken | {parent for unit in taken for parent in unit.parents}
    wanted |= set(markdown.with_content(units))
    pieces = Pieces(units := [unit for unit in units if unit in wanted])
    live = [decision for decision in found if decision.status != "superseded"]
    shown = {*live[-2 * MOST_SHOWN :], *(decision for decision in live if decision.pinned)}
    for decision in found:
        core = decision.core(_LONGEST)
        if core != decision.units or decision.units[0].kind == "row":
            rows = (piece for _, piece in pieces.together(core))
            decision.gist = display.clip("".join(rows), _LONGEST)
        if decision in shown:
            decision.blocks = list(map(pieces.together, (decision.core(0), core, decision.units)))
    prose = [unit for unit in units if unit not in taken]
    blocks = pieces.apart(prose, MOST_CHARACTERS)
    names = vars(Entry("", {})).keys() - {"path"}
    return {
        "entries": [{n: value for n in names if (value := vars(d)[n])} for d in found],
        "prose": decisions.prose_between(content, found),
        "prose_blocks": blocks,
        "more_prose": sum(len(block[-1][1]) for block in blocks) > MOST_CHARACTERS,
        "replaced": sorted(decisions.replaced_by(found)),
        "problem": problem,
    }


def _stored(project: Project, file: File) -> dict[str, Any]:
    return project.store.cached(f"decided-{files.digest(file.name)}", [file], lambda: _parse(file))


def replaced(project: Project) -> list[str]:
    """The ids that a later decision replaces, which may stand in another file than it does."""
    sources = project.locations.decision_files()

    def collect() -> list[str]:
        return sorted({name for file in sources for name in _stored(project, file)["replaced"]})

    return project.store.cached("superseded", sources, collect) if sources[1:] else []


def contents(project: Project, file: File, replaced: Iterable[str]) -> Contents:
    return Contents(file.name, _stored(project, file), replaced)


def in_force(project: Project) -> list[Entry]:
    """Of every file that can be read; the bundle reports the others."""
    retired = replaced(project)
    sources = project.locations.decision_files()
    found = (entry for file in sources for entry in contents(project, file, retired).entries)
    return [entry for entry in found if not entry.status]


def by_date(lists: Iterable[list[E]]) -> list[E]:
    """Oldest first. An undated entry stays beside its neighbour."""
    order = {}
    for found in lists:
        latest = ""
        for decision in found:
            latest = order[decision] = decision.date or latest
    return sorted(order, key=order.__getitem__)
