"""What is worth showing of each memory file. It is cached, so a large file is cheap."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.memory.decisions import cache as decided
from memory_harness.memory.progress.summary import MOST_CHARACTERS, Progress
from memory_harness.text import display

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from memory_harness.memory.markdown.pieces import Block
    from memory_harness.project.file import File
    from memory_harness.project.locations import Role
    from memory_harness.project.project import Project

    Cut = Callable[[str], dict[str, Any]]  # Gives the arguments of an Extract.

_MOST_LEARNED = 2_000  # The rest is for recall to find.
_MOST_OF_NEXT_STEP = 600


def _from_top(content: str) -> dict[str, Any]:
    from memory_harness.memory import markdown
    from memory_harness.memory.markdown.pieces import Pieces
    from memory_harness.memory.progress.outline import Outline, interleave, role_of

    units = markdown.unless_blank(markdown.parse(content))
    steps = []
    if any(role_of(unit.title) == "next" for unit in units if unit.title):  # An outline is costly.
        outline = Outline(content)
        units = outline.units
        steps = interleave([group.units for group in outline.live("next")])
    pieces = Pieces(units)
    return {
        "blocks": pieces.apart(units, MOST_CHARACTERS),
        "total": pieces.total,
        "next_step": pieces.apart(steps, _MOST_OF_NEXT_STEP),
    }


def _newest(content: str) -> dict[str, Any]:
    from memory_harness.memory.markdown.pieces import Pieces
    from memory_harness.memory.progress.outline import Outline

    pieces = Pieces((outline := Outline(content)).units)
    return {"blocks": pieces.apart(outline.newest_first(), _MOST_LEARNED), "total": pieces.total}


class Extract:
    def __init__(
        self,
        name: str,
        blocks: list[Block],
        total: int,
        problem: str,
        without: int = 0,
        next_step: Sequence[Block] = (),
    ) -> None:
        self.name = name
        self.blocks = blocks  # In the order in which they should be kept.
        self.total = total  # How many pieces the file has in all.
        self.problem = problem
        self.without = without  # How many entries are left out as superseded.
        self.next_step = list(next_step)


def _extracts(project: Project, cache: str, sources: list[File], cut: Cut) -> list[Extract]:
    def read(file: File) -> dict[str, Any]:
        try:
            return cut(file.read()) | {"problem": ""}
        except Fault as fault:
            return {"blocks": [], "total": 0, "problem": str(fault)}

    found = project.store.cached(cache, sources, lambda: [read(file) for file in sources])
    return [Extract(file.name, **values) for file, values in zip(sources, found, strict=True)]


def from_top(project: Project, cache: str, sources: list[File]) -> list[Extract]:
    return _extracts(project, cache, sources, _from_top)


def newest(project: Project, cache: str, sources: list[File]) -> list[Extract]:
    return _extracts(project, cache, sources, _newest)


def requirements(project: Project) -> Extract:
    return from_top(project, "requirements", [project.locations.of("requirements")])[0]


def _as_one(
    project: Project, role: Role, cut: Callable[[dict[str, str]], dict[str, Any]]
) -> Extract:
    """Of all the role's files, under the main one's name. An unreadable one costs only itself."""
    layers = project.locations.layers(role)

    def read() -> dict[str, Any]:
        texts = {}
        problem = ""
        for file in layers:
            try:
                texts[file.name] = file.read()
            except Fault as fault:
                problem = str(fault)
        return cut(texts) | {"problem": problem}

    return Extract(project.locations.main(role).name, **project.store.cached(role, layers, read))


def _joined(texts: dict[str, str]) -> str:
    """With one title."""
    first, *others = [text for text in texts.values() if text.strip()] or [""]
    return "\n".join([first, *(t.partition("\n")[2] if t.startswith("# ") else t for t in others)])


def learned(project: Project, role: Role) -> Extract:
    return _as_one(project, role, lambda texts: _newest(_joined(texts)))


def freeze_list(project: Project) -> Extract:
    return _as_one(project, "freeze", lambda texts: _from_top(_joined(texts)))


def constraints(project: Project) -> list[str]:
    """Those in the progress file, then those of the decisions in force, newest first."""

    def collect() -> list[str]:
        said = (decision.field("constraints") for decision in reversed(decided.in_force(project)))
        return [display.clip(constraint, 300) for constraint in dict.fromkeys(said) if constraint][
            :100
        ]

    known = project.store.cached("constraints", project.locations.decision_files(), collect)
    return [line.lstrip("-* ") for line in Progress(project).constraints.splitlines()] + known
