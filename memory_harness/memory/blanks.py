"""Boot files that contain no word of the user's, which the agent may therefore write unasked."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.memory import copies
from memory_harness.project.locations import BOOT
from memory_harness.project.project import Project
from memory_harness.system import files

_SEAL = "\n<!-- As detected by init: "
# The usual boot files, each with the digest of the empty template that projects may still have.
_TEMPLATES = {
    f"{BOOT}/00-role.md": "52374603183b123f",
    f"{BOOT}/10-project.md": "3372a0d5d6941f1a",
    f"{BOOT}/20-conventions.md": "a0b728dbffe95453",
    f"{BOOT}/90-freeze.md": "55ee8be18cec4f0f",
}


def sealed(content: str) -> str:
    """Mark what `init` detected as not the user's. The mark travels with it to every clone."""
    return f"{content}{_SEAL}{files.digest(content)} -->\n"


def is_blank(project: Project, name: str) -> bool:
    """Whether it is one of the usual boot files, and the user has never written in it.

    Earlier versions count too, so that deleting or resetting the file does not open it to edits.
    """
    locations = project.locations
    plain_name = locations.plain(name)
    if plain_name not in _TEMPLATES:
        return False
    versions = [copy.content for copy in copies.read_all(project.store, name)]
    file = locations.named(name)
    if file.stamp():
        try:
            versions.append(file.read())
        except Fault:
            return False
    elif name != locations.own(plain_name).name:
        return False  # The memory is private, and this would be a new file of the repository's.
    return all(
        files.digest(text) == _TEMPLATES[plain_name] or _is_sealed(text) for text in versions
    )


def _is_sealed(text: str) -> bool:
    return text == sealed(text.rpartition(_SEAL)[0])
