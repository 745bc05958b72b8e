"""The marked block in a host's file of instructions. It follows the settings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from memory_harness.errors import Fault
from memory_harness.hosts import installer
from memory_harness.hosts.installer import Installer
from memory_harness.memory.footprint import BEGIN, END
from memory_harness.project import config_schema, inventory
from memory_harness.project.config_schema import Config
from memory_harness.project.file import File
from memory_harness.project.locations import (
    CONFIG,
    FOLDER,
    Locations,
    locate,
    own_file,
    private_home_at,
)
from memory_harness.state import history
from memory_harness.state.store import Store
from memory_harness.system import git_files, package
from memory_harness.text import redact

# Never across a second opening mark: what follows an unclosed block is the user's.
_BLOCK = re.compile(rf"(?ms)^{BEGIN}[ \t]*$(?:(?!{BEGIN}).)*?^{END}")
_OPENING = re.compile(rf"(?m)^{BEGIN}")


def settings(root: Path) -> Config:
    """As the hooks see them. Opening the project would write a cache, even in a dry run."""
    try:
        file = own_file(str(root), private_home_at(str(root)), CONFIG)
        return config_schema.parse(file.read(masked=False), CONFIG)[0]
    except Fault:
        return Config()


def asks_for_commits(config: Config, *, in_git: bool) -> bool:
    return in_git and config.stop.dirty != "off" and config.stop.max_refusals > 0


def _block(root: Path) -> str:
    config = settings(root)
    locations = Locations(str(root), config)
    commits = asks_for_commits(config, in_git=bool(git_files.checkout_top(str(root))))
    options = "--done TEXT --next TEXT"
    template = Path(package.shipped("config/protocol.md")).read_text(encoding="utf-8")
    words = template.format(
        progress=locations.progress().name,
        decisions=inventory.decisions_name(locations),
        ending=f"handoff PATH... {options} -m MESSAGE" if commits else f"checkpoint {options}",
    )
    return f"{BEGIN}\n{words}{END}"


def add(root: Path, file: File) -> bool:
    """Append the block if the file has none. Returns whether it did."""
    content = file.read(masked=False)
    if _BLOCK.search(content):
        return False
    if _OPENING.search(content):
        raise Fault(f"the block in {file.name} has no end. Put the line {END} after it.")
    # The line breaks around the block record how the file ended, and whether there was one.
    if content and not content.endswith("\n"):
        file.amend(f"{content}\n\n{_block(root)}")
    else:
        file.amend(content + "\n" * bool(file.stamp()) + _block(root) + "\n")
    return True


def _holders(root: Path, hosts: Iterable[Installer]) -> Iterator[tuple[File, str]]:
    """Each file that has the block, with its text. One may be a link to another."""
    named = (locate(str(root), name) for host in hosts for name in host.instruction_files)
    for file in {file.path: file for file in named}.values():
        try:
            content = file.read(masked=False)
        except Fault:
            continue  # `init` and `install` say so when it is the host's own file.
        if _BLOCK.search(content):
            yield file, content


def outdated(root: Path) -> list[File]:
    if private_home_at(str(root)):
        return []  # The block is the repository's own.
    holders = _holders(root, installer.every())
    block = _block(root)
    return [file for file, content in holders if set(_BLOCK.findall(content)) != {block}]


def refresh(root: Path) -> list[str]:
    """Rewrite each block that is out of date. Returns what to tell the user."""
    said = []
    block = _block(root)
    for file in outdated(root):
        try:
            content = file.read(masked=False)
            _keep(root, file, content)
            file.amend(_BLOCK.sub(lambda _: block, content))
            said.append(f"Updated the protocol in {file.name}")
        except (OSError, Fault) as error:
            said.append(f"The protocol in {file.name} is out of date, and stays so: {error}")
    return said


def _keep(root: Path, file: File, content: str) -> None:
    """Someone may have written between the marks."""
    is_edited = set(_BLOCK.findall(content)) != {_block(root)}
    if is_edited and (root / FOLDER).is_dir():
        blocks = redact.redact("\n".join(_BLOCK.findall(content)))
        data = f"{blocks}\n".encode()
        history.keep(Store(str(root)), history.REPLACED, Path(file.name).name, data)


def withdraw(root: Path, host: Installer, scope: str, *, dry_run: bool) -> Iterator[str]:
    """Take the block out of the host's files, unless another installation still reads it there."""
    readers = {
        locate(str(root), other.instructions(root)).path: other
        for other in installer.every()
        if set(other.scopes_installed(root)) - {"local", scope if other is host else ""}
        or other.has_plugin(root)
    }
    for file, content in list(_holders(root, [host])):
        if reader := readers.get(file.path):
            yield f"The protocol stays in {file.name}, which {reader.title} still reads."
        elif dry_run:
            yield f"Would remove the protocol from {file.name}"
        else:
            remove(root, file, content)
            yield f"Removed the protocol from {file.name}"


def remove(root: Path, file: File, content: str) -> None:
    try:
        _keep(root, file, content)
    except Fault as fault:
        raise Fault(
            f"The protocol stays in {file.name}: it may hold your words, and no copy can be kept. "
            f"{fault} Then run this again."
        ) from None
    held_nothing_else = _BLOCK.fullmatch(content.rstrip("\n"))
    if held_nothing_else and not (root / file.name).is_symlink():
        Path(file.confined()).unlink()
    else:
        file.amend(_without_blocks(content))


def _without_blocks(content: str) -> str:
    while found := _BLOCK.search(content):
        before = content[: found.start()]
        after = content[found.end() :]
        if not after:
            before = before.removesuffix("\n\n")
        elif after[1:2] in ("", "\n") and (before == "\n" or before.endswith("\n\n")):
            before = before[:-1]
        content = before + after.removeprefix("\n")
    return content
