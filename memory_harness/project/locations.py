"""Where the memory files and state/ are. No other module works that out."""

from __future__ import annotations

import os

from memory_harness import hosts
from memory_harness.errors import Fault
from memory_harness.project.branch import PROGRESS, Branch
from memory_harness.project.file import File, Inheriting
from memory_harness.system import files, git, platform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Literal

    from memory_harness.project.config_schema import Config

    Role = Literal[
        "progress",
        "decisions",
        "lessons",
        "preferences",
        "tasks",
        "freeze",
        "requirements",
        "features",
    ]

FOLDER = ".agent-memory"
STATE = f"{FOLDER}/state"
CONFIG = f"{FOLDER}/config.toml"
RULES = f"{FOLDER}/RULES.md"
BOOT = f"{FOLDER}/boot"
FREEZE = f"{BOOT}/90-freeze.md"
NOTES = f"{FOLDER}/notes"
ARCHIVE = f"{FOLDER}/archive"
BRANCHES = f"{FOLDER}/branches"
PRIVATE = f"{FOLDER}/private"  # Laid out like FOLDER, with the two files of the root inside.
# What a branch's folder may hold.
BRANCH_FILES: dict[Role, str] = {
    "progress": PROGRESS,
    "decisions": "DECISIONS.md",
    "lessons": "lessons.md",
    "preferences": "preferences.md",
    "tasks": "tasks.json",
    "freeze": "freeze.md",
}

# People do keep these out of git. They hold memory, whoever names them.
_USUAL_NAMES = (
    PROGRESS,
    "DECISIONS.md",
    "REQUIREMENTS.md",
    ".agent/feature_list.json",
    *(f"{FOLDER}/{name}" for name in BRANCH_FILES.values()),
)
MOST_FILES = 2_000
_WORKING_MEMORY: tuple[Role, ...] = ("progress", "decisions", "lessons", "preferences", "tasks")
_TEXT_FILES = (".md", ".markdown", ".txt", ".rst", ".log", ".json")


def find_root(folder: str) -> str | None:
    """The nearest project at or above the folder, within its checkout."""
    passed = []
    for candidate in platform.upwards(folder):
        if os.path.isdir(f"{candidate}/{FOLDER}"):
            return candidate
        passed.append(candidate)
        if os.path.lexists(f"{candidate}/.git") and not candidate.endswith((PRIVATE, STATE)):
            # A new worktree has no folder of its own, but shares private memory.
            return next((p for p in passed if private_home(git.Repository(candidate, p))), None)
    return None


def vault(repository: git.Repository) -> str:
    """In git's folder, which no clone can fill: where the private memory is, and a copy of it."""
    place = files.digest(repository.prefix) if repository.prefix else "root"
    return f"{repository.common_folder()}/memory-harness/{place}"


def private_home(repository: git.Repository | None) -> str:
    """The private memory's folder, if there is one: from the project, or absolute in a worktree."""
    link = files.read(f"{vault(repository)}/home") if repository else None
    if not (repository and link):
        return ""
    home = os.path.realpath(os.path.join(repository.common_folder(), os.fsdecode(link)))
    return home.removeprefix(f"{repository.root}/")


def private_home_at(root: str) -> str:
    top = git.checkout_top(root)
    return private_home(git.Repository(top, root) if top else None)


def own_file(root: str, private: str, name: str) -> File:
    """`name`, which is under FOLDER, or else what stands for it in the private memory."""
    return locate(root, private + name[len(FOLDER) :] if private else name, private)


def state_folder(root: str) -> str:
    return f"{root}/{STATE}"


def user_preferences() -> File:
    """The only memory file that lies outside every project."""
    path = platform.user_config("preferences.md")
    return File(path, path, None, allowed=True)


def locate(root: str, name: str, private: str = "") -> File:
    """The file of this name in the project, which on disk may differ in case."""
    if not os.path.lexists(os.path.join(root, name)):
        folder, base = os.path.split(name)
        matches = (n for n in files.names(os.path.join(root, folder)) if n.lower() == base.lower())
        name = os.path.join(folder, next(matches, base))
    path = platform.real_path(os.path.join(root, name))
    in_tree = path[len(root) + 1 :] if path.startswith(root + "/") else None
    allowed = in_tree is not None and ".git" not in in_tree.split("/")
    if in_tree and in_tree.lower() == name.lower():
        name = in_tree
    file = File(name, path, in_tree, allowed=allowed or _is_under(path, private))
    file.scratch = state_folder(root)
    return file


def _is_under(path: str, folder: str) -> bool:
    return bool(folder) and path.startswith(folder + "/")


def record_number(path: str) -> str:
    """Of a decision record, by its name: 0007-title.md, ADR-7-title.md or shop-007-title.md."""
    name = path.rpartition("/")[2].lower()
    if not name.endswith(".md") or name.endswith("template.md"):
        return ""
    rest = name.lstrip("abcdefghijklmnopqrstuvwxyz-_ ")
    number = rest[: len(rest) - len(rest.lstrip("0123456789"))]
    has_usual_prefix = name.removesuffix(rest).strip("-_ ") in ("", "adr")
    # After other words, it may be a version or a year: python-3.md, notes-2024.md.
    is_padded = number.startswith("0") or len(number) == 3
    return number if has_usual_prefix or is_padded else ""


def is_boot_name(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name[:2].isdecimal() and name[2:3] == "-"


class Locations:
    """Each answer is looked up on disk when it is asked for.

    A role has one file that is written, `of`, and may have others that are read with it.
    """

    def __init__(
        self,
        root: str,
        config: Config,
        private: str = "",
        branch: Callable[[], Branch] = Branch,
        ignored: Callable[[str], bool] = lambda _: False,
    ) -> None:
        self._root = root
        self._paths = config.paths
        self._included = config.bundle.include
        self.private = private
        self.branch = branch
        self._ignored = ignored
        self.adopted_progress = config.paths.progress != PROGRESS  # It is kept its owners' way.
        self.records_folder = config.paths.decision_records
        configured = {name for name in vars(self._paths).values() if name not in _USUAL_NAMES}
        self._chosen = {name.lower() for name in (*configured, *self._included)}
        self._found: dict[str, tuple[str, File]] = {}
        self._homes = [FOLDER, private] if private else [FOLDER]

    def named(self, name: str) -> File:
        """Resolving a path takes dozens of calls, so that is done once while its file stays."""
        stamp = files.stamp(os.path.join(self._root, name))
        known = self._found.get(name)
        if not (stamp and known and known[0] == stamp):
            known = self._found[name] = stamp, self._located(name)
        return known[1]

    def _located(self, name: str) -> File:
        """A clone chooses settings and links, so those may not lead to what git ignores."""
        file = locate(self._root, name, self.private)
        path = file.in_tree
        linked = path and path.lower() != os.path.normpath(name).lower()
        file.record = record_number(name) * self._is_record(name)
        chosen = name.lower() in self._chosen or file.record
        if path and (linked or chosen) and not _is_under(path, self.private):
            file.is_private = lambda: self._ignored(path)
        return file

    def _is_record(self, name: str) -> bool:
        folder = self.records_folder
        return bool(folder) and name.rpartition("/")[0] == folder and bool(record_number(name))

    def own(self, name: str) -> File:
        """For a name under FOLDER, the file that is ours to write."""
        return self.named(self.everywhere(name)[-1])

    def plain(self, name: str) -> str:
        """A private file's name as it would be in shared memory."""
        return FOLDER + name[len(self.private) :] if _is_under(name, self.private) else name

    def everywhere(self, name: str) -> list[str]:
        """A name under FOLDER, in the repository's memory and then in the private one."""
        return [home + name[len(FOLDER) :] for home in self._homes]

    def shared(self, role: Role) -> File:
        """The repository's own main file."""
        return self.named(FREEZE if role == "freeze" else getattr(self._paths, role))

    def main(self, role: Role) -> File:
        """What the default branch writes."""
        if not (self.private and role in BRANCH_FILES):
            return self.shared(role)
        return self.own(FREEZE if role == "freeze" else f"{FOLDER}/{BRANCH_FILES[role]}")

    def in_branch(self, folder: str, role: Role) -> File:
        return self.own(f"{BRANCHES}/{folder}/{BRANCH_FILES[role]}")

    def of(self, role: Role) -> File:
        if role == "progress":
            return self.progress()
        # Private files never meet in a merge, so only the progress goes by branch.
        folder = "" if self.private or role not in BRANCH_FILES else self.branch().folder
        return self.in_branch(folder, role) if folder else self.main(role)

    def progress(self) -> File:
        """The file in force."""
        branch = self.branch()
        own = self.in_branch(branch.folder, "progress") if branch.folder else self.main("progress")
        if not (branch.folder or self.private) or own.stamp():
            return own
        earlier = [self.in_branch(branch.source, "progress")] if branch.source else []
        earlier += [self.named(f"{BRANCHES}/{branch.folder}/{PROGRESS}")] if branch.folder else []
        earlier += [self.main("progress"), self.shared("progress")]
        return next((Inheriting(own, file) for file in earlier if file.stamp()), own)

    def decisions(self) -> File:
        return self.of("decisions")

    def branch_folders(self) -> list[str]:
        return [name for place in self.everywhere(BRANCHES) for name in self.names_in(place)]

    def layers(self, role: Role) -> list[File]:
        """All that are read as one: the main file first, and the one that is written."""
        names = (f"{folder}/{BRANCH_FILES[role]}" for folder in self.branch_folders())
        merged = [self.named(n) for n in names if os.path.lexists(os.path.join(self._root, n))]
        if not (merged or self.private or self.branch().folder):
            return [self.shared(role)]
        return _once([self.shared(role), self.main(role), *merged, self.of(role)])

    def archive_of(self, month: str) -> File:
        return self.own(f"{ARCHIVE}/decisions-{month}.md")

    def archived_decisions(self) -> list[File]:
        return [
            file for file in self.markdown_in(ARCHIVE) if "/decisions-" in self.plain(file.name)
        ]

    def decision_files(self) -> list[File]:
        return [*self.archived_decisions(), *self.current_decisions()]

    def current_decisions(self) -> list[File]:
        return [*self.records(), *self.layers("decisions")]

    def records(self) -> list[File]:
        """Those of the project's folder of decision records, in order."""
        names = filter(
            record_number, self.names_in(self.records_folder) if self.records_folder else ()
        )
        return [self.named(name) for name in sorted(names, key=lambda n: int(record_number(n)))]

    def decisions_name(self) -> str:
        """What the bundle and the protocol call them."""
        folder = self.records_folder
        main = self.main("decisions")
        return " and ".join(
            [f"{folder}/"] * bool(folder) + [main.name] * bool(main.stamp() or not folder)
        )

    def rules(self) -> list[File]:
        return list(map(self.named, self.everywhere(RULES)))

    def standing(self) -> list[File]:
        """The rules, the boot files in order, and any other files that config names."""
        boot = [file for file in self.markdown_in(BOOT) if is_boot_name(file.name)]
        found = _once([*self.rules(), *boot, *map(self.named, self._included)])
        elsewhere = (FREEZE, self._paths.progress.lower(), self._paths.decisions.lower())
        return [file for file in found if self.plain(file.name).lower() not in elsewhere]

    def memory_files(self) -> list[File]:
        """The files that make up the working memory, whether or not they exist."""
        found = [*map(self.of, _WORKING_MEMORY), self.own(CONFIG), self.own(RULES)]
        found += [*self.rules(), *self.markdown_in(BOOT), *map(self.named, self._included)]
        others = (file for role in BRANCH_FILES if role != "progress" for file in self.layers(role))
        return _once([*found, *(file for file in others if file.stamp())])

    def other_progress(self) -> list[File]:
        """The progress files that are not in force."""
        found = [self.shared("progress"), self.main("progress")]
        found += [self.named(f"{folder}/{PROGRESS}") for folder in self.branch_folders()]
        return [file for file in _once(found) if file.name != self.progress().name]

    def names_in(self, folder: str) -> list[str]:
        place = os.path.join(self._root, folder)
        names = files.names(place) if os.path.isdir(place) and self.relative(folder) else []
        return [f"{folder}/{name}" for name in names if name[0] != "."]

    def markdown_in(self, folder: str) -> list[File]:
        names = (name for place in self.everywhere(folder) for name in self.names_in(place))
        return [self.named(name) for name in names if name.lower().endswith(".md")]

    def texts_under(self, folder: str) -> list[File]:
        found: list[str] = []
        for top in filter(self.relative, self.everywhere(folder)):
            for place, folders, names in os.walk(os.path.join(self._root, top)):
                folders.sort()
                shown = place.removeprefix(f"{self._root}/")
                texts = (n for n in sorted(names) if n.lower().endswith(_TEXT_FILES))
                found += [f"{shown}/{n}" for n in texts if n.isprintable() and n[0] != "."]
                if len(found) > MOST_FILES:
                    raise Fault(f"{top} has over {MOST_FILES:,} files. Merge or remove some.")
        return [self.named(name) for name in found]

    def relative(self, path: str) -> str | None:
        """Where a path really is in the project, however it is spelled; None if it is outside.

        In a worktree, private memory counts as inside, and keeps its absolute path.
        """
        try:
            real = platform.real_path(os.path.join(self._root, path))
        except ValueError:
            return None
        if real.startswith(self._root + "/"):
            return real[len(self._root) + 1 :]
        return real if _is_under(real, self.private) else None

    def inside(self, paths: Iterable[str]) -> list[str]:
        """Those of the paths that are in the project, relative to it."""
        return [relative for path in paths if (relative := self.relative(path))]

    def memory_among(self, paths: Iterable[str]) -> set[str]:
        others = [path for path in paths if not path.startswith(hosts.SETTINGS)]
        return set(others) - set(self.work_among(others))

    def work_among(self, paths: Iterable[str]) -> list[str]:
        """Those of the paths in the tree that are neither memory files nor a host's settings."""
        others = [
            path for path in paths if not path.startswith((FOLDER + "/", "/", *hosts.SETTINGS))
        ]
        names = [getattr(self._paths, role) for role in (*_WORKING_MEMORY, "features")]
        names = [*names, *self._included] if others else []
        memory = {name.lower() for name in (*names, *self.inside(names))}
        return [path for path in others if path.lower() not in memory and not self._is_record(path)]


def _once(found: list[File]) -> list[File]:
    return list({file.name: file for file in found}.values())
