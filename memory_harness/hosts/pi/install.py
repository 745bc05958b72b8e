"""Where pi loads extensions from."""

from __future__ import annotations

from pathlib import Path

from memory_harness.hosts.client import Client, untested_before
from memory_harness.hosts.installer import Installer
from memory_harness.hosts.pi.adapter import EDIT_TOOLS, EVENTS, user_folder
from memory_harness.hosts.script_file import FILE, Script


class PiInstaller(Installer):
    name = "pi"
    title = "pi"
    client = Client(name, title, untested_before((1, 10, 0)), newest_tested=(1, 11, 0))
    additions = Script(name, (Path(__file__).with_name("extension.js"),), EVENTS, EDIT_TOOLS)
    instruction_files = (("AGENTS.override.md",), ("AGENTS.md",), ("CLAUDE.md",))
    reasons_to_skip = "an untrusted folder, or a launch in a subfolder"
    limit_of_project_scope = (
        "pi loads a project's extensions only in a folder that you trust, and not when launched "
        "in a subfolder. `--scope user` avoids both."
    )
    folders_made = 3

    def paths(self, root: Path) -> dict[str, Path]:
        return {
            "project": root / ".pi/extensions" / FILE,
            "user": Path(user_folder()) / "extensions" / FILE,
        }


INSTALLER = PiInstaller()
