"""What `install` and `uninstall` note of themselves, in case they are interrupted."""

from __future__ import annotations

from pathlib import Path

from memory_harness.hosts.installer import Installer, Plan, every
from memory_harness.project.locations import vault
from memory_harness.setup import private, protocol, skills
from memory_harness.system import git_files, platform


def subject(host: Installer, scope: str) -> str:
    """Which note is this change's. The user's scope has one of its own."""
    return f"{host.name}-user" if scope == "user" else host.name


def places(host: Installer, root: Path, scope: str, plan: Plan) -> list[Path]:
    """The folders outside the memory in which a change of this host's hooks writes."""
    folders = [plan.path.resolve().parent, *skills.folders(host, root, scope)]
    folders += [(root / name).resolve().parent for name in protocol.file_names(root, every())]
    folders += [Path(platform.data(name)) for name in ("hooks", "bin", "receipts")]
    if git_files.checkout_top(str(root)):
        repository = private.repository_at(root)
        folders += [Path(repository.common_folder(), "info"), Path(vault(repository))]
    return folders
