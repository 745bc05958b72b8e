"""The memory files as sections of the bundle, each with its claim to room."""

from __future__ import annotations

from typing import NamedTuple

from memory_harness.bundle import rules
from memory_harness.bundle.fit import ESSENTIAL, EXTRA, USEFUL, Block, Section
from memory_harness.memory import extracts
from memory_harness.memory.decisions import extract as decision_extract
from memory_harness.memory.extracts import Extract
from memory_harness.memory.progress.summary import Progress
from memory_harness.memory.tasks.view import TaskView
from memory_harness.messages import bundle_messages
from memory_harness.project import inventory
from memory_harness.project.file import Inheriting
from memory_harness.project.inventory import user_preferences
from memory_harness.project.project import Project
from memory_harness.rules import book
from memory_harness.text import display

MOST_FILES = 100
_CONVENTIONS = "/20-conventions.md"


class Memory(NamedTuple):
    standing: list[Section]
    requirements: Section
    progress: Section
    tasks: Section
    decisions: Section
    learned: list[Section]
    freeze: Section
    problems: list[str]  # What could not be read.

    @property
    def before_facts(self) -> list[Section]:
        """All in their order but the freeze list, which ends the bundle."""
        middle = [self.requirements, self.progress, self.tasks, self.decisions]
        return [*self.standing, *middle, *self.learned]


def read_memory(project: Project, progress: Progress, uncovered: list[str]) -> Memory:
    """`uncovered` are the files that have changed since the progress file was written."""
    reader = _Reader(project)
    of_rules = rules.sections(project)
    reader.problems += book.load(project).problems
    standing = reader.standing()
    memory = Memory(
        standing=[*of_rules, *standing],
        requirements=reader.requirements(),
        progress=reader.progress(progress, uncovered),
        tasks=reader.tasks(),
        decisions=reader.decisions(),
        learned=reader.learned(),
        freeze=reader.freeze(),
        problems=reader.problems,
    )
    conventions = [section for section in standing if section.path.endswith(_CONVENTIONS)]
    personal, preferences, _lessons = memory.learned
    older: list[tuple[Section, list[str] | None]] = [
        (memory.progress, progress.constraints.splitlines()),
        *((section, None) for section in (*conventions, preferences, personal)),
    ]
    rules.give_once(of_rules, older)
    return memory


def freeze_list(project: Project) -> Section:
    return _Reader(project).freeze()


def _short(blocks: list[Block], longest: int) -> list[Block]:
    """A block's last piece is its own text. Those before it are the headings above it."""
    return [block for block in blocks if len(block[-1][1]) <= longest]


class _Reader:
    """Makes the sections, and collects the problems that it meets."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.problems: list[str] = []

    def _section(self, extract: Extract, priority: int = USEFUL, title: str = "") -> Section:
        if extract.problem:
            self.problems.append(extract.problem)
        title = title or bundle_messages.file_title(extract.name)
        section = Section(title, display.path_name(extract.name), extract.total)
        return section.quote(priority, extract.blocks)

    def standing(self) -> list[Section]:
        files = inventory.standing(self.project.locations)
        sections = []
        for extract in extracts.from_top(self.project, "standing", files[:MOST_FILES]):
            # A memory bank keeps its next step in any of its files, and mostly at the end.
            sections.append(self._section(extract).quote(ESSENTIAL, extract.next_step))
        numbered = [one for one in sections if one.claims and inventory.is_boot_name(one.path)]
        if len(numbered) > 1:
            numbered[0].add_remark(bundle_messages.BOOT_ORDER)
        # The rest are not read. Their empty sections get them named as left out.
        sections += [Section("", display.path_name(file.name), 1) for file in files[MOST_FILES:]]
        return sections

    def requirements(self) -> Section:
        extract = extracts.requirements(self.project)
        return self._section(extract).quote(ESSENTIAL, _short(extract.blocks[:12], 300))

    def progress(self, progress: Progress, uncovered: list[str]) -> Section:
        if progress.problem:
            self.problems.append(progress.problem)
        title = bundle_messages.file_title(progress.name)
        section = Section(title, display.path_name(progress.name), progress.pieces)
        if isinstance(progress.file, Inheriting):
            section.add_remark(bundle_messages.inherited(progress.file.source.name))
        if uncovered:
            section.add_remark(bundle_messages.out_of_date(uncovered))
        for blocks in progress.essentials:
            section.quote(ESSENTIAL, blocks)
        # The very newest is essential too: in a bare log it is the only next step there is.
        section.quote(ESSENTIAL, _short(progress.rest[:3], 400))
        return section.quote(USEFUL, progress.rest)

    def decisions(self) -> Section:
        extract = decision_extract.for_bundle(self.project)
        section = self._section(extract)
        if extract.without:
            section.add_remark(bundle_messages.without_superseded(extract.without))
        return section

    def learned(self) -> list[Section]:
        (personal,) = extracts.newest(self.project, "personal", [user_preferences()])
        return [
            self._section(personal, title=bundle_messages.PERSONAL_TITLE),
            self._section(extracts.learned(self.project, "preferences")),
            self._section(extracts.learned(self.project, "lessons"), EXTRA),
        ]

    def tasks(self) -> Section:
        view = TaskView(self.project)
        self.problems += view.problems
        section = Section(
            bundle_messages.TASKS_TITLE, self.project.locations.file_for("tasks").name
        )
        return section.add_lines(ESSENTIAL, view.active).add_lines(USEFUL, view.others)

    def freeze(self) -> Section:
        return self._section(extracts.freeze_list(self.project), ESSENTIAL)
