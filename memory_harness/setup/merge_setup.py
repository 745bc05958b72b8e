"""Telling git how to merge the memory files: attributes, and the driver that they name."""

from __future__ import annotations

import contextlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from memory_harness.errors import Fault
from memory_harness.memory.footprint import ATTRIBUTES, DRIVER
from memory_harness.merging import text
from memory_harness.project.config_schema import Config
from memory_harness.project.file import File
from memory_harness.project.locations import (
    ARCHIVE,
    BOOT,
    BRANCH_FILES,
    BRANCHES,
    CONFIG,
    NOTES,
    RULES,
    Locations,
)
from memory_harness.project.project import Project
from memory_harness.system import git, git_files, platform

_SECTION = f"merge.{DRIVER}"
_OUR_LINE = re.compile(rf'"?/(.+?)"? merge={DRIVER}')
# A driver that fails would leave a conflict with no markers, so git's own merge comes after it.
COMMAND = (
    f'h="$HOME/{platform.DATA_UNDER_HOME}/bin/memory-harness"; '
    'if [ -x "$h" ]; then "$h" merge-driver --marker-size=%L -- %O %A %B %P; '
    "case $? in 0) exit 0;; 3) exit 1;; esac; fi; "
    "exec git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
)


@dataclass(frozen=True)
class _Attributes:
    """The project's .gitattributes, or the clone's own file, which outranks it."""

    file: File
    patterns: list[str]
    # Lines with git's `union` merge, each with its pattern. They are in the history of projects
    # that were set up before the driver merged lists, and they bring deleted entries back.
    unions: dict[str, str]
    prefix: str  # The project's folder, as the patterns have it.

    def lines(self) -> list[str]:
        return text.lines_of(self.file.read(masked=False))

    def is_readable(self) -> bool:
        try:
            self.lines()
        except Fault:
            return False
        return True

    def has_unions(self) -> bool:
        return any(line in self.unions for line in self.lines())

    def has_ours(self) -> bool:
        return any(map(self._is_ours, self.lines()))

    def users_patterns(self) -> list[str]:
        """Those of our patterns for which the user has chosen a merge of their own."""
        theirs = [line for line in self.lines() if not self._is_ours(line)]
        return [p for p in self.patterns if any(_sets_merge(line, p) for line in theirs)]

    def update(self, wanted: list[str]) -> bool:
        """Replace union lines in place, and add the wanted patterns. True if the file changed."""
        before = self.lines()
        lines = [_line(self.unions[line]) if line in self.unions else line for line in before]
        for pattern in wanted:
            if not any(_sets_merge(line, pattern) for line in lines):
                lines.append(_line(pattern))
        if lines != before:
            self._write(lines)
        return lines != before

    def remove(self) -> bool:
        before = self.lines()
        moved = self._of_moved_files(before)
        lines = [line for line in before if not (self._is_ours(line) or line in moved)]
        if lines == before:
            return False
        if lines:
            self._write(lines)
        else:
            os.unlink(self.file.confined())
        return True

    def _write(self, lines: list[str]) -> None:
        """A file without a last line break stays so, and thus comes back as it was."""
        before = self.file.read(masked=False)
        content = text.joined(lines)
        self.file.amend(content[:-1] if before and not before.endswith("\n") else content)

    def _of_moved_files(self, lines: list[str]) -> list[str]:
        """Our lines, whatever paths were set. Another project in the repository keeps its own."""
        paths = {line: found[1] for line in lines if (found := _OUR_LINE.fullmatch(line))}
        projects = {path.removesuffix(CONFIG) for path in paths.values() if path.endswith(CONFIG)}
        inner = tuple(name for name in projects if not self.prefix.startswith(name))
        return [
            line
            for line, path in paths.items()
            if path.startswith(self.prefix) and not path.startswith(inner)
        ]

    def _is_ours(self, line: str) -> bool:
        return line in self.unions or line in map(_line, self.patterns)


def _line(pattern: str) -> str:
    return f"{pattern} merge={DRIVER}"


def _sets_merge(line: str, pattern: str) -> bool:
    return bool(re.match(rf"{re.escape(pattern)}(?:\s.*)?\s[-!]?(?:merge|binary)\b", line))


def _attributes(locations: Locations, file: File, prefix: str) -> _Attributes:
    def pattern(name: str) -> str:
        anchored = f"/{prefix}{name}"
        return f'"{anchored}"' if " " in anchored else anchored

    shared = locations.shared
    lists = [shared(role).name for role in ("decisions", "lessons", "preferences")]
    lists += [f"{ARCHIVE}/decisions-*.md", f"{BRANCHES}/*/*.md"]
    others = [shared("progress").name, shared("tasks").name, CONFIG, RULES]
    others += [f"{BOOT}/*.md", f"{NOTES}/**/*.md"]
    others += [f"{BRANCHES}/*/{BRANCH_FILES[role]}" for role in ("progress", "tasks")]
    unions = {f"{pattern(name)} merge=union": pattern(name) for name in lists}
    return _Attributes(file, [pattern(name) for name in lists + others], unions, prefix)


def _committed(locations: Locations) -> _Attributes:
    return _attributes(locations, locations.named(ATTRIBUTES), "")


def _of_clone(locations: Locations, repository: git.Repository) -> _Attributes:
    return _attributes(locations, in_gits_folder(repository, "attributes"), repository.prefix)


def add_attributes(project: Project, *, committed: bool) -> File | None:
    """Returns the file, if it changed. A path that the user merges their own way is left alone."""
    shared = _committed(project.locations)
    if committed:
        return shared.file if shared.update(shared.patterns) else None
    if project.repository is None:
        return None
    own = _of_clone(project.locations, project.repository)
    users = shared.users_patterns() if shared.is_readable() else []
    wanted = set(shared.patterns) - set(users)
    return own.file if own.update(_as_in_clone(wanted, shared, own)) else None


def _as_in_clone(wanted: set[str], shared: _Attributes, own: _Attributes) -> list[str]:
    """The committed file's patterns start at the project, and the clone's at the repository."""
    pairs = zip(shared.patterns, own.patterns, strict=True)
    return [in_clone for committed, in_clone in pairs if committed in wanted]


def _in_use(
    locations: Locations, repository: git.Repository | None, *, tracked: bool
) -> list[_Attributes]:
    """The files that may contain lines of ours. With `tracked`, the committed one too."""
    found = [_of_clone(locations, repository)] if repository else []
    if tracked and not locations.private:
        found.append(_committed(locations))
    return [attributes for attributes in found if attributes.is_readable()]


def refresh_attributes(project: Project, *, tracked: bool) -> None:
    """Bring our lines up to date. Only with `tracked` may a committed file change."""
    for attributes in _in_use(project.locations, project.repository, tracked=tracked):
        attributes.update([])
    must_outrank_unions = bool(files_with_unions(project))
    if lacks_attributes(project) or must_outrank_unions:
        add_attributes(project, committed=False)
    _outrank_old_branches(project)


def union_lines(project: Project) -> set[str]:
    """The lines of ours with `merge=union` that a .gitattributes may have."""
    return set(_committed(project.locations).unions)


def _outrank_old_branches(project: Project) -> None:
    """A merge goes by the .gitattributes that is checked out, which an older branch has too."""
    repository = project.repository
    shared = _committed(project.locations)
    if repository is None or not shared.is_readable():
        return
    own = _of_clone(project.locations, repository)
    history = repository.lines_ever_in(ATTRIBUTES)
    once_unions = {pattern for line, pattern in shared.unions.items() if line in history}
    wanted = once_unions - set(shared.users_patterns())
    if wanted and own.is_readable():
        own.update(_as_in_clone(wanted, shared, own))


def files_with_unions(project: Project) -> list[str]:
    in_use = _in_use(project.locations, project.repository, tracked=True)
    return [attributes.file.name for attributes in in_use if attributes.has_unions()]


def remove_attributes(root: str, config: Config, *, tracked: bool, in_clone: bool) -> list[str]:
    """Returns what to tell the user. It opens no project, so that a broken one is no obstacle."""
    top = git_files.checkout_top(root)
    repository = git.Repository(top, root) if top and in_clone else None
    report = []
    for attributes in _in_use(Locations(root, config), repository, tracked=tracked):
        if attributes.remove():
            report.append(f"Removed the memory files' lines from {attributes.file.name}")
    if repository:
        with contextlib.suppress(OSError):  # Most clones have more in it.
            os.rmdir(f"{repository.common_folder()}/info")
    return report


def move_attributes_to_clone(project: Project) -> list[str]:
    """Returns what to tell the user."""
    shared = _committed(project.locations)
    if not shared.has_ours():
        return []
    add_attributes(project, committed=False)
    shared.remove()
    return [f"Removed the memory files' lines from {ATTRIBUTES}"]


def has_committed_attributes(root: str, config: Config) -> bool:
    shared = _committed(Locations(root, config))
    return shared.is_readable() and shared.has_ours()


def in_gits_folder(repository: git.Repository, name: str) -> File:
    path = f"{repository.common_folder()}/info/{name}"
    return File(path, path, None, allowed=True)


def _config(folder: str, scope: str, *arguments: str) -> bytes | None:
    where = "--global" if scope == "user" else "--local"
    return git.Repository(folder, folder).run("config", where, *arguments)


def driver_in(root: str, scope: str) -> bytes | None:
    """The driver's command in the git settings that go with the scope."""
    return _config(root, scope, "--get", f"{_SECTION}.driver")


def define(root: str, scope: str) -> list[str]:
    """Returns what to tell the user. An older command in the other scope is replaced too."""
    in_git = bool(git_files.checkout_top(root))
    if scope != "user" and not in_git:
        return []
    report = []
    wanted_place = "user" if scope == "user" else "local"
    places = ["user", "local"] if in_git else ["user"]
    for place in places:
        present = driver_in(root, place)
        is_ours = present is not None and b'"$h" merge-driver' in present
        if present == f"{COMMAND}\n".encode() or not (place == wanted_place or is_ours):
            continue
        whose = "your" if place == "user" else "this clone's"
        if _config(root, place, f"{_SECTION}.driver", COMMAND) is None:
            report.append(
                "git's settings cannot be written, so memory files may conflict in a merge."
            )
        elif present:
            report.append(f"Updated the merge driver in {whose} git settings")
        else:
            report.append(f"Added a merge driver for the memory files to {whose} git settings")
    return report


def users_settings() -> Path:
    """The file that git makes for a user who has no settings yet."""
    return Path(platform.home(), ".gitconfig")


def _remove_if_empty(path: Path) -> None:
    if not path.is_symlink() and path.is_file() and not path.stat().st_size:
        path.unlink()


def undefine(root: str, scope: str) -> list[str]:
    try:
        removed = _config(root, scope, "--remove-section", _SECTION) is not None
    except Fault:
        return []  # A missing git must not keep anyone from uninstalling.
    if scope == "user":
        _remove_if_empty(users_settings())
    return ["Removed the merge driver from git's settings"] if removed else []


def lacks_attributes(project: Project) -> bool:
    repository = project.repository
    shared = project.locations.shared
    if repository is None or project.locations.private:
        return False
    paths = (repository.prefix + file.name for file in (shared("progress"), shared("decisions")))
    given = repository.lines("check-attr", "merge", "--", *paths)
    return any(line.endswith("unspecified") for line in given)


def lacks_driver(project: Project) -> bool:
    if project.repository is None or project.locations.private:
        return False
    return project.repository.lines("config", f"{_SECTION}.driver") != [COMMAND]
