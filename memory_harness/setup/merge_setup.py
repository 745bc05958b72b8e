"""Telling git how to merge the memory files: attributes, and the driver that they name."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.memory.footprint import ATTRIBUTES, DRIVER
from memory_harness.project.file import File
from memory_harness.project.locations import (
    ARCHIVE,
    BOOT,
    BRANCH_FILES,
    BRANCHES,
    CONFIG,
    NOTES,
    RULES,
)
from memory_harness.project.project import Project
from memory_harness.system import git, platform

_SECTION = f"merge.{DRIVER}"
# A driver that fails would leave a conflict with no markers, so git's own merge comes after it.
COMMAND = (
    f'h="$HOME/{platform.DATA_UNDER_HOME}/bin/memory-harness"; '
    '[ -x "$h" ] && "$h" merge-driver -- %O %A %B %P && exit 0; '
    "exec git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
)


def _lines(project: Project, prefix: str) -> list[tuple[str, str]]:
    """Lists get `union`, which also works for a teammate without the tool. Later lines win."""
    shared = project.locations.shared
    appended = [shared(role).name for role in ("decisions", "lessons", "preferences")]
    appended += [f"{ARCHIVE}/decisions-*.md", f"{BRANCHES}/*/*.md"]
    rewritten = [shared("progress").name, shared("tasks").name, CONFIG, RULES]
    rewritten += [f"{BOOT}/*.md", f"{NOTES}/**/*.md"]
    rewritten += [f"{BRANCHES}/*/{BRANCH_FILES[role]}" for role in ("progress", "tasks")]
    pairs = [(name, "union") for name in appended] + [(name, DRIVER) for name in rewritten]
    patterns = ((f"/{prefix}{name}", way) for name, way in pairs)
    return [(f'"{pattern}"' if " " in pattern else pattern, way) for pattern, way in patterns]


def add_attributes(project: Project, *, committed: bool) -> File | None:
    """Returns the file, if it changed. A path that has attributes of the user's is left alone."""
    repository = project.repository
    if committed:
        file, prefix = project.locations.named(ATTRIBUTES), ""
    elif repository:
        file, prefix = in_gits_folder(repository, "attributes"), repository.prefix
    else:
        return None
    content = file.read(masked=False)
    lines = [
        f"{p} merge={way}\n"
        for p, way in _lines(project, prefix)
        if f"\n{p} " not in f"\n{content}"
    ]
    if lines:
        file.write(content + "\n" * bool(content and not content.endswith("\n")) + "".join(lines))
    return file if lines else None


def in_gits_folder(repository: git.Repository, name: str) -> File:
    path = f"{repository.common_folder()}/info/{name}"
    return File(path, path, None, allowed=True)


def _config(folder: str, scope: str, *arguments: str) -> bytes | None:
    where = "--global" if scope == "user" else "--local"
    return git.Repository(folder, folder).run("config", where, *arguments)


def define(root: str, scope: str) -> list[str]:
    """Returns what to tell the user."""
    if scope != "user" and not git.checkout_top(root):
        return []
    if _config(root, scope, "--get", f"{_SECTION}.driver") == f"{COMMAND}\n".encode():
        return []
    if _config(root, scope, f"{_SECTION}.driver", COMMAND) is None:
        return ["git's settings cannot be written, so memory files may conflict in a merge."]
    whose = "your" if scope == "user" else "this clone's"
    return [f"Added a merge driver for the memory files to {whose} git settings"]


def undefine(root: str, scope: str) -> list[str]:
    """The attributes stay: without the driver they mean an ordinary text merge."""
    try:
        removed = _config(root, scope, "--remove-section", _SECTION) is not None
    except Fault:
        return []  # A missing git must not keep anyone from uninstalling.
    return ["Removed the merge driver from git's settings"] * removed


def lacks_attributes(project: Project) -> bool:
    repository, name = project.repository, project.locations.shared("progress").name
    if repository is None or project.locations.private:
        return False
    given = repository.lines("check-attr", "merge", "--", repository.prefix + name)
    return "".join(given).endswith("unspecified")


def lacks_driver(project: Project) -> bool:
    repository = None if project.locations.private else project.repository
    return bool(repository and repository.lines("config", f"{_SECTION}.driver") != [COMMAND])
