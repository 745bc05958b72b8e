"""Claude Code's settings entries."""

from __future__ import annotations

from pathlib import Path

from memory_harness.hosts.claude.adapter import EDIT_TOOLS, EVENTS
from memory_harness.hosts.claude.window import user_folder
from memory_harness.hosts.common import read_settings
from memory_harness.hosts.wiring import HARMLESS, Entry, Wiring, seconds


def _settings(root: Path) -> dict[str, Path]:
    return {
        "project": root / ".claude/settings.json",
        "local": root / ".claude/settings.local.json",
        "user": Path(user_folder()) / "settings.json",
    }


def _instructions(root: Path) -> str:
    """AGENTS.md is read only where there is no CLAUDE.md."""
    return next((n for n in ("CLAUDE.md", ".claude/CLAUDE.md") if (root / n).exists()), "AGENTS.md")


def _obstacles(root: Path, _file: Path) -> list[tuple[str, str]]:
    return [
        (f"disableAllHooks is set in {path}", "Remove that setting.")
        for path in _settings(root).values()
        if read_settings(str(path)).get("disableAllHooks")
    ]


WIRING = Wiring(
    name="claude",
    title="Claude Code",
    entries=[
        # Without a timeout of its own, SessionEnd is killed after 1.5 s.
        Entry(
            event,
            hook,
            {"timeout": seconds(hook)},
            "|".join(EDIT_TOOLS) if hook == "pre-tool" else "",
        )
        # A turn that ends in an API error is cut off just as one that the user interrupts.
        for hook, event in (*EVENTS.items(), ("interrupt", "StopFailure"))
    ],
    settings=_settings,
    instructions=_instructions,
    obstacles=_obstacles,
    skills=lambda root, scope: _settings(root)[scope].parent / "skills",
    rules={
        ("permissions", "allow"): [f"Bash(memory-harness {name}:*)" for name in HARMLESS],
        # The wildcards catch a full path and `python -m`, even where all of Bash is allowed.
        ("permissions", "ask"): [
            "Bash(*memory-harness trust*)",
            "Bash(*memory_harness trust*)",
            "Bash(*memory-harness remember*--user*)",  # It reaches every other project.
        ],
    },
    status_line="statusLine",
    runs_copies_once=True,
)
