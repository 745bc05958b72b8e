"""Where OpenCode loads plugins from. It asks for no trust."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from memory_harness.hosts.client import Client, untested_before
from memory_harness.hosts.installer import Condition, Installer
from memory_harness.hosts.opencode.adapter import EDIT_TOOLS, EVENTS
from memory_harness.hosts.script_installer import FILE, ScriptInstaller
from memory_harness.system import platform


class OpenCodeInstaller(ScriptInstaller):
    name = "opencode"
    title = "OpenCode"
    client = Client(name, title, untested_before((1, 19, 5)))
    source = Path(__file__).with_name("plugin.js")
    events = EVENTS
    edit_tools = EDIT_TOOLS
    instruction_files: tuple[str, ...] = ("AGENTS.md", "CLAUDE.md")

    def scripts(self, root: Path) -> dict[str, Path]:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or platform.expand("~/.config"))
        return {
            "project": root / ".opencode/plugins" / FILE,
            "user": config / "opencode/plugins" / FILE,
        }

    def obstacles(self, root: Path, scopes: list[str]) -> Iterator[Condition]:
        switches = ["OPENCODE_PURE"] + ["OPENCODE_DISABLE_PROJECT_CONFIG"] * ("user" not in scopes)
        for switch in switches:
            if os.environ.get(switch, "").lower() in ("1", "true"):
                yield Condition("fault", f"{switch} keeps OpenCode from the hooks", "Unset it.")


INSTALLER: Installer = OpenCodeInstaller()
