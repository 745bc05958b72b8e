"""What `install` and `uninstall` note of themselves, in case they are interrupted."""

from __future__ import annotations

from pathlib import Path

from memory_harness import hosts
from memory_harness.hosts.installer import Installer, Plan
from memory_harness.project.locations import (
    vault,
)
from memory_harness.setup import (
    private,
    skills,
)
from memory_harness.system import git_files, platform


def command(verb: str, host: Installer, scope: str | None) -> str:
    typed = f"memory-harness {verb}"
    if host.name != hosts.NAMES[0]:
        typed += f" --host {host.name}"
    return f"{typed} --scope {scope}" if scope else typed


def subject(host: Installer, scope: str) -> str:
    return f"{host.name}-user" if scope == "user" else host.name


def places(host: Installer, root: Path, scope: str, plan: Plan) -> list[Path]:
    """The folders outside the memory in which a change of this host's hooks writes."""
    found = [plan.path.resolve().parent, *skills.folders(host, root, scope)]
    found += [(root / name).resolve().parent for name in host.instruction_files]
    found += [Path(platform.data(name)) for name in ("hooks", "bin", "receipts")]
    if git_files.checkout_top(str(root)):
        repository = private.repository_at(root)
        found += [Path(repository.common_folder(), "info"), Path(vault(repository))]
    return found
