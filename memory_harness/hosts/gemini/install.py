"""Gemini CLI's settings entries."""

from __future__ import annotations

from pathlib import Path

from memory_harness.hosts.gemini.adapter import EDIT_TOOLS, EVENTS, read_settings, user_folder
from memory_harness.hosts.installer import Installer, seconds, shared_skills
from memory_harness.hosts.json_installer import JsonInstaller
from memory_harness.hosts.json_settings import Additions, Entry
from memory_harness.text.fastjson import table

# Unmatched, PreCompress would start a process before every request.
_MATCHERS = {"pre-tool": f"^({'|'.join(EDIT_TOOLS)})$", "pre-compact": "manual"}
_ENTRIES = [
    Entry(
        event,
        hook,
        {"name": f"memory-harness-{hook}", "timeout": seconds(hook) * 1000},
        _MATCHERS.get(hook, ""),
    )
    for hook, event in EVENTS.items()
]


class GeminiInstaller(JsonInstaller):
    name = "gemini"
    title = "Gemini CLI"
    additions = Additions(name, _ENTRIES)
    instruction_files: tuple[str, ...] = ("GEMINI.md",)
    allows_comments = True
    runs_copies_once = True
    advice = "Gemini CLI runs project hooks only in a folder that you trust, not with --skip-trust."

    def instructions(self, root: Path) -> str:
        return self.instruction_files[0]

    def skills(self, root: Path, scope: str) -> Path:
        return shared_skills(root, scope)

    def settings(self, root: Path) -> dict[str, Path]:
        return {
            "project": root / ".gemini/settings.json",
            "user": Path(user_folder()) / "settings.json",
        }

    def obstacles(self, root: Path, file: Path) -> list[tuple[str, str]]:
        return [
            (f"hooksConfig.enabled is false in {path}", "Remove that setting.")
            for path in self.settings(root).values()
            if table(read_settings(str(path)).get("hooksConfig")).get("enabled") is False
        ]


INSTALLER: Installer = GeminiInstaller()
