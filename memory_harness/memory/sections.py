"""The memory files as sections of the bundle. Extracts are cached, so a large file is cheap."""

from __future__ import annotations

from memory_harness import places, text
from memory_harness.errors import Fault
from memory_harness.memory import superseded
from memory_harness.memory.fit import ESSENTIAL, EXTRA, USEFUL, Section
from memory_harness.memory.progress import MOST_CHARACTERS
from memory_harness.memory.task_view import TaskView
from memory_harness.project import BOOT, FREEZE, RULES, USER_PREFERENCES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from memory_harness.memory.progress import Progress
    from memory_harness.project import Project

    Extract = Callable[[str, str], tuple[list[tuple[int, str]], int]]

MOST_FILES = 100
_MOST_LEARNED = 2_000  # The rest is for recall to find.


def title(name: str) -> str:
    return f"=== {text.path_name(name)} ==="


def _from_top(content: str, _name: str) -> tuple[list[tuple[int, str]], int]:
    from memory_harness.memory import markdown

    units = markdown.with_content(markdown.parse(content))
    total = sum(bool(line) for unit in units for line in unit.lines)
    return markdown.numbered(units, MOST_CHARACTERS), total


def _newest(content: str, _name: str) -> tuple[list[tuple[int, str]], int]:
    from memory_harness.memory import markdown
    from memory_harness.memory.outline import Outline

    outline = Outline(content)
    total = sum(bool(line) for unit in outline.units for line in unit.lines)
    return markdown.numbered(outline.newest_first(), _MOST_LEARNED), total


def _active_decisions(
    content: str, name: str, replaced: list[str]
) -> tuple[list[tuple[int, str]], int]:
    from memory_harness.memory import decisions

    found = decisions.parse(content, name, replaced)
    if not found:
        return _from_top(content, name)
    # Prose between the entries may bind as much as they do. It is shown first, and kept after
    # the newest entries.
    prose, total = _from_top(decisions.prose_between(content, found), name)
    prose = [(number - len(prose), line) for number, (_, line) in enumerate(prose)]
    active = [(number, d) for number, d in enumerate(found) if not d.superseded]
    active.sort(key=lambda entry: (entry[1].pinned, entry[0]), reverse=True)
    lines = [(number, f"- {d.summary()}") for number, d in active[:150]]
    return lines[:5] + prose[:8] + lines[5:] + prose[8:], len(active) + total


class Reader:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.problems: list[str] = []

    def _sections(
        self, cache: str, names: list[str], extract: Extract, priority: int = USEFUL
    ) -> list[Section]:
        def read(name: str) -> dict[str, Any]:
            try:
                lines, total = extract(self.project.read(name), name)
            except Fault as fault:
                return {"lines": [], "total": 0, "problem": str(fault)}
            return {"lines": lines, "total": total, "problem": ""}

        names = [self.project.spelling(name) for name in names]
        sources = self.project.stamped(names)
        extracts = self.project.store.cached(cache, sources, lambda: [read(n) for n in names])
        self.problems += [found["problem"] for found in extracts if found["problem"]]
        return [
            Section(title(name), text.path_name(name), found["total"]).claim(
                priority, found["lines"]
            )
            for name, found in zip(names, extracts, strict=True)
        ]

    def standing(self) -> list[Section]:
        """The rules, the boot files in order, and any other files that config names."""
        project = self.project
        elsewhere = (FREEZE, project.progress.lower(), project.decisions.lower())
        boot = [name for name in project.markdown_in(BOOT) if is_boot_name(name)]
        names = dict.fromkeys([RULES, *boot, *project.config.bundle.include])
        chosen = [name for name in names if name.lower() not in elsewhere]
        unread = [Section("", text.path_name(name), 1) for name in chosen[MOST_FILES:]]
        return self._sections("standing", chosen[:MOST_FILES], _from_top) + unread

    def requirements(self) -> Section:
        (section,) = self._sections(
            "requirements", [self.project.config.paths.requirements], _from_top
        )
        for _, lines in list(section.claims):
            section.claim(
                ESSENTIAL, [(number, line) for number, line in lines[:12] if len(line) < 300]
            )
        return section

    def progress(self, progress: Progress, label: str) -> Section:
        if progress.problem:
            self.problems.append(progress.problem)
        heading = title(progress.name) + (f"\n{label}" if label else "")
        section = Section(heading, text.path_name(progress.name), progress.lines)
        for lines in progress.essentials:
            section.claim(ESSENTIAL, lines)
        # The very newest is essential too: in a bare log it is the only next step there is.
        newest = [(number, line) for number, line in progress.rest[:3] if len(line) <= 400]
        return section.claim(ESSENTIAL, newest).claim(USEFUL, progress.rest)

    def decisions(self) -> list[Section]:
        project = self.project
        return self._sections(
            "decisions",
            [project.decisions],
            lambda content, name: _active_decisions(content, name, superseded.ids(project)),
        )

    def learned(self) -> list[Section]:
        paths = self.project.config.paths
        names = [places.user_config(USER_PREFERENCES), paths.preferences]
        personal, local = self._sections("preferences", names, _newest)
        personal.title = "=== The user's preferences for all projects; this project's word wins ==="
        return [personal, local, *self._sections("lessons", [paths.lessons], _newest, EXTRA)]

    def tasks(self) -> Section:
        view = TaskView(self.project)
        self.problems += view.problems
        section = Section("=== Tasks ===", self.project.config.paths.tasks)
        section.lines = len(view.active) + len(view.others)
        section.claim(ESSENTIAL, list(enumerate(view.active)))
        return section.claim(USEFUL, list(enumerate(view.others, len(view.active))))

    def freeze(self) -> list[Section]:
        return self._sections("freeze", [FREEZE], _from_top, ESSENTIAL)


def is_boot_name(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name[:2].isdecimal() and name[2:3] == "-"
