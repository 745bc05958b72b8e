"""Qwen Code's settings entries."""

from __future__ import annotations

from pathlib import Path

from memory_harness.hosts.client import Client, untested_before
from memory_harness.hosts.installer import Installer, all_but, seconds
from memory_harness.hosts.json_settings import Handler, JsonAdditions
from memory_harness.hosts.qwen.adapter import EDIT_TOOLS, EVENTS, user_folder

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


class QwenInstaller(Installer):
    name = "qwen"
    title = "Qwen Code"
    client = Client(name, title, untested_before((0, 24, 4)), newest_tested=(0, 24, 4))
    # The client rewrites a file that lacks its version, which would leave the tree dirty.
    additions = JsonAdditions(name, _HANDLERS, header={"$version": 4}, allows_comments=True)
    instruction_files = (("AGENTS.md", "QWEN.md"),)
    follows_imports = True

    def paths(self, root: Path) -> dict[str, Path]:
        return {
            "project": root / ".qwen/settings.json",
            "user": Path(user_folder()) / "settings.json",
        }


INSTALLER = QwenInstaller()
