"""Where the memory files and state/ are. No other module works that out.

Every step loads this module, so the lists of files are in `inventory`.
"""

from __future__ import annotations

import os

from memory_harness import hosts
from memory_harness.project.file import File, Inheriting
from memory_harness.state import store
from memory_harness.system import files, git_files, platform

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
        "rules",
        "requirements",
        "features",
    ]

FOLDER = ".agent-memory"
STATE = store.FOLDER
PROGRESS = "PROGRESS.md"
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
    "rules": "RULES.md",
}
_NOT_CONFIGURABLE: dict[Role, str] = {"freeze": FREEZE, "rules": RULES}

# These names always mean memory, so such a file is read even if git ignores it.
_USUAL_NAMES = (
    PROGRESS,
    "DECISIONS.md",
    "REQUIREMENTS.md",
    ".agent/feature_list.json",
    *(f"{FOLDER}/{name}" for name in BRANCH_FILES.values()),
)
WORKING_MEMORY: tuple[Role, ...] = ("progress", "decisions", "lessons", "preferences", "tasks")


def find_root(folder: str) -> str | None:
    """The nearest project at or above the folder, within its checkout."""
    passed = []
    for candidate in platform.upwards(folder):
        if os.path.isdir(f"{candidate}/{FOLDER}"):
            return candidate
        passed.append(candidate)
        if os.path.lexists(f"{candidate}/.git") and not candidate.endswith((PRIVATE, STATE)):
            # A new worktree has no folder of its own, but shares private memory.
            for root in passed:
                if private_home(git_files.Checkout(candidate, root)):
                    return root
            break
    return None


def vault(checkout: git_files.Checkout) -> str:
    """The folder that says where the private memory is, and has a copy of it.

    It lies in git's own folder, which no clone can fill.
    """
    place = files.digest(checkout.prefix) if checkout.prefix else "root"
    return f"{checkout.common_folder()}/memory-harness/{place}"


def clone_rules_folder(root: str, checkout: git_files.Checkout | None) -> str:
    """Where all of a clone's worktrees keep the rules that are not, or not only, in git."""
    if checkout is None:
        return f"{state_folder(root)}/rules"
    parent, place = os.path.split(vault(checkout))
    return f"{parent}-rules/{place}"


def journals_folder(root: str, checkout: git_files.Checkout | None) -> str:
    """Where all of a clone's worktrees keep their journals, so that those outlast a worktree."""
    if checkout is None:
        return state_folder(root)
    parent, place = os.path.split(vault(checkout))
    common, name = os.path.split(parent)
    return f"{os.path.realpath(common)}/{name}-journals/{place}"


def private_home(checkout: git_files.Checkout | None) -> str:
    """The private memory's folder, if there is one: from the project, or absolute in a worktree."""
    link = files.read(f"{vault(checkout)}/home") if checkout else None
    if not (checkout and link):
        return ""
    home = os.path.realpath(os.path.join(checkout.common_folder(), os.fsdecode(link)))
    return home.removeprefix(f"{checkout.root}/")


def private_home_at(root: str) -> str:
    top = git_files.checkout_top(root)
    return private_home(git_files.Checkout(top, root)) if top else ""


def own_file(root: str, private: str, name: str) -> File:
    """`name`, which is under FOLDER, or else what stands for it in the private memory."""
    if private:
        name = private + name.removeprefix(FOLDER)
    return locate(root, name, private)


def state_folder(root: str) -> str:
    return f"{root}/{STATE}"


def locate(root: str, name: str, private: str = "") -> File:
    """The file of this name in the project, which on disk may differ in case."""
    if not os.path.lexists(os.path.join(root, name)):
        folder, base = os.path.split(name)
        for other in files.names(os.path.join(root, folder)):
            if other.lower() == base.lower():
                name = os.path.join(folder, other)
                break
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
    """The number in a decision record's name: 0007-title.md, ADR-7-title.md, shop-007-title.md."""
    name = path.rpartition("/")[2].lower()
    if not name.endswith(".md") or name.endswith("template.md"):
        return ""
    rest = name.lstrip("abcdefghijklmnopqrstuvwxyz-_ ")
    number = rest[: len(rest) - len(rest.lstrip("0123456789"))]
    has_usual_prefix = name.removesuffix(rest).strip("-_ ") in ("", "adr")
    # After other words, it may be a version or a year: python-3.md, notes-2024.md.
    is_padded = number.startswith("0") or len(number) == 3
    return number if has_usual_prefix or is_padded else ""


class Branch:
    def __init__(self, folder: str = "", source: str = "", default: str = "") -> None:
        self.folder = folder  # Its folder's name. The default branch has none.
        self.source = source  # The folder whose progress it starts from; empty for the main file.
        self.default = default  # The default branch's name, if one is known.


class Locations:
    """Each answer is looked up on disk when it is asked for.

    A role has one file that is written, and may have other layers that are read with it.
    """

    def __init__(
        self,
        root: str,
        config: Config,
        private: str = "",
        branch: Callable[[], Branch] = Branch,
        ignored: Callable[[str], bool] = lambda _: False,
    ) -> None:
        self.root = root
        self.paths = config.paths
        self.included = config.bundle.include
        self.private = private
        self.branch = branch
        self._ignored = ignored
        self.adopted_progress = config.paths.progress != PROGRESS  # Its owners set its layout.
        self.records_folder = config.paths.decision_records
        self._found: dict[str, tuple[str, File]] = {}
        self._homes = [FOLDER, private] if private else [FOLDER]

    def named(self, name: str) -> File:
        """Resolving a path takes dozens of calls, so it is repeated only if the file changed."""
        stamp = files.stamp(os.path.join(self.root, name))
        known_stamp, file = self._found.get(name, ("", None))
        if not (file and stamp and stamp == known_stamp):
            file = self._located(name)
            self._found[name] = stamp, file
        return file

    def _located(self, name: str) -> File:
        """A clone chooses the settings and links, so those may not lead to what git ignores."""
        file = locate(self.root, name, self.private)
        if self._is_record(name):
            file.record = record_number(name)
        path = file.in_tree
        if path and not _is_under(path, self.private):
            is_linked = path.lower() != os.path.normpath(name).lower()
            if is_linked or file.record or self._is_configured(name):
                file.check_ignored = lambda: self._ignored(path)
        return file

    def _is_configured(self, name: str) -> bool:
        unusual = [path for path in vars(self.paths).values() if path not in _USUAL_NAMES]
        return name.lower() in map(str.lower, unusual + self.included)

    def _is_record(self, name: str) -> bool:
        folder = self.records_folder
        return bool(folder) and name.rpartition("/")[0] == folder and bool(record_number(name))

    def own(self, name: str) -> File:
        """For a name under FOLDER, the file that is ours to write."""
        return self.named(self.everywhere(name)[-1])

    def plain(self, name: str) -> str:
        """A private file's name as it would be in shared memory."""
        if _is_under(name, self.private):
            return FOLDER + name.removeprefix(self.private)
        return name

    def everywhere(self, name: str) -> list[str]:
        """A name under FOLDER, in the repository's memory and then in the private one."""
        return [home + name.removeprefix(FOLDER) for home in self._homes]

    def shared(self, role: Role) -> File:
        """The repository's own main file."""
        return self.named(_NOT_CONFIGURABLE.get(role) or getattr(self.paths, role))

    def main(self, role: Role) -> File:
        """What the default branch writes."""
        if not (self.private and role in BRANCH_FILES):
            return self.shared(role)
        return self.own(_NOT_CONFIGURABLE.get(role) or f"{FOLDER}/{BRANCH_FILES[role]}")

    def in_branch(self, folder: str, role: Role) -> File:
        return self.own(f"{BRANCHES}/{folder}/{BRANCH_FILES[role]}")

    def file_for(self, role: Role) -> File:
        """The file that is written."""
        if role == "progress":
            return self.progress()
        # Private files never meet in a merge, so of those only the progress goes by branch.
        if role in BRANCH_FILES and not self.private and (folder := self.branch().folder):
            return self.in_branch(folder, role)
        return self.main(role)

    def progress(self) -> File:
        """The progress file in force. Until it is first written, it reads as the one before it."""
        branch = self.branch()
        own = self.in_branch(branch.folder, "progress") if branch.folder else self.main("progress")
        if not (branch.folder or self.private) or own.stamp():
            return own
        earlier = []
        if branch.source:
            earlier.append(self.in_branch(branch.source, "progress"))
        if branch.folder:  # With private memory, the repository may have a file for the branch.
            earlier.append(self.named(f"{BRANCHES}/{branch.folder}/{PROGRESS}"))
        for file in (*earlier, self.main("progress"), self.shared("progress")):
            if file.stamp():
                return Inheriting(own, file)
        return own

    def decisions(self) -> File:
        return self.file_for("decisions")

    def branch_folders(self) -> list[str]:
        return [name for place in self.everywhere(BRANCHES) for name in self.names_in(place)]

    def layers(self, role: Role) -> list[File]:
        """All the files that are read as one, the main file first."""
        merged = []
        for folder in self.branch_folders():
            name = f"{folder}/{BRANCH_FILES[role]}"
            if os.path.lexists(os.path.join(self.root, name)):
                merged.append(self.named(name))
        if not (merged or self.private or self.branch().folder):
            return [self.shared(role)]
        return distinct([self.shared(role), self.main(role), *merged, self.file_for(role)])

    def names_in(self, folder: str) -> list[str]:
        place = os.path.join(self.root, folder)
        if not (os.path.isdir(place) and self.relative(folder)):
            return []
        return [f"{folder}/{name}" for name in files.names(place) if name[0] != "."]

    def relative(self, path: str) -> str | None:
        """Where a path really is in the project, however it is spelled; None if it is outside.

        In a worktree, private memory counts as inside, and keeps its absolute path.
        """
        try:
            real = platform.real_path(os.path.join(self.root, path))
        except ValueError:
            return None
        if real.startswith(self.root + "/"):
            return real[len(self.root) + 1 :]
        return real if _is_under(real, self.private) else None

    def inside(self, paths: Iterable[str]) -> list[str]:
        """Those of the paths that are in the project, relative to it."""
        return [relative for path in paths if (relative := self.relative(path))]

    def memory_among(self, paths: Iterable[str]) -> set[str]:
        others = [path for path in paths if not path.startswith(hosts.SETTINGS)]
        return set(others) - set(self.work_among(others))

    def work_among(self, paths: Iterable[str]) -> list[str]:
        """Those of the paths in the tree that are neither memory files nor a host's settings."""
        not_work = (FOLDER + "/", "/", *hosts.SETTINGS)
        others = [path for path in paths if not path.startswith(not_work)]
        if not others:
            return []
        names = [getattr(self.paths, role) for role in (*WORKING_MEMORY, "features")]
        names += self.included
        memory = set(map(str.lower, names + self.inside(names)))
        return [path for path in others if path.lower() not in memory and not self._is_record(path)]


def distinct(found: list[File]) -> list[File]:
    return list({file.name: file for file in found}.values())
