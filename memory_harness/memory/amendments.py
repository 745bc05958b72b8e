"""What commands did to the rules and settings, so that a guard can tell it from other changes."""

from memory_harness.memory import copies
from memory_harness.project.file import File
from memory_harness.project.project import Project
from memory_harness.state import history
from memory_harness.state.store import Store


def make(project: Project, file: File, content: str) -> None:
    """Change the file, keeping its earlier text for `restore`. The caller has the memory lock."""
    store = project.store
    before = file.digest()
    copies.add(store, file, file.read())
    file.amend(content)
    digests = f"{before}\n{file.digest()}".encode()
    history.keep(store, history.AMENDED, "digests", digests, file_name=file.name)


def explain(store: Store, name: str, before: str, after: str) -> bool:
    """Whether commands alone lead from the one digest to the other."""
    reached = {before}
    for kept in history.versions(store, history.AMENDED, name):
        old, separator, new = history.text_of(store, kept).partition("\n")
        if separator and old in reached:
            reached.add(new)
    return after in reached
