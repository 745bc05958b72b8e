"""Where pi loads extensions from, and whether it trusts the project."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from memory_harness.hosts.client import Client, untested_before
from memory_harness.hosts.common import read_settings
from memory_harness.hosts.condition import Condition
from memory_harness.hosts.installer import Installer
from memory_harness.hosts.pi.adapter import EDIT_TOOLS, EVENTS, user_folder
from memory_harness.hosts.script_file import FILE, Script


def _is_trusted(root: Path) -> bool:
    """As 1.10.0 decides it: the nearest folder with a saved answer, then the user's default."""
    saved = read_settings(f"{user_folder()}/trust.json")
    for folder in (root.resolve(), *root.resolve().parents):
        if isinstance(answer := saved.get(str(folder)), bool):
            return answer
    return read_settings(f"{user_folder()}/settings.json").get("defaultProjectTrust") == "always"


class PiInstaller(Installer):
    name = "pi"
    title = "pi"
    client = Client(name, title, untested_before((1, 10, 0)))
    additions = Script(name, (Path(__file__).with_name("extension.js"),), EVENTS, EDIT_TOOLS)
    instruction_files = (("AGENTS.override.md",), ("AGENTS.md",), ("CLAUDE.md",))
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

    def obstacles(self, root: Path, scopes: list[str]) -> Iterator[Condition]:
        if scopes == ["project"] and not _is_trusted(root):
            detail = f"pi does not trust {root}, so it skips the hooks"
            yield Condition("fault", detail, "Start `pi` in the project, and trust the folder.")


INSTALLER = PiInstaller()
