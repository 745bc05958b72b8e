"""Which of the project's files of instructions have the protocol block.

The boot bundle opens with the protocol, so a host with the hooks needs no block. The block is for
when they do not run. So it is left out wherever it would hide a file or be read twice.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from memory_harness.errors import Fault
from memory_harness.hosts import installer
from memory_harness.hosts.installer import Installer
from memory_harness.project.file import File
from memory_harness.project.locations import locate
from memory_harness.setup import instructions, protocol


class Place(NamedTuple):
    """The file for a host's block, or else the reason why there is none."""

    name: str = ""
    reason: str = ""


class Obstruction(NamedTuple):
    """A file that has nothing but the block, and keeps some host from the team's own."""

    file: File
    hidden: str

    def __str__(self) -> str:
        return f"{self.file.name} has only the protocol block, and hides {self.hidden} from agents"


def _is_blank(path: Path) -> bool:
    """Whether the file is missing, or has nothing but the block."""
    content = instructions.text_of(path)
    return content is not None and not protocol.without_blocks(content).strip()


def _only_imports(path: Path, target: Path) -> bool:
    rest = protocol.without_blocks(instructions.text_of(path) or "").strip()
    found = instructions.IMPORT.fullmatch(rest)
    return found is not None and os.path.normpath(path.parent / found[1]) == str(target)


def _hidden_by(root: Path, name: str) -> str:
    """A file with the team's words that this one hides, if this has no words of the team's."""
    if _is_blank(root / name):
        for path in instructions.outranked_by(root, name):
            if not (_is_blank(path) or _only_imports(path, root / name)):
                return os.path.relpath(path, root)
    return ""


def _has_block(root: Path, name: str) -> bool:
    return protocol.is_in(instructions.text_of(root / name) or "")


def _with_copies(root: Path, name: str) -> list[File]:
    """The file, and the others with the same words of the team's.

    Copilot CLI sends equal files once. A block in only one would make it send those words twice.
    """
    found = [name]
    content = instructions.text_of(root / name)
    if content and not _is_blank(root / name):
        others = protocol.file_names(root, installer.every())
        found += [other for other in others if instructions.text_of(root / other) == content]
    located = (locate(str(root), one) for one in found)
    unique: dict[str, File] = {}
    for file in located:
        if file.allowed or not unique:
            unique.setdefault(file.path, file)
    return list(unique.values())


def _in_use(root: Path, leaving: Installer | None = None, scope: str = "") -> list[Installer]:
    """The hosts that have the hooks here, apart from local scope, which writes no block."""
    found = []
    for host in installer.every():
        scopes = set(host.scopes_installed(root)) - {"local"}
        if host is leaving:
            scopes.discard(scope)
        if scopes or host.has_plugin(root):
            found.append(host)
    return found


def _best_first(root: Path, names: Iterable[str]) -> list[str]:
    """Those of the files that may have the block. The more hosts read one, the better it is."""
    read = [name for host in installer.every() for name in instructions.read_by(host, root)]
    allowed = protocol.file_names(root, installer.every())
    return sorted((name for name in names if name in allowed), key=read.count, reverse=True)


def place_for(root: Path, host: Installer) -> Place:
    read = _best_first(root, instructions.read_by(host, root))
    for name in read:
        if _has_block(root, name):
            return Place(name)
    reason = ""
    for name in read or [host.new_instruction_file]:
        reason = _objection(root, name)
        if not reason:
            return Place(name)
    return Place(reason=reason)


def _objection(root: Path, name: str) -> str:
    if hidden := _hidden_by(root, name):
        return f"{name} would hide {hidden} from other agents"
    changed = [file.name for file in _with_copies(root, name)]
    for host in _in_use(root):
        read = instructions.read_by(host, root)
        rank = next((rank for rank in host.instruction_ranks(root) if name in rank), ())
        would_read = not set(read).isdisjoint([*changed, *rank])
        # A new file is a copy of any other that has only the block.
        others = [one for one in read if not (_is_blank(root / name) and _is_blank(root / one))]
        if would_read and any(_has_block(root, other) for other in others):
            return f"{host.title} would read it twice"
    return ""


def add(root: Path, name: str) -> Iterator[tuple[File, bool]]:
    """Yields each file that got the block, and whether it existed before."""
    for file in _with_copies(root, name):
        existed = bool(file.stamp())
        if protocol.add(root, file):
            yield file, existed


def obstructions(root: Path) -> list[Obstruction]:
    """An earlier release made such files, and a team may add its own file after ours."""
    found = []
    for name in protocol.file_names(root, installer.every()):
        is_ours = protocol.made_file(root / name, instructions.text_of(root / name) or "")
        if is_ours and (hidden := _hidden_by(root, name)):
            found.append(Obstruction(locate(str(root), name), hidden))
    return found


def mend(root: Path) -> list[tuple[str, list[str]]]:
    """Move the block out of each obstruction. Returns what to say, with the files that changed."""
    report = []
    for file, hidden in obstructions(root):
        changed = [file.name]
        if hidden in protocol.file_names(root, installer.every()):
            with contextlib.suppress(Fault):  # The team's file matters more than the block.
                changed += [other.name for other, _ in add(root, hidden)]
        try:
            protocol.remove(root, file, file.read(masked=False))
            note = f"Took the protocol out of {file.name}, which had nothing else and hid {hidden}"
        except Fault as fault:
            note = f"{file.name} still hides {hidden} from agents. {fault}"
        report.append((note, changed))
    return report


def remove_repeats(root: Path, host: Installer) -> Iterator[str]:
    """Leave one block among the files that the host reads. Yields each file that lost its own."""
    read = _best_first(root, instructions.read_by(host, root))
    carriers = [name for name in read if _has_block(root, name)]
    for name in carriers[1:]:
        is_copy = instructions.text_of(root / name) == instructions.text_of(root / carriers[0])
        if not is_copy and _has_block(root, name):
            for file in _with_copies(root, name):
                protocol.remove(root, file, file.read(masked=False))
                yield file.name


def withdraw(root: Path, host: Installer, scope: str, *, dry_run: bool) -> Iterator[str]:
    """Take the block out of the host's files, unless another installation still reads it there.

    The last host takes it out of every file.
    """
    staying = _in_use(root, host, scope)
    readers = {}
    for other in staying:
        for name in instructions.read_by(other, root):
            readers.update(dict.fromkeys((file.path for file in _with_copies(root, name)), other))
    own = protocol.file_names(root, [host] if staying else installer.every())
    paths = {file.path for name in own for file in _with_copies(root, name)}
    for file, content in list(protocol.files_with_block(root)):
        if file.path not in paths:
            continue
        if reader := readers.get(file.path):
            yield f"The protocol stays in {file.name}, which {reader.title} still reads."
        elif dry_run:
            yield f"Would remove the protocol from {file.name}"
        else:
            protocol.remove(root, file, content)
            yield f"Removed the protocol from {file.name}"
