"""What a merge left out, kept where `recall` finds it."""

from memory_harness.state import history
from memory_harness.state.store import Store
from memory_harness.text import redact


def keep(store: Store, name: str, lost: list[str]) -> None:
    if lost:
        content = redact.redact("\n\n".join([f"# {name}", *lost]))
        history.keep(store, history.LOST_IN_MERGE, "lost.md", f"{content}\n".encode())
