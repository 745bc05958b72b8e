"""Copilot CLI's hooks file, which is ours alone, and whether the client will load it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memory_harness.hosts.client import Client, untested_before
from memory_harness.hosts.condition import Condition
from memory_harness.hosts.copilot.adapter import (
    EDIT_TOOLS,
    EVENTS,
    FROM_PROJECT,
    hook_files,
    user_folder,
)
from memory_harness.hosts.copilot.rows import START_SECONDS
from memory_harness.hosts.installer import Installer, Probe, all_but, seconds
from memory_harness.hosts.json_settings import Handler, JsonAdditions, SettingsFile
from memory_harness.system import git_files

_MATCHERS = {"pre-tool": "|".join(EDIT_TOOLS), "pre-call": all_but(EDIT_TOOLS)}


def _additions(more_options: dict[str, Any]) -> JsonAdditions:
    handlers = []
    # A tool that fails has an event of its own.
    for hook, event in (*EVENTS.items(), ("step", "postToolUseFailure")):
        timeout = seconds(hook)
        if hook == "prompt":
            timeout += START_SECONDS
        matcher = _MATCHERS.get(hook, "")
        handlers.append(Handler(event, hook, {"timeoutSec": timeout, **more_options}, matcher))
    return JsonAdditions("copilot", handlers, header={"version": 1}, grouped=False)


class CopilotInstaller(Installer):
    name = "copilot"
    title = "Copilot CLI"
    client = Client(name, title, untested_before((1, 0, 102)), newest_tested=(1, 0, 102))
    additions: JsonAdditions = _additions({})
    instruction_files = (
        ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"),
    )
    follows_imports = True
    folders_made = 2
    limit_of_project_scope = ""
    reasons_to_skip = (
        "an untrusted folder, or disableAllHooks in its own settings or in .claude/settings.json"
    )
    before_first_use = "Copilot CLI runs project hooks only in a folder that you trust."

    def open(self, path: Path) -> SettingsFile:
        if path == Path(hook_files("")["user"]):
            return self.additions.open(path)
        # The client runs both scopes, so the project's hooks are marked to give way to the user's.
        return _additions({"env": {FROM_PROJECT: "1"}}).open(path)

    def skills(self, root: Path, scope: str) -> Path:
        if scope == "user" and os.environ.get("COPILOT_HOME"):  # It then skips the shared folder.
            return Path(user_folder()) / "skills"
        return super().skills(root, scope)

    def paths(self, root: Path) -> dict[str, Path]:
        return {scope: Path(path) for scope, path in hook_files(str(root)).items()}

    def files_with_switches(self, root: Path) -> Iterator[Path]:
        yield Path(user_folder()) / "settings.json"
        for folder in (".github/copilot", ".claude"):
            yield root / folder / "settings.json"
            yield root / folder / "settings.local.json"

    def obstacles(self, root: Path, scopes: list[str]) -> Iterator[Condition]:
        top = Path(git_files.checkout_top(str(root)) or root)
        if "user" not in scopes and top != root:
            detail = f"Copilot CLI takes a project's hooks only from {top}, the repository's top"
            fix = "Run `memory-harness uninstall --host copilot`, and install with `--scope user`."
            yield Condition("fault", detail, fix)

    def probes(self, root: Path, session: str) -> list[Probe]:
        payload = {"sessionId": session, "cwd": str(root)}
        return [
            probe._replace(payload=payload, complaint='{"type":"progress"')
            for probe in super().probes(root, session)
        ]


INSTALLER = CopilotInstaller()
