"""The Claude Code plugin: its files, made from what `install` writes, and whether it is on."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from memory_harness import __version__
from memory_harness.hosts.claude.window import user_folder
from memory_harness.hosts.common import read_settings
from memory_harness.hosts.json_settings import Entry
from memory_harness.system import package
from memory_harness.text.fastjson import table

NAME = "memory-harness"
_DESCRIPTION = (
    "Keeps the agent's goal, constraints, place and reasons across compactions and sessions."
)
_OWN = [
    Entry("PreToolUse", "approve", {"if": f"Bash(*{NAME}*)"}, "Bash"),
    Entry("UserPromptSubmit", "tell", {}),
    Entry("Stop", "tell", {}),
]


def files(entries: Iterable[Entry]) -> dict[str, str]:
    """By their place in the repository. All of that is the plugin, so that it holds the package."""
    hooks: dict[str, list[Any]] = {}
    for entry in (*entries, *_OWN):
        command = f'exec sh "${{CLAUDE_PLUGIN_ROOT}}/plugin/hook" {entry.hook}'
        matcher = {"matcher": entry.matcher} if entry.matcher else {}
        handler = {"type": "command", "command": command, **entry.options}
        hooks.setdefault(entry.event, []).append({**matcher, "hooks": [handler]})
    about = {"name": NAME, "description": _DESCRIPTION}
    makers = {"name": "Memory Harness"}
    places = {"hooks": "./plugin/hooks.json", "skills": "./plugin/skills"}
    manifests = {
        ".claude-plugin/marketplace.json": {
            **about,
            "owner": makers,
            "plugins": [{**about, "source": "./"}],
        },
        ".claude-plugin/plugin.json": {**about, "version": __version__, "author": makers, **places},
        "plugin/hooks.json": {"hooks": hooks},
    }
    skills = sorted(Path(package.shipped("config/skills")).glob("*.md"))
    return {name: json.dumps(value, indent=2) + "\n" for name, value in manifests.items()} | {
        f"plugin/skills/{skill.stem}/SKILL.md": skill.read_text(encoding="utf-8")
        for skill in skills
    }


def enabled_in(strongest_first: Iterable[Path]) -> Path | None:
    """A project can enable a plugin that this user has not installed."""
    installed = table(
        read_settings(f"{user_folder()}/plugins/installed_plugins.json").get("plugins")
    )
    for path in strongest_first:
        for key, on in table(read_settings(str(path)).get("enabledPlugins")).items():
            if key.startswith(f"{NAME}@") and key in installed:
                return path if on else None
    return None
