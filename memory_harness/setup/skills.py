"""The hosts' folders of skills: what is in them, and the five that we put there."""

from __future__ import annotations

import contextlib
from pathlib import Path

from memory_harness.hosts import installer
from memory_harness.hosts.installer import Installer
from memory_harness.setup import instructions
from memory_harness.system import files, git, package

_SEAL = "\n<!-- Shipped by Memory Harness; an edited copy is left alone. "


def _sealed(body: str) -> str:
    return f"{body}{_SEAL}{files.digest(body)} -->\n"


def _is_pristine(content: str) -> bool:
    return content == _sealed(content.rpartition(_SEAL)[0])


def _read(path: Path) -> str:
    return instructions.text_of(path) or ""


def in_project(root: Path) -> dict[str, str]:
    """The text of each skill that any host would load, by its path in the project."""
    folders = dict.fromkeys(host.skills(root, "project") for host in installer.every())
    texts = {}
    for folder in folders:
        for path in sorted(folder.glob("*/SKILL.md")):
            if path.resolve().is_relative_to(root):
                texts[str(path.relative_to(root))] = _read(path)
    return texts


def users_own(root: Path) -> list[str]:
    return [path for path, content in in_project(root).items() if not _is_pristine(content)]


def _ours(host: Installer, root: Path, scope: str) -> list[tuple[Path, Path]]:
    """Each skill's file in the package, with the place where the host looks for it."""
    sources = sorted(Path(package.shipped("config/skills")).glob("*.md"))
    return [(source, host.skills(root, scope) / source.stem / "SKILL.md") for source in sources]


def folders(host: Installer, root: Path, scope: str) -> list[Path]:
    return [target.parent for _, target in _ours(host, root, scope)]


def _may_replace(target: Path, *, hidden: bool) -> bool:
    if not _is_pristine(_read(target)):
        return False
    is_the_teams = (
        hidden and not target.with_name(".gitignore").exists() and git.is_tracked(str(target))
    )
    return not is_the_teams


def are_outdated(host: Installer, root: Path, scope: str, *, uncommitted: bool) -> bool:
    """Whether `ship` would replace a skill that another release wrote."""
    hidden = uncommitted and scope != "user"
    return any(
        _read(target) != _sealed(source.read_text(encoding="utf-8"))
        and _may_replace(target, hidden=hidden)
        for source, target in _ours(host, root, scope)
    )


def ship(host: Installer, root: Path, scope: str, *, uncommitted: bool) -> list[Path]:
    """Write our skills, leaving alone any that the user has edited. Returns their folders."""
    placed = []
    hidden = uncommitted and scope != "user"
    for source, target in _ours(host, root, scope):
        ignore = target.with_name(".gitignore")
        if target.exists() and not _may_replace(target, hidden=hidden):
            continue
        if hidden:  # This comes first, so that git never sees the skill.
            target.parent.mkdir(parents=True, exist_ok=True)
            ignore.write_text("*\n")
        elif scope == "project":
            ignore.unlink(missing_ok=True)
        content = _sealed(source.read_text(encoding="utf-8"))
        if _read(target) != content:
            files.replace(str(target), content.encode())
        placed.append(target.parent)
    return placed


def withdraw(host: Installer, root: Path, scope: str) -> list[Path]:
    """Remove our skills. Returns those that stay because they have been edited."""
    for other in installer.every():
        is_installed_too = other is not host and scope in other.scopes_installed(root)
        if is_installed_too and other.skills(root, scope) == host.skills(root, scope):
            return []
    kept = []
    for _, target in _ours(host, root, scope):
        ignore = target.with_name(".gitignore")
        if target.exists():
            if scope == "local" and not ignore.exists():
                continue  # It is the team's copy.
            if not _is_pristine(_read(target)):
                kept.append(target)
                continue
            target.unlink()
        if _read(ignore) in ("*\n", ""):  # Ours, even where a run was cut off as it wrote it.
            ignore.unlink(missing_ok=True)
        for folder in target.parents[:3]:
            with contextlib.suppress(OSError):  # It contains something else, or is gone already.
                folder.rmdir()
    return kept
