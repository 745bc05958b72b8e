"""The ids that a later decision replaces, which may stand in another file than that decision."""

from __future__ import annotations

from memory_harness.errors import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project


def ids(project: Project) -> list[str]:
    sources = project.locations.decision_files()

    def collect() -> list[str]:
        from memory_harness.memory import decisions

        found: set[str] = set()
        for file in sources:
            try:
                found |= decisions.replaced_in(file.read())
            except Fault:
                continue  # Whatever reads the file for its entries reports that.
        return sorted(found)

    return project.store.cached("superseded", sources, collect) if sources[1:] else []
