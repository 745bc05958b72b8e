"""Copilot CLI's hooks file, which is ours alone, and whether the client will load it."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from memory_harness.hosts.client import Client, untested_before
from memory_harness.hosts.common import read_settings
from memory_harness.hosts.copilot.adapter import (
    EDIT_TOOLS,
    EVENTS,
    FROM_PROJECT,
    hook_files,
    user_folder,
)
from memory_harness.hosts.copilot.rows import START_SECONDS
from memory_harness.hosts.installer import Condition, Installer, Probe, seconds, shared_skills
from memory_harness.hosts.json_installer import JsonInstaller
from memory_harness.hosts.json_settings import Additions, Entry, SettingsFile
from memory_harness.system import git_files

_ENTRIES = [
    Entry(
        event,
        hook,
        {"timeoutSec": seconds(hook) + START_SECONDS * (hook == "prompt")},
        "|".join(EDIT_TOOLS) if hook == "pre-tool" else "",
    )
    # A tool that fails has an event of its own.
    for hook, event in (*EVENTS.items(), ("step", "postToolUseFailure"))
]


def _is_trusted(root: Path) -> bool:
    if os.environ.get("COPILOT_ALLOW_ALL") == "true":
        return True
    listed = read_settings(f"{user_folder()}/config.json", comments=True).get("trustedFolders")
    folders = [name for name in listed if isinstance(name, str)] if isinstance(listed, list) else []
    return any(root.is_relative_to(os.path.realpath(folder)) for folder in folders)


class CopilotInstaller(JsonInstaller):
    name = "copilot"
    title = "Copilot CLI"
    client = Client(name, title, untested_before((1, 0, 102)))
    additions = Additions(name, _ENTRIES, header={"version": 1}, grouped=False)
    instruction_files: tuple[str, ...] = ("AGENTS.md",)
    runs_copies_once = finds_hooks_from_subfolders = True
    advice = "Copilot CLI runs project hooks only in a folder that you trust."

    def open(self, path: Path) -> SettingsFile:
        if path == Path(hook_files("")["user"]):
            return super().open(path)
        marked = [replace(e, options={**e.options, "env": {FROM_PROJECT: "1"}}) for e in _ENTRIES]
        return SettingsFile(path, replace(self.additions, entries=marked), comments=False)

    def instructions(self, root: Path) -> str:
        return self.instruction_files[0]

    def skills(self, root: Path, scope: str) -> Path:
        if scope == "user" and os.environ.get("COPILOT_HOME"):  # It then skips the shared folder.
            return Path(user_folder()) / "skills"
        return shared_skills(root, scope)

    def settings(self, root: Path) -> dict[str, Path]:
        return {scope: Path(path) for scope, path in hook_files(str(root)).items()}

    def remove(self, file: SettingsFile, root: Path, scope: str) -> list[str]:
        said = super().remove(file, root, scope)
        with contextlib.suppress(OSError):
            file.path.parent.parent.rmdir()
        return said

    def obstacles(self, root: Path, file: Path) -> Iterator[Condition]:
        top = Path(git_files.checkout_top(str(root)) or root)
        names = ("settings.json", "settings.local.json")
        shared = [top / ".github/copilot" / name for name in names]
        for path in (file, *shared, Path(user_folder()) / names[0]):
            if read_settings(str(path), comments=True).get("disableAllHooks"):
                detail = f"disableAllHooks is set in {path}"
                yield Condition("fault", detail, "Remove that setting.")
        if "user" in self.scopes_installed(root):
            return
        if top != root:
            detail = f"Copilot CLI takes a project's hooks only from {top}, the repository's top"
            fix = "Run `memory-harness uninstall --host copilot`, and install with `--scope user`."
            yield Condition("fault", detail, fix)
        elif not _is_trusted(root):
            detail = f"Copilot CLI does not trust {root}, so it skips the project's hooks"
            fix = "Start `copilot` in the project, and have it remember that you trust the folder."
            yield Condition("fault", detail, fix)

    def probes(self, root: Path, session: str) -> list[Probe]:
        payload = {"sessionId": session, "cwd": str(root)}
        return [
            replace(probe, payload=payload, complaint='{"type":"progress"')
            for probe in super().probes(root, session)
        ]


INSTALLER: Installer = CopilotInstaller()
