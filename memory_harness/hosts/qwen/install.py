"""Qwen Code's settings entries."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from memory_harness.hosts.client import Client, untested_before
from memory_harness.hosts.condition import Condition
from memory_harness.hosts.gemini.adapter import read_settings
from memory_harness.hosts.gemini.install import rules_trust
from memory_harness.hosts.installer import Installer, all_but, seconds
from memory_harness.hosts.json_settings import Handler, JsonAdditions
from memory_harness.hosts.qwen.adapter import EDIT_TOOLS, EVENTS, setting, user_folder
from memory_harness.text.fastjson import table

_MATCHERS = {"pre-tool": f"^({'|'.join(EDIT_TOOLS)})$", "pre-call": all_but(EDIT_TOOLS)}
_HANDLERS = [
    Handler(
        event,
        hook,
        {"name": f"memory-harness-{hook}", "timeout": seconds(hook)},
        _MATCHERS.get(hook, ""),
    )
    for hook, event in EVENTS.items()
]


def _is_trusted(root: Path, user_settings: Path) -> bool:
    """Every folder is trusted, unless the user has turned folder trust on."""
    security = table(read_settings(str(user_settings)).get("security"))
    path = os.environ.get("QWEN_CODE_TRUSTED_FOLDERS_PATH")
    asks = table(security.get("folderTrust")).get("enabled")
    return not asks or rules_trust(root, path or f"{user_folder()}/trustedFolders.json")


class QwenInstaller(Installer):
    name = "qwen"
    title = "Qwen Code"
    client = Client(name, title, untested_before((0, 24, 4)))
    # The client rewrites a file that lacks its version, which would leave the tree dirty.
    additions = JsonAdditions(name, _HANDLERS, header={"$version": 4}, allows_comments=True)
    instruction_files = (("AGENTS.md", "QWEN.md"),)
    follows_imports = True

    def paths(self, root: Path) -> dict[str, Path]:
        return {
            "project": root / ".qwen/settings.json",
            "user": Path(user_folder()) / "settings.json",
        }

    def obstacles(self, root: Path, scopes: list[str]) -> Iterator[Condition]:
        off, path = setting(str(root), "disableAllHooks")
        if off:
            yield Condition("fault", f"disableAllHooks is set in {path}", "Remove that setting.")
        user = self.paths(root)["user"]
        if "user" not in scopes and not _is_trusted(root, user):
            detail = f"Qwen Code does not trust {root}, so it skips the project's hooks"
            yield Condition("fault", detail, "Start `qwen` in the project, and trust the folder.")


INSTALLER = QwenInstaller()
