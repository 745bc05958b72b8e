"""What commands did to the rules and settings, so that a guard can tell it from other changes."""

from memory_harness.memory import copies
from memory_harness.project.file import File
from memory_harness.project.project import Project
from memory_harness.state import history
from memory_harness.state.store import Store
from memory_harness.text import decoding

# The name under which the progress file's digests of substance are noted when a constraint is
# dropped. Such a change says nothing of anyone's work, so it is no checkpoint.
DROPPED_CONSTRAINTS = "/dropped constraints"


def make(project: Project, file: File, content: str) -> None:
    """Change the file, keeping its earlier text for `restore`. The caller has the memory lock."""
    make_exactly(project, file, decoding.amended(file.read_bytes() or b"", content))


def make_exactly(project: Project, file: File, data: bytes) -> None:
    """As `make`, for a caller that has worked out the bytes."""
    before = file.digest()
    copies.add(project.store, file, file.read())
    file.write_bytes(data)
    note(project.store, file.name, before, file.digest())


def note(store: Store, name: str, before: str, after: str) -> None:
    history.keep(store, history.AMENDED, "digests", f"{before}\n{after}".encode(), file_name=name)


def explain(store: Store, name: str, before: str, after: str) -> bool:
    """Whether commands alone lead from the one digest to the other."""
    reached = {before}
    for kept in history.versions(store, history.AMENDED, name):
        old, separator, new = history.text_of(store, kept).partition("\n")
        if separator and old in reached:
            reached.add(new)
    return after in reached


def is_same_account(store: Store, before: str, after: str) -> bool:
    """Whether the progress file with the later digest has at most lost a dropped constraint."""
    return before == after or explain(store, DROPPED_CONSTRAINTS, before, after)
