"""Codex's hooks file, and whether its user has approved what is in it."""

from __future__ import annotations

import contextlib
import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memory_harness.errors import Fault
from memory_harness.hosts.client import Client, untested_before
from memory_harness.hosts.codex.adapter import EVENTS, read_config, user_folder
from memory_harness.hosts.common import read_settings
from memory_harness.hosts.condition import Condition
from memory_harness.hosts.installer import MARK, Installer, Ranks, seconds
from memory_harness.hosts.json_settings import Handler, JsonAdditions
from memory_harness.system import git, git_files
from memory_harness.text.fastjson import table, tables

_APPROVE = "Start `codex` in the project, trust the folder, and approve the hooks (or use /hooks)."
_HANDLERS = [
    Handler(
        event,
        hook,
        # The client allows SessionEnd no more than 3 s.
        {"timeout": 3 if hook == "session-end" else seconds(hook)},
        # Its matchers cannot exclude a tool, so `pre-call` is given edits too, and ignores them.
        "Edit|Write" if hook == "pre-tool" else "",
    )
    for hook, event in EVENTS.items()
]


def _approval_hash(event: str, group: dict[str, Any], handler: dict[str, Any]) -> str:
    identity = {"event_name": event, "hooks": [{"async": False, **handler}]}
    if "matcher" in group:
        identity["matcher"] = group["matcher"]
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(canonical.encode()).hexdigest()


def _unapproved(file: Path) -> list[str]:
    """The events of those of our hooks that Codex will skip.

    An approval is of one hook at one position in one file, as that hook read at the time.
    """
    try:
        config = read_config(f"{user_folder()}/config.toml")
    except (OSError, Fault, ValueError):
        return []  # Codex says so itself.
    approvals = table(table(config.get("hooks")).get("state"))
    events = []
    for event, groups in table(read_settings(str(file)).get("hooks")).items():
        snake_case = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
        for group_index, group in enumerate(tables(groups)):
            for index, handler in enumerate(tables(group.get("hooks"))):
                approval = table(approvals.get(f"{file}:{snake_case}:{group_index}:{index}"))
                matches = approval.get("trusted_hash") == _approval_hash(snake_case, group, handler)
                runs = matches and approval.get("enabled", True)
                if MARK in str(handler.get("command")) and not runs:
                    events.append(event)
    return list(dict.fromkeys(events))


def _in_main_checkout(root: Path) -> Path:
    """The project's folder in the main checkout. That is `root`, except in a linked worktree."""
    top = git_files.checkout_top(str(root))
    if not top:
        return root
    common = Path(git.Repository(top, str(root)).common_folder())
    return common.parent / root.relative_to(top) if common.name == ".git" else root


class CodexInstaller(Installer):
    name = "codex"
    title = "Codex"
    client = Client(name, title, untested_before((0, 169, 1)), newest_tested=(0, 177, 4))
    additions = JsonAdditions(name, _HANDLERS)
    instruction_files = (("AGENTS.override.md",), ("AGENTS.md",))
    runs_copies_once = False
    limit_of_project_scope = ""
    before_first_use = f"Codex runs no hook until you approve it. {_APPROVE}"
    reasons_to_skip = (
        "an untrusted folder, hooks not approved (see /hooks), or features.hooks = false"
    )
    cost_of_upgrade = "New commands void Codex's approval: everyone has to approve the hooks again."

    def paths(self, root: Path) -> dict[str, Path]:
        return {"project": root / ".codex/hooks.json", "user": Path(user_folder()) / "hooks.json"}

    def instruction_ranks(self, root: Path) -> Ranks:
        fallbacks = []
        for folder in (root / ".codex", user_folder()):
            with contextlib.suppress(OSError, Fault, ValueError):  # Codex names a broken file.
                listed = read_config(f"{folder}/config.toml").get("project_doc_fallback_filenames")
                if isinstance(listed, list):
                    fallbacks += [(name,) for name in listed if isinstance(name, str) and name]
        return (*self.instruction_files, *fallbacks)

    def obstacles(self, root: Path, scopes: list[str]) -> Iterator[Condition]:
        # In a linked worktree, 0.177.3 goes by the main checkout's hooks.
        main = _in_main_checkout(root)
        in_project = self.path(root, scopes[0]) == self.path(root, "project")
        file = self.path(main, "project" if in_project else "user")
        if stray := sorted(read_settings(str(file)).keys() - {"hooks", "description"}):
            detail = f"Codex ignores {file} for its key {stray[0]!r}"
            yield Condition("fault", detail, "Remove that key.")
        if in_project and "project" not in self.scopes_installed(main):
            detail = f"Codex takes a worktree's hooks from {file}, which lacks them"
            fix = f"Run `memory-harness install --host codex` in {main}."
            yield Condition("fault", detail, fix)
        elif events := _unapproved(file):
            detail = f"Codex silently skips hooks not approved: {', '.join(events)}"
            yield Condition("fault", detail, _APPROVE)


INSTALLER = CodexInstaller()
