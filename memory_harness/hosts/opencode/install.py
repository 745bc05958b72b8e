"""Where OpenCode loads plugins from. It asks for no trust."""

from __future__ import annotations

import os
from pathlib import Path

from memory_harness.hosts.client import Client, untested_before
from memory_harness.hosts.installer import Installer
from memory_harness.hosts.opencode.adapter import EVENTS
from memory_harness.hosts.opencode.tools import EDIT_TOOLS
from memory_harness.hosts.script_file import FILE, Script
from memory_harness.system import platform

# One script serves both versions, because a team may have both and a user may upgrade any day.
_PARTS = ("sessions.js", "version1.js", "internals2.js", "prompts2.js", "version2.js", "plugin.js")


class OpenCodeInstaller(Installer):
    name = "opencode"
    title = "OpenCode"
    client = Client(name, title, untested_before((1, 19, 5)), newest_tested=(2, 2, 5))
    additions = Script(name, tuple(map(Path(__file__).with_name, _PARTS)), EVENTS, EDIT_TOOLS)
    instruction_files = (("AGENTS.md",), ("CLAUDE.md",), ("CONTEXT.md",))  # 2 reads only the first.
    reasons_to_skip = "OPENCODE_DISABLE_PROJECT_CONFIG, OPENCODE_PURE, or a plugin error in its log"
    limit_of_project_scope = ""
    folders_made = 3

    def paths(self, root: Path) -> dict[str, Path]:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or platform.expand("~/.config"))
        return {
            "project": root / ".opencode/plugins" / FILE,
            "user": config / "opencode/plugins" / FILE,
        }


INSTALLER = OpenCodeInstaller()
