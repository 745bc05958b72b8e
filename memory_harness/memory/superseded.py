"""The ids that a later decision replaces, which may stand in another file than that decision."""

from __future__ import annotations

from memory_harness.errors import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project import Project


def ids(project: Project) -> list[str]:
    names = project.decision_files()

    def collect() -> list[str]:
        from memory_harness.memory import decisions

        found: set[str] = set()
        for name in names:
            try:
                found |= decisions.replaced_in(project.read(name))
            except Fault:
                continue  # Whatever reads the file for its entries reports that.
        return sorted(found)

    return project.store.cached("superseded", project.stamped(names), collect) if names[1:] else []
