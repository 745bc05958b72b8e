"""Which of the project's files of instructions have the protocol block.

The boot bundle opens with the protocol, so a host with the hooks needs no block. The block is for
when they do not run. So it never changes which of the team's files a host reads.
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
    referrer: str  # A file that imports it or links to it, and so keeps it from being deleted.

    def __str__(self) -> str:
        return f"{self.file.name} has only the protocol block, and hides {self.hidden} from agents"

    @property
    def manual_fix(self) -> str:
        return f"{self.referrer} refers to it. Remove that reference, then delete {self.file.name}."


def _is_blank(path: Path) -> bool:
    """Whether the file is missing, or has nothing but the block."""
    content = instructions.text_of(path)
    return content is not None and not protocol.without_blocks(content).strip()


def _is_ours(path: Path) -> bool:
    return protocol.made_file(path, instructions.text_of(path) or "")


def _only_imports(path: Path, target: Path) -> bool:
    rest = protocol.without_blocks(instructions.text_of(path) or "").strip()
    return bool(instructions.IMPORT.fullmatch(rest)) and target in instructions.imported_by(path)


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


def _staying(root: Path, leaving: Installer, scope: str) -> list[Installer]:
    """The hosts that still have the hooks here, apart from local scope, which writes no block."""
    found = []
    for host in installer.every():
        scopes = set(host.scopes_installed(root)) - {"local"}
        if host is leaving:
            scopes.discard(scope)
        if scopes or host.serves_by_plugin(root):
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
    if not read:
        for path in instructions.in_sight(root):
            if not _is_ours(path):
                own = os.path.relpath(path, root)
                return Place(reason=f"the project has {own}, so no other is made")
        return Place(host.new_instruction_file)
    # A host may pass over an empty file, which the block would end.
    if hidden := _hidden_by(root, read[0]):
        return Place(reason=f"{read[0]} would hide {hidden} from other agents")
    return Place(read[0])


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
        if _is_ours(root / name) and (hidden := _hidden_by(root, name)):
            referrers = instructions.links_to(root, name) + instructions.importers_of(root, name)
            referrer = os.path.relpath(referrers[0], root) if referrers else ""
            found.append(Obstruction(locate(str(root), name), hidden, referrer))
    return found


def mend(root: Path) -> list[tuple[str, list[str]]]:
    """Move the block out of each obstruction. Returns what to say, with the files that changed."""
    report: list[tuple[str, list[str]]] = []
    for obstruction in obstructions(root):
        file, hidden, referrer = obstruction
        if referrer:
            report.append((f"{obstruction}. {obstruction.manual_fix}", []))
            continue
        changed = [file.name]
        if hidden in protocol.file_names(root, installer.every()):
            with contextlib.suppress(Fault):  # The team's file matters more than the block.
                changed += [other.name for other, _ in add(root, hidden)]
        try:
            copy = protocol.remove(root, file, file.read(masked=False))
            note = f"Deleted {file.name}, which had only the protocol and hid {hidden}"
            if copy:
                note += f". Its text is kept in {copy}"
        except Fault as fault:
            note = f"{file.name} still hides {hidden} from agents. {fault}"
        report.append((note, changed))
    return report


def withdraw(root: Path, host: Installer, scope: str, *, dry_run: bool) -> Iterator[str]:
    """Take the block out of the host's files, unless another installation still reads it there.

    The last host takes it out of every file.
    """
    staying = _staying(root, host, scope)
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
