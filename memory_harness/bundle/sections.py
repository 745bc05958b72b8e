"""The memory files as sections of the bundle, each with its claim to room."""

from __future__ import annotations

from memory_harness.bundle.fit import ESSENTIAL, EXTRA, USEFUL, Section
from memory_harness.memory import extracts
from memory_harness.memory.decisions import extract as decision_extract
from memory_harness.memory.tasks.view import TaskView
from memory_harness.messages import bundle_messages
from memory_harness.project.file import Inheriting
from memory_harness.project.locations import user_preferences
from memory_harness.text import display

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.memory.extracts import Extract
    from memory_harness.memory.markdown.pieces import Block
    from memory_harness.memory.progress.summary import Progress
    from memory_harness.project.project import Project


MOST_FILES = 100


def title(name: str) -> str:
    return f"=== {display.path_name(name)} ==="


def _short(blocks: list[Block], longest: int) -> list[Block]:
    return [block for block in blocks if len(block[-1][1]) <= longest]


class Reader:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.problems: list[str] = []

    def _section(self, extract: Extract, priority: int = USEFUL, heading: str = "") -> Section:
        if extract.problem:
            self.problems.append(extract.problem)
        name = display.path_name(extract.name)
        section = Section(heading or title(extract.name), name, extract.total)
        return section.quote(priority, extract.blocks)

    def standing(self) -> list[Section]:
        chosen = self.project.locations.standing()
        unread = [Section("", display.path_name(file.name), 1) for file in chosen[MOST_FILES:]]
        found = extracts.from_top(self.project, "standing", chosen[:MOST_FILES])
        # A memory bank keeps its next step in any of its files, and mostly at the end.
        sections = [self._section(one).quote(ESSENTIAL, one.next_step) for one in found]
        return [*sections, *unread]

    def requirements(self) -> Section:
        extract = extracts.requirements(self.project)
        return self._section(extract).quote(ESSENTIAL, _short(extract.blocks[:12], 300))

    def progress(self, progress: Progress, label: str) -> Section:
        if progress.problem:
            self.problems.append(progress.problem)
        file = progress.file
        copied = bundle_messages.inherited(file.source.name) if isinstance(file, Inheriting) else ""
        heading = "\n".join(filter(None, (title(progress.name), copied, label)))
        section = Section(heading, display.path_name(progress.name), progress.pieces)
        for blocks in progress.essentials:
            section.quote(ESSENTIAL, blocks)
        # The very newest is essential too: in a bare log it is the only next step there is.
        return section.quote(ESSENTIAL, _short(progress.rest[:3], 400)).quote(USEFUL, progress.rest)

    def decisions(self) -> Section:
        extract = decision_extract.of(self.project)
        heading = f"{title(extract.name)}\n{bundle_messages.without_superseded(extract.without)}"
        return self._section(extract, heading=heading if extract.without else "")

    def learned(self) -> list[Section]:
        (personal,) = extracts.newest(self.project, "personal", [user_preferences()])
        heading = "=== The user's preferences for all projects; this project's word wins ==="
        return [
            self._section(personal, heading=heading),
            self._section(extracts.learned(self.project, "preferences")),
            self._section(extracts.learned(self.project, "lessons"), EXTRA),
        ]

    def tasks(self) -> Section:
        view = TaskView(self.project)
        self.problems += view.problems
        name = self.project.locations.of("tasks").name
        section = Section("=== Tasks ===", name, len(view.active) + len(view.others))
        section.claim(ESSENTIAL, list(enumerate(view.active)))
        return section.claim(USEFUL, list(enumerate(view.others, len(view.active))))

    def freeze(self) -> Section:
        return self._section(extracts.freeze_list(self.project), ESSENTIAL)
