"""The Claude Code plugin: its files, made from what `install` writes, and whether it is on."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from memory_harness.hosts.claude.window import user_folder
from memory_harness.hosts.common import read_settings
from memory_harness.hosts.installer import seconds
from memory_harness.hosts.json_settings import Handler
from memory_harness.system import package
from memory_harness.text.fastjson import table

NAME = "memory-harness"
_DESCRIPTION = (
    "Keeps the agent's goal, constraints, place and reasons across compactions and sessions."
)
_NETWORK = {"hosts": ["pypi.org", "files.pythonhosted.org"]}  # For its own copy's libraries.
_OWN = [
    Handler("SessionStart", "update", {}, "startup|resume"),
    Handler("PreToolUse", "approve", {"if": f"Bash(*{NAME}*)"}, "Bash"),
    Handler("UserPromptSubmit", "tell", {}),
    Handler("Stop", "tell", {}),
]
# The plugin's hooks put the command on the agent's PATH, which they can do only at a start.
_WITHOUT_A_START = f"""
If the shell does not find `{NAME}`, run it as `"${{CLAUDE_PLUGIN_ROOT}}/plugin/bin/{NAME}"`.
"""


def files(handlers: Iterable[Handler]) -> dict[str, str]:
    """The plugin's files, by their place in the repository.

    The whole repository is the plugin, so that the plugin contains the package. It has no version
    number, because Claude Code then takes each commit for a new version.
    """
    hooks: dict[str, list[Any]] = {}
    for handler in (*handlers, *_OWN):
        if handler.hook == "journal":  # It waits for a first set-up, as the bundle's hook does.
            handler = handler._replace(options={"timeout": seconds("session-start")})
        command = f'exec sh "${{CLAUDE_PLUGIN_ROOT}}/plugin/hook" {handler.hook}'
        hooks.setdefault(handler.event, []).append(handler.listed(command))
    about = {"name": NAME, "description": _DESCRIPTION}
    makers = {"name": "Memory Harness"}
    # 2.1.163 does not know this event, and drops the whole of a plugin's file that names it.
    interrupt = {"Interrupt": hooks.pop("Interrupt")}
    hook_files = {"plugin/hooks.json": hooks, "plugin/hooks-interrupt.json": interrupt}
    places = {"hooks": [f"./{name}" for name in hook_files], "skills": "./plugin/skills"}
    manifests = {
        ".claude-plugin/marketplace.json": {
            **about,
            "owner": makers,
            "plugins": [{**about, "source": "./"}],
        },
        ".claude-plugin/plugin.json": {**about, "author": makers, **places, "network": _NETWORK},
        **{name: {"hooks": events} for name, events in hook_files.items()},
    }
    texts = {name: json.dumps(value, indent=2) + "\n" for name, value in manifests.items()}
    for skill in sorted(Path(package.shipped("config/skills")).glob("*.md")):
        steps = skill.read_text(encoding="utf-8")
        texts[f"plugin/skills/{skill.stem}/SKILL.md"] = steps + _WITHOUT_A_START
    return texts


def is_asked_for(settings: Path) -> bool:
    """Whether the file turns the plugin on, for those who have installed it."""
    switches = table(read_settings(str(settings)).get("enabledPlugins"))
    return any(on for key, on in switches.items() if key.startswith(f"{NAME}@"))


def enabled_in(strongest_first: Iterable[Path]) -> Path | None:
    """The settings file that turns the plugin on, if any does.

    A project can enable a plugin that this user has not installed, which does not count.
    """
    registry = read_settings(f"{user_folder()}/plugins/installed_plugins.json")
    installed = table(registry.get("plugins"))
    for path in strongest_first:
        for key, on in table(read_settings(str(path)).get("enabledPlugins")).items():
            if key.startswith(f"{NAME}@") and key in installed:
                return path if on else None
    return None
