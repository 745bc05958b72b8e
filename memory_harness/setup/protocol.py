"""The marked block in a host's file of instructions. It follows the settings."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from memory_harness import hosts
from memory_harness.errors import Fault
from memory_harness.hosts import installer
from memory_harness.hosts.installer import Installer
from memory_harness.memory.footprint import BEGIN, END
from memory_harness.project import config_schema, inventory
from memory_harness.project.config_schema import Config
from memory_harness.project.file import File
from memory_harness.project.locations import (
    BRANCHES,
    CONFIG,
    FOLDER,
    RULES,
    Locations,
    locate,
    own_file,
    private_home_at,
    state_folder,
)
from memory_harness.setup import instructions
from memory_harness.state import history
from memory_harness.state.store import Store
from memory_harness.system import git_files, package
from memory_harness.text import redact

# A match never crosses a second opening mark, as what follows an unclosed block is the user's.
_BLOCK = re.compile(rf"(?ms)^{BEGIN}[ \t]*$(?:(?!{BEGIN}).)*?^{END}")
_OPENING = re.compile(rf"(?m)^{BEGIN}")


def settings(root: Path) -> Config:
    """The settings in force. Opening a `Project` would write a cache, even in a dry run."""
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
        rules=f"{BRANCHES}/*/RULES.md, {RULES}" if config.memory.per_branch else RULES,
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
    elif file.stamp():
        file.amend(f"{content}\n{_block(root)}\n")
    else:
        file.amend(f"{_block(root)}\n")
    return True


def is_in(content: str) -> bool:
    return bool(_BLOCK.search(content))


def made_file(path: Path, content: str) -> bool:
    """Whether the file is only there for the block. A blank one of the user's has a gap first."""
    found = _BLOCK.match(content)
    return found is not None and not content[found.end() :].strip() and not path.is_symlink()


def file_names(root: Path, readers: Iterable[Installer]) -> list[str]:
    """Those of these hosts' files that may have the block."""
    names = (name for host in readers for name in instructions.names(host, root))
    return [name for name in dict.fromkeys(names) if name.startswith(hosts.INSTRUCTIONS)]


def files_with_block(root: Path) -> Iterator[tuple[File, str]]:
    """Each file that has the block, with its text. One may be a link to another."""
    named = (locate(str(root), name) for name in file_names(root, installer.every()))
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
    found = files_with_block(root)
    block = _block(root)
    return [file for file, content in found if set(_BLOCK.findall(content)) != {block}]


def refresh(root: Path) -> list[str]:
    """Rewrite each block that is out of date. Returns what to tell the user."""
    report = []
    block = _block(root)
    for file in outdated(root):
        try:
            content = file.read(masked=False)
            _keep_if_edited(root, file, content)
            file.amend(_BLOCK.sub(lambda _: block, content))
            report.append(f"Updated the protocol in {file.name}")
        except (OSError, Fault) as error:
            report.append(f"The protocol in {file.name} is out of date, and stays so: {error}")
    return report


def _keep_if_edited(root: Path, file: File, content: str) -> str:
    """Keep a copy of the block before it goes, as someone may have written between the marks."""
    is_edited = set(_BLOCK.findall(content)) != {_block(root)}
    if not (is_edited and (root / FOLDER).is_dir()):
        return ""
    blocks = redact.redact("\n".join(_BLOCK.findall(content)))
    data = f"{blocks}\n".encode()
    name = history.keep(Store(str(root)), history.REPLACED, Path(file.name).name, data)
    return os.path.relpath(f"{state_folder(str(root))}/{name}", root)


def remove(root: Path, file: File, content: str) -> str:
    """Returns the path of the block's copy, if one had to be kept."""
    try:
        copy = _keep_if_edited(root, file, content)
    except Fault as fault:
        raise Fault(
            f"The protocol stays in {file.name}: it may hold your words, and no copy can be kept. "
            f"{fault} Then run this again."
        ) from None
    # An import does not keep the file: left empty, it could hide the file that imports it.
    if made_file(root / file.name, content) and not instructions.links_to(root, file.name):
        Path(file.confined()).unlink()
    else:
        file.amend(without_blocks(content))
    return copy


def without_blocks(content: str) -> str:
    """Also without the line breaks that `add` put before each block."""
    while found := _BLOCK.search(content):
        before = content[: found.start()]
        after = content[found.end() :]
        has_gap_before = before == "\n" or before.endswith("\n\n")
        has_gap_or_end_after = after[1:2] in ("", "\n")
        if not after:
            before = before.removesuffix("\n\n")
        elif has_gap_before and has_gap_or_end_after:
            before = before[:-1]
        content = before + after.removeprefix("\n")
    return content
