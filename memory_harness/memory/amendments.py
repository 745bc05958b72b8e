"""What commands did to the rules and settings, so that a guard can tell it from other changes."""

from __future__ import annotations

from memory_harness.memory import copies
from memory_harness.state import kinds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.file import File
    from memory_harness.project.project import Project
    from memory_harness.project.store import Store

_RECORD = "amendments.json"


def _steps(store: Store) -> list[list[str]]:
    """A file's name with its digests before and after, oldest first."""
    stored = store.read(_RECORD).get("steps")
    steps = stored if isinstance(stored, list) else []
    return [step for step in steps if isinstance(step, list) and len(step) == 3]


def make(project: Project, file: File, content: str) -> None:
    """Change the file, keeping its earlier text for `restore`. The caller holds the memory lock."""
    store = project.store
    before = file.digest()
    copies.add(store, file, file.read())
    file.amend(content)
    steps = [*_steps(store), [file.name, before, file.digest()]]
    store.write(_RECORD, {"steps": steps[-kinds.AMENDMENTS.most_items :]})


def explain(store: Store, name: str, before: str, after: str) -> bool:
    """Whether commands alone lead from the one digest to the other."""
    reached = [before]
    for changed, old, new in _steps(store):
        reached += [new] * (changed == name and old in reached)
    return after in reached
