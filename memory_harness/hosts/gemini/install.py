"""Gemini CLI's settings entries."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from memory_harness.hosts.client import Client, untested_before
from memory_harness.hosts.condition import Condition
from memory_harness.hosts.gemini.adapter import EDIT_TOOLS, EVENTS, read_settings, user_folder
from memory_harness.hosts.installer import Installer, all_but, seconds
from memory_harness.hosts.json_settings import Handler, JsonAdditions
from memory_harness.text.fastjson import table

_MATCHERS = {
    "pre-tool": f"^({'|'.join(EDIT_TOOLS)})$",
    "pre-call": all_but(EDIT_TOOLS),
    "pre-compact": "manual",  # Unmatched, it would start a process before every request.
}
_HANDLERS = [
    Handler(
        event,
        hook,
        {"name": f"memory-harness-{hook}", "timeout": seconds(hook) * 1000},
        _MATCHERS.get(hook, ""),
    )
    for hook, event in EVENTS.items()
]


def _is_trusted(root: Path, user_settings: Path) -> bool:
    """As 0.72.0 decides it: the environment, then the setting, then the rules."""
    if (given := os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
        return given == "true"
    security = table(read_settings(str(user_settings)).get("security"))
    if table(security.get("folderTrust")).get("enabled") is False:
        return True
    path = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
    return rules_trust(root, path or f"{user_folder()}/trustedFolders.json")


def rules_trust(root: Path, path: str) -> bool:
    """The longest rule that covers the folder decides. Qwen Code, a fork, has the same file."""
    rules = read_settings(path)
    for name in sorted(rules, key=len, reverse=True):
        folder = Path(name).parent if rules[name] == "TRUST_PARENT" else Path(name)
        if root.is_relative_to(os.path.realpath(folder)):
            return rules[name] in ("TRUST_FOLDER", "TRUST_PARENT")
    return False


def _ours_among(listed: object) -> list[str]:
    if not isinstance(listed, list):
        return []
    names = [handler.options["name"] for handler in _HANDLERS]
    return [name for name in names if name in listed]


class GeminiInstaller(Installer):
    name = "gemini"
    title = "Gemini CLI"
    client = Client(name, title, untested_before((0, 61, 0)))
    additions = JsonAdditions(name, _HANDLERS, allows_comments=True)
    instruction_files = (("GEMINI.md",),)
    follows_imports = True
    new_instruction_file = "GEMINI.md"
    before_first_use = (
        "Gemini CLI runs project hooks only in a folder that you trust, not with --skip-trust."
    )

    def paths(self, root: Path) -> dict[str, Path]:
        return {
            "project": root / ".gemini/settings.json",
            "user": Path(user_folder()) / "settings.json",
        }

    def obstacles(self, root: Path, scopes: list[str]) -> Iterator[Condition]:
        paths = self.paths(root)
        for path in paths.values():
            switches = table(read_settings(str(path)).get("hooksConfig"))
            if switches.get("enabled") is False:
                detail = f"hooksConfig.enabled is false in {path}"
                yield Condition("fault", detail, "Remove that setting.")
            if off := _ours_among(switches.get("disabled")):
                detail = f"hooksConfig.disabled in {path} lists {', '.join(off)}"
                yield Condition("fault", detail, "Take that out of the list.")
        if "project" in scopes and not _is_trusted(root, paths["user"]):
            detail = "Gemini CLI does not trust this folder, so it skips its hooks"
            yield Condition("fault", detail, "Start `gemini` in the project, and trust the folder.")


INSTALLER = GeminiInstaller()
