"""Which files of standing instructions a host reads, and how one of them affects another."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from memory_harness.errors import Fault
from memory_harness.hosts import installer
from memory_harness.hosts.installer import Installer, Ranks
from memory_harness.system import files, git, git_files, platform
from memory_harness.text import decoding

IMPORT = re.compile(r"(?<!\S)@(?:\./)?([\w./-]+\.md)\b")


def names(host: Installer, root: Path) -> list[str]:
    return [name for rank in host.instruction_ranks(root) for name in rank]


def text_of(path: Path) -> str | None:
    """None if the file cannot be read. It may then say anything."""
    try:
        return decoding.decode(files.read(str(path)) or b"", str(path))
    except (Fault, OSError):
        return None


def _first_present(ranks: Ranks, folder: Path) -> list[str]:
    for rank in ranks:
        if present := [name for name in rank if os.path.isfile(folder / name)]:
            return present
    return []


def imported_by(path: Path) -> list[Path]:
    imported = IMPORT.findall(text_of(path) or "")
    return [Path(os.path.normpath(path.parent / name)) for name in imported]


def read_by(host: Installer, root: Path) -> list[str]:
    """The files in the project's own folder that reach the host's model."""
    found = _first_present(host.instruction_ranks(root), root)
    if host.follows_imports:
        for name in list(found):
            found += [os.path.relpath(path, root) for path in imported_by(root / name)]
    return [name for name in dict.fromkeys(found) if os.path.isfile(root / name)]


def in_sight(root: Path) -> list[Path]:
    """Every host's files in the project, below it, and above it in the repository."""
    known = list(dict.fromkeys(name for host in installer.every() for name in names(host, root)))
    paths = (folder / name for folder in _folders_in_sight(root, set(known)) for name in known)
    users_own = Path(os.path.realpath(platform.home()), ".claude/CLAUDE.md")
    return [path for path in dict.fromkeys(paths) if os.path.lexists(path) and path != users_own]


def links_to(root: Path, name: str) -> list[Path]:
    real = os.path.realpath(root / name)
    return [path for path in in_sight(root) if path.is_symlink() and os.path.realpath(path) == real]


def importers_of(root: Path, name: str) -> list[Path]:
    return [path for path in in_sight(root) if root / name in imported_by(path)]


def outranked_by(root: Path, name: str) -> list[Path]:
    """The files that some host would read if the project had no file of this name.

    Claude Code and OpenCode 1 choose one rank for all folders from the one that they are started
    in upwards, so a file also hides those above and below it.
    """
    rankings = [host.instruction_ranks(root) for host in installer.every()]
    rankings = [ranks for ranks in rankings if any(name in rank for rank in ranks[:-1])]
    known = {other for ranks in rankings for rank in ranks for other in rank}
    if not known:
        return []
    found = []
    for folder in _folders_in_sight(root, known):
        for ranks in rankings:
            place = next(number for number, rank in enumerate(ranks) if name in rank)
            stronger = [other for rank in ranks[: place + 1] for other in rank]
            if folder == root:
                stronger.remove(name)
            if not _first_present([stronger], folder):
                found += [folder / other for other in _first_present(ranks[place + 1 :], folder)]
    return list(dict.fromkeys(found))


def _folders_in_sight(root: Path, known: set[str]) -> list[Path]:
    """The project, the repository's folders above it, and those below with one of the files."""
    top = git_files.checkout_top(str(root))
    above = [folder for folder in root.parents if not top or folder.is_relative_to(top)]
    below = set()
    for path in _files_below(root, top):
        for name in known:
            if path.endswith(f"/{name}"):
                below.add(root / path.removesuffix(name))
    return [root, *above, *sorted(below)]


def _files_below(root: Path, top: str | None) -> Iterator[str]:
    if top:
        with contextlib.suppress(Fault):  # Without git, the folders are walked.
            yield from git.Repository(top, str(root)).not_ignored()
            return
    for place, folders, found in os.walk(root):
        folders[:] = [name for name in folders if name not in (".git", ".venv", "node_modules")]
        inside = os.path.relpath(place, root)
        yield from (os.path.normpath(f"{inside}/{name}") for name in found)
