"""Telling the user, once, that the installed hooks are not those of this release."""

from __future__ import annotations

from pathlib import Path

from memory_harness import __version__
from memory_harness.errors import Fault
from memory_harness.hosts import executables, installer
from memory_harness.messages import TAG
from memory_harness.project.locations import ARCHIVE
from memory_harness.project.project import Project


def take(project: Project, host_name: str) -> list[str]:
    """The notice, if one is due. It is not due again in this project for this host and release."""
    record = f"cache/outdated-{host_name}.json"
    try:
        command = _updating_command(project, host_name)
        told = project.store.read(record)
        if not command:
            if told:
                project.store.remove(record)
            return []
        if (told.get("command"), told.get("release")) == (command, __version__):
            return []
        project.store.write(record, {"command": command, "release": __version__})
    except (Fault, OSError):
        return []  # The bundle matters more, and `doctor` reports whatever is broken.
    return [
        f"{TAG} rules may not be enforced, as the installed hooks are out of date; "
        f"run `{command}` to update them."
    ]


def updating_commands(project: Project) -> list[str]:
    """One for each host whose hooks are installed here and out of date."""
    try:
        hosts = [host for host in installer.every() if host.installed_files(Path(project.root))]
        commands = [_updating_command(project, host.name) for host in hosts]
    except (Fault, OSError):
        return []  # `doctor` reports whatever is broken.
    return [command for command in commands if command]


def _updating_command(project: Project, host_name: str) -> str:
    """Empty if the hooks are up to date."""
    host = installer.load(host_name)
    files = host.installed_files(Path(project.root))
    if project.locations.private and host.uncommitted_scope != "project":
        files.pop("project", None)  # That file is the repository's, and not this user's to update.
    scopes = [scope for scope, file in files.items() if file.is_outdated]
    if "project" in files and _has_union_merges(project):
        scopes.insert(0, "project")
    if not scopes and not executables.are_outdated():
        return ""
    if not files:
        return "memory-harness doctor --fix"  # A plugin runs the hooks; `install` would add more.
    scope = (scopes or list(files))[0]
    return host.typed("install", None if scope == "project" else scope)


def _has_union_merges(project: Project) -> bool:
    """Whether git is still told to merge the memory in the way that brings deleted entries back."""
    attributes = project.locations.named(".gitattributes").read_bytes() or b""
    return f"/{ARCHIVE}/decisions-*.md merge=union".encode() in attributes
