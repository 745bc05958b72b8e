"""Where the memory files and state/ are. No other module works that out."""

from __future__ import annotations

import os

from memory_harness import hosts
from memory_harness.errors import Fault
from memory_harness.project.file import File
from memory_harness.system import files, platform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Literal

    from memory_harness.project.config_schema import Config

    Role = Literal[
        "progress", "decisions", "lessons", "preferences", "tasks", "requirements", "features"
    ]

FOLDER = ".agent-memory"
STATE = f"{FOLDER}/state"
CONFIG = f"{FOLDER}/config.toml"
RULES = f"{FOLDER}/RULES.md"
BOOT = f"{FOLDER}/boot"
FREEZE = f"{BOOT}/90-freeze.md"
NOTES = f"{FOLDER}/notes"
ARCHIVE = f"{FOLDER}/archive"

MOST_FILES = 2_000
_WORKING_MEMORY: tuple[Role, ...] = ("progress", "decisions", "lessons", "preferences", "tasks")
_TEXT_FILES = (".md", ".markdown", ".txt", ".rst", ".log", ".json")


def find_root(folder: str) -> str | None:
    """The nearest project at or above the folder, within its checkout."""
    for candidate in platform.upwards(folder):
        if os.path.isdir(f"{candidate}/{FOLDER}"):
            return candidate
        if os.path.lexists(f"{candidate}/.git"):
            break
    return None


def state_folder(root: str) -> str:
    return f"{root}/{STATE}"


def user_preferences() -> File:
    """The only memory file that lies outside every project."""
    path = platform.user_config("preferences.md")
    return File(path, path, None, allowed=True)


def locate(root: str, name: str) -> File:
    """The file of this name in the project, which on disk may differ in case."""
    if not os.path.lexists(os.path.join(root, name)):
        folder, base = os.path.split(name)
        matches = (n for n in files.names(f"{root}/{folder}") if n.lower() == base.lower())
        name = os.path.join(folder, next(matches, base))
    path = os.path.realpath(os.path.join(root, name))
    in_tree = path[len(root) + 1 :] if path.startswith(root + "/") else None
    allowed = in_tree is not None and ".git" not in in_tree.split("/")
    return File(name, path, in_tree, allowed=allowed)


def is_boot_name(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name[:2].isdecimal() and name[2:3] == "-"


class Locations:
    """Each answer is looked up on disk when it is asked for."""

    def __init__(self, root: str, config: Config) -> None:
        self._root = root
        self._paths = config.paths
        self._included = config.bundle.include

    def named(self, name: str) -> File:
        return locate(self._root, name)

    def of(self, role: Role) -> File:
        return self.named(getattr(self._paths, role))

    def progress(self) -> File:
        return self.of("progress")

    def decisions(self) -> File:
        return self.of("decisions")

    def archive_of(self, month: str) -> File:
        return self.named(f"{ARCHIVE}/decisions-{month}.md")

    def archived_decisions(self) -> list[File]:
        return [file for file in self.markdown_in(ARCHIVE) if "/decisions-" in file.name]

    def decision_files(self) -> list[File]:
        return [*self.archived_decisions(), self.decisions()]

    def standing(self) -> list[File]:
        """The rules, the boot files in order, and any other files that config names."""
        boot = [file for file in self.markdown_in(BOOT) if is_boot_name(file.name)]
        found = _once([self.named(RULES), *boot, *map(self.named, self._included)])
        elsewhere = (FREEZE, self._paths.progress.lower(), self._paths.decisions.lower())
        return [file for file in found if file.name.lower() not in elsewhere]

    def memory_files(self) -> list[File]:
        """The files that make up the working memory, whether or not they exist."""
        found = [*map(self.of, _WORKING_MEMORY), self.named(CONFIG), self.named(RULES)]
        return _once([*found, *self.markdown_in(BOOT), *map(self.named, self._included)])

    def names_in(self, folder: str) -> list[str]:
        names = files.names(f"{self._root}/{folder}") if self.relative(folder) else []
        return [f"{folder}/{name}" for name in names if name[0] != "."]

    def markdown_in(self, folder: str) -> list[File]:
        return [self.named(name) for name in self.names_in(folder) if name.lower().endswith(".md")]

    def texts_under(self, folder: str) -> list[File]:
        found: list[str] = []
        walk = os.walk(f"{self._root}/{folder}") if self.relative(folder) else ()
        for place, folders, names in walk:
            folders.sort()
            chosen = (n for n in sorted(names) if n.lower().endswith(_TEXT_FILES) and n[0] != ".")
            found += [f"{place[len(self._root) + 1 :]}/{n}" for n in chosen if n.isprintable()]
            if len(found) > MOST_FILES:
                raise Fault(f"{folder} has over {MOST_FILES:,} files. Merge or remove some.")
        return [self.named(name) for name in found]

    def relative(self, path: str) -> str | None:
        """Where a path really is in the project, however it is spelled; None if it is outside."""
        try:
            real = os.path.realpath(os.path.join(self._root, path))
        except ValueError:
            return None
        return real[len(self._root) + 1 :] if real.startswith(self._root + "/") else None

    def inside(self, paths: Iterable[str]) -> list[str]:
        """Those of the paths that are in the project, relative to it."""
        return [relative for path in paths if (relative := self.relative(path))]

    def work_among(self, paths: Iterable[str]) -> list[str]:
        """Those of the paths in the tree that are neither memory files nor a host's settings."""
        others = [path for path in paths if not path.startswith((FOLDER + "/", *hosts.SETTINGS))]
        names = [getattr(self._paths, role) for role in (*_WORKING_MEMORY, "features")]
        names = [*names, *self._included] if others else []
        memory = {name.lower() for name in (*names, *self.inside(names))}
        return [path for path in others if path.lower() not in memory]


def _once(found: list[File]) -> list[File]:
    return list({file.name: file for file in found}.values())
