"""Skills, in the SKILL.md format that the hosts share: the user's own, and the four we ship."""

from __future__ import annotations

import contextlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

from memory_harness.errors import Fault
from memory_harness.hosts import installer
from memory_harness.hosts.installer import Installer
from memory_harness.system import files, package
from memory_harness.text import decoding

_SEAL = "\n<!-- Shipped by Memory Harness; an edited copy is left alone. {} -->\n"


@dataclass
class Skill:
    name: str
    description: str
    path: Path
    shipped: bool


def _is_pristine(content: str) -> bool:
    body = content.rpartition(_SEAL[:30])[0]
    return content == body + _SEAL.format(files.digest(body))


def _read(path: Path) -> str:
    try:
        return decoding.decode(files.read(str(path)) or b"", str(path))
    except (Fault, OSError):
        return ""


def in_project(root: Path) -> list[Skill]:
    found = []
    for folder in dict.fromkeys(host.skills(root, "project") for host in installer.every()):
        for path in sorted(folder.glob("*/SKILL.md")):
            if path.resolve().is_relative_to(root):
                content = _read(path)
                said = re.search(r"(?m)^description:[ >|-]*\n?(.*)", content)
                description = (
                    said[1].strip().removeprefix('"').removesuffix('"').replace('\\"', '"')
                    if said
                    else ""
                )
                found.append(Skill(path.parent.name, description, path, _is_pristine(content)))
    return found


def render(
    name: str, description: str, steps: list[str], template: str, criteria: list[str]
) -> str:
    numbered = [f"{number}. {step}" for number, step in enumerate(steps, 1)]
    sections = {
        "Steps": numbered or ["<!-- List the steps in order. -->"],
        "Template": [template or "<!-- Show the shape of the result. -->"],
        "Acceptance": [f"- {c}" for c in criteria] or ["<!-- Say how to tell that it is done. -->"],
    }
    quoted = json.dumps(description, ensure_ascii=False)  # JSON strings are valid YAML.
    body = "".join(
        f"\n## {title}\n\n" + "\n".join(lines) + "\n" for title, lines in sections.items()
    )
    return f"---\nname: {name}\ndescription: {quoted}\n---\n{body}"


def _ours(host: Installer, root: Path, scope: str) -> list[tuple[Path, Path]]:
    sources = sorted(Path(package.shipped("config/skills")).glob("*.md"))
    return [(source, host.skills(root, scope) / source.stem / "SKILL.md") for source in sources]


def ship(host: Installer, root: Path, scope: str) -> list[Path]:
    """Write our skills, leaving alone any that the user has edited. Returns their folders."""
    placed = []
    for source, target in _ours(host, root, scope):
        body = source.read_text(encoding="utf-8")
        content, present = body + _SEAL.format(files.digest(body)), target.exists()
        if not present or _is_pristine(_read(target)):
            if _read(target) != content:
                files.replace(str(target), content.encode())
            ignore = target.with_name(".gitignore")
            if scope == "local" and not present:
                ignore.write_text("*\n")  # A local install leaves nothing to commit.
            elif scope == "project":
                ignore.unlink(missing_ok=True)
            placed.append(target.parent)
    return placed


def withdraw(host: Installer, root: Path, scope: str) -> list[Path]:
    """Remove our skills. Returns those that stay because they have been edited."""
    kept: list[Path] = []
    for other in installer.every():
        shares = other is not host and scope in other.scopes_installed(root)
        if shares and other.skills(root, scope) == host.skills(root, scope):
            return kept
    for _, target in _ours(host, root, scope):
        ignore = target.with_name(".gitignore")
        if not target.exists() or (scope == "local" and not ignore.exists()):
            continue
        if not _is_pristine(_read(target)):
            kept.append(target)
            continue
        target.unlink()
        ignore.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            target.parent.rmdir()
            target.parent.parent.rmdir()
            target.parent.parent.parent.rmdir()
    return kept
