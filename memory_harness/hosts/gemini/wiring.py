"""Gemini CLI's settings entries."""

from __future__ import annotations

from pathlib import Path

from memory_harness.hosts.gemini.adapter import EDIT_TOOLS, EVENTS, read_settings, user_folder
from memory_harness.hosts.wiring import Entry, Wiring, seconds, shared_skills
from memory_harness.text.fastjson import table

# Unmatched, PreCompress would start a process before every request.
_MATCHERS = {"pre-tool": f"^({'|'.join(EDIT_TOOLS)})$", "pre-compact": "manual"}


def _settings(root: Path) -> dict[str, Path]:
    return {
        "project": root / ".gemini/settings.json",
        "user": Path(user_folder()) / "settings.json",
    }


def _obstacles(root: Path, _file: Path) -> list[tuple[str, str]]:
    return [
        (f"hooksConfig.enabled is false in {path}", "Remove that setting.")
        for path in _settings(root).values()
        if table(read_settings(str(path)).get("hooksConfig")).get("enabled") is False
    ]


WIRING = Wiring(
    name="gemini",
    title="Gemini CLI",
    entries=[
        Entry(
            event,
            hook,
            {"name": f"memory-harness-{hook}", "timeout": seconds(hook) * 1000},
            _MATCHERS.get(hook, ""),
        )
        for hook, event in EVENTS.items()
    ],
    settings=_settings,
    instructions=lambda _root: "GEMINI.md",
    obstacles=_obstacles,
    skills=shared_skills,
    allows_comments=True,
    runs_copies_once=True,
    advice="Gemini CLI runs project hooks only in a folder that you trust, not with --skip-trust.",
)
