"""Boot files that are still as `init` wrote them, and so hold no word of the user's."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.memory import copies
from memory_harness.project.locations import BOOT
from memory_harness.system import files, package

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project

_SEAL = "\n<!-- As detected by init: "


def sealed(content: str) -> str:
    """For a file with more than its template in it. The seal travels with it to every clone."""
    return f"{content}{_SEAL}{files.digest(content)} -->\n"


def is_blank(project: Project, name: str) -> bool:
    """Earlier versions count too: resetting the user's file must not open it to edits."""
    folder, _, base = project.locations.plain(name).rpartition("/")
    template = folder == BOOT and files.read(package.shipped(f"config/templates/boot/{base}"))
    if not template:
        return False
    try:
        versions = [project.locations.named(name).read()]
    except Fault:
        return False
    versions += [copy.content for copy in copies.read_all(project.store, name)]
    return all(text in (template.decode(), sealed(text.rpartition(_SEAL)[0])) for text in versions)
