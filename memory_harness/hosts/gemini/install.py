"""Gemini CLI's settings entries."""

from __future__ import annotations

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


def _ours_among(listed: object) -> list[str]:
    if not isinstance(listed, list):
        return []
    names = [handler.options["name"] for handler in _HANDLERS]
    return [name for name in names if name in listed]


class GeminiInstaller(Installer):
    name = "gemini"
    title = "Gemini CLI"
    client = Client(name, title, untested_before((0, 61, 0)), newest_tested=(0, 72, 0))
    additions = JsonAdditions(name, _HANDLERS, allows_comments=True)
    instruction_files = (("GEMINI.md",),)
    follows_imports = True
    new_instruction_file = "GEMINI.md"
    reasons_to_skip = (
        "an untrusted folder, --skip-trust, a launch in a subfolder, or hooksConfig.enabled set "
        "to false"
    )
    before_first_use = (
        "Gemini CLI runs project hooks only in a folder that you trust, not with --skip-trust."
    )

    def paths(self, root: Path) -> dict[str, Path]:
        return {
            "project": root / ".gemini/settings.json",
            "user": Path(user_folder()) / "settings.json",
        }

    def obstacles(self, root: Path, scopes: list[str]) -> Iterator[Condition]:
        """The lists of all scopes add up, but a folder that is not trusted adds none."""
        for scope in ("user",) if "user" in scopes else ("project", "user"):
            path = self.path(root, scope)
            switches = table(read_settings(str(path)).get("hooksConfig"))
            if off := _ours_among(switches.get("disabled")):
                detail = f"hooksConfig.disabled in {path} lists {', '.join(off)}"
                yield Condition("fault", detail, "Take that out of the list.")


INSTALLER = GeminiInstaller()
