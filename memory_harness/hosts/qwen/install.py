"""Qwen Code's settings entries."""

from __future__ import annotations

import os
from pathlib import Path

from memory_harness.hosts.client import Client, untested_before
from memory_harness.hosts.installer import Installer, all_but, seconds
from memory_harness.hosts.json_settings import Handler, JsonAdditions
from memory_harness.hosts.qwen.adapter import EDIT_TOOLS, EVENTS, user_folder

_MATCHERS = {"pre-tool": f"^({'|'.join(EDIT_TOOLS)})$", "pre-call": all_but(EDIT_TOOLS)}
_SYSTEM_SETTINGS = (
    "/etc/qwen-code/settings.json",
    "/Library/Application Support/QwenCode/settings.json",
)
_HANDLERS = [
    Handler(
        event,
        hook,
        {"name": f"memory-harness-{hook}", "timeout": seconds(hook)},
        _MATCHERS.get(hook, ""),
    )
    for hook, event in EVENTS.items()
]


class QwenInstaller(Installer):
    name = "qwen"
    title = "Qwen Code"
    client = Client(name, title, untested_before((0, 24, 4)), newest_tested=(0, 24, 4))
    # The client rewrites a file that lacks its version, which would leave the tree dirty.
    additions = JsonAdditions(name, _HANDLERS, header={"$version": 4}, allows_comments=True)
    instruction_files = (("AGENTS.md", "QWEN.md"),)
    reasons_to_skip = (
        "a launch in a subfolder, an untrusted folder, QWEN_CODE_SAFE_MODE, or disableAllHooks, "
        "which may be in the system settings"
    )
    follows_imports = True

    def paths(self, root: Path) -> dict[str, Path]:
        return {
            "project": root / ".qwen/settings.json",
            "user": Path(user_folder()) / "settings.json",
        }

    def files_with_switches(self, root: Path) -> list[Path]:
        chosen = os.environ.get("QWEN_CODE_SYSTEM_SETTINGS_PATH")
        return [Path(chosen)] if chosen else list(map(Path, _SYSTEM_SETTINGS))


INSTALLER = QwenInstaller()
