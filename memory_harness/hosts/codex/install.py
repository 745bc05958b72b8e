"""Codex's hooks file, and whether its user has approved what is in it."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memory_harness.hosts.client import Client, untested_before
from memory_harness.hosts.codex.adapter import EVENTS, read_config, user_folder
from memory_harness.hosts.common import read_settings
from memory_harness.hosts.installer import ADDS, MARK, Condition, Installer, seconds, shared_skills
from memory_harness.hosts.json_installer import JsonInstaller
from memory_harness.hosts.json_settings import Additions, Entry
from memory_harness.system import git, git_files
from memory_harness.text.fastjson import table, tables

_APPROVE = "Start `codex` in the project, trust the folder, and approve the hooks (or use /hooks)."
_ENTRIES = [
    Entry(
        event,
        hook,
        # The client allows SessionEnd no more than 3 s.
        {"timeout": 3 if hook == "session-end" else seconds(hook)},
        "Edit|Write" if hook == "pre-tool" else "",
        ADDS.get(hook, ""),
    )
    for hook, event in EVENTS.items()
]


def _approval_hash(event: str, group: dict[str, Any], handler: dict[str, Any]) -> str:
    matcher = {"matcher": group["matcher"]} if "matcher" in group else {}
    identity = {"event_name": event, **matcher, "hooks": [{"async": False, **handler}]}
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(canonical.encode()).hexdigest()


def _unapproved(file: Path, state: dict[str, Any]) -> list[str]:
    """An approval is of one hook at one position in one file, as it read then."""
    found = []
    for event, groups in table(read_settings(str(file)).get("hooks")).items():
        name = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
        for g, group in enumerate(tables(groups)):
            for h, handler in enumerate(tables(group.get("hooks"))):
                given = table(state.get(f"{file}:{name}:{g}:{h}"))
                approved = given.get("trusted_hash") == _approval_hash(name, group, handler)
                if MARK in str(handler.get("command")) and not (
                    approved and given.get("enabled", True)
                ):
                    found.append(event)
    return found


def _in_main_checkout(root: Path) -> Path:
    top = git_files.checkout_top(str(root))
    common = Path(git.Repository(top, str(root)).common_folder()) if top else root
    return common.parent / root.relative_to(top) if top and common.name == ".git" else root


class CodexInstaller(JsonInstaller):
    name = "codex"
    title = "Codex"
    client = Client(name, title, untested_before((0, 169, 1)))
    additions = Additions(name, _ENTRIES)
    instruction_files: tuple[str, ...] = ("AGENTS.override.md", "AGENTS.md")
    finds_hooks_from_subfolders = True
    advice = f"Codex runs no hook until you approve it. {_APPROVE}"
    cost_of_upgrade = "New commands void Codex's approval: everyone has to approve the hooks again."

    def instructions(self, root: Path) -> str:
        return next((n for n in self.instruction_files if (root / n).exists()), "AGENTS.md")

    def skills(self, root: Path, scope: str) -> Path:
        return shared_skills(root, scope)

    def settings(self, root: Path) -> dict[str, Path]:
        return {"project": root / ".codex/hooks.json", "user": Path(user_folder()) / "hooks.json"}

    def obstacles(self, root: Path, file: Path) -> Iterator[Condition]:
        path = Path(user_folder()) / "config.toml"
        try:
            config = read_config(str(path))
        except ValueError as error:
            yield Condition("fault", f"{path} cannot be read: {error}", "Correct it.")
            return
        if table(config.get("features")).get("hooks") is False:
            yield Condition("fault", f"features.hooks is off in {path}", "Remove that setting.")
        # In a linked worktree, 0.177.3 goes by the main checkout's hooks and by the trust in that.
        main = _in_main_checkout(root)
        in_project = file == self.settings(root)["project"]
        file = self.settings(main)["project"] if in_project else file
        if stray := sorted(read_settings(str(file)).keys() - {"hooks", "description"}):
            detail = f"Codex ignores {file} for its key {stray[0]!r}"
            yield Condition("fault", detail, "Remove that key.")
        projects = table(config.get("projects"))
        folders = (root, *root.parents, main, *main.parents)
        levels = [table(projects.get(str(folder))).get("trust_level") for folder in folders]
        if in_project and "project" not in self.scopes_installed(main):
            detail = f"Codex takes a worktree's hooks from {file}, which lacks them"
            yield Condition(
                "fault", detail, f"Run `memory-harness install --host codex` in {main}."
            )
        elif in_project and "trusted" not in levels:
            detail = "Codex does not trust this folder, so it skips its hooks"
            yield Condition("fault", detail, _APPROVE)
        elif events := _unapproved(file, table(table(config.get("hooks")).get("state"))):
            detail = f"Codex silently skips hooks not approved: {', '.join(events)}"
            yield Condition("fault", detail, _APPROVE)


INSTALLER: Installer = CodexInstaller()
