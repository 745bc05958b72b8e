"""Which sessions `forget` has taken words from, and when. It holds none of the words.

A host's transcript still has them, so `history --hosts` may use only what came later.
"""

from __future__ import annotations

import time

from memory_harness.journal import entries
from memory_harness.project.project import Project
from memory_harness.state import kinds
from memory_harness.state.store import Store
from memory_harness.text import display
from memory_harness.text.fastjson import table, text

_NAME = kinds.FORGOTTEN.pattern
_WAIT_SECONDS = 30


def _in(store: Store) -> dict[str, str]:
    return {name: text(when) for name, when in table(store.read(_NAME).get("sessions")).items()}


def sessions(project: Project) -> dict[str, str]:
    """For each, the time up to which its journal is the only source."""
    return {name: when for store in entries.stores_of(project) for name, when in _in(store).items()}


def note(project: Project, session_ids: list[str]) -> None:
    if not session_ids:
        return
    store = project.journals
    with store.lock("forgotten", _WAIT_SECONDS):
        now = dict.fromkeys(session_ids, display.timestamp(time.time()))
        store.write(_NAME, {"sessions": _in(store) | now})
