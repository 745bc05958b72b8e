"""The event log, as commands read it."""

from memory_harness.project.stored import Stored, valid_records
from memory_harness.session import log
from memory_harness.state.store import Store


class LogRow(Stored):
    event: str
    tokens: int
    verdict: str
    reason: str


def read_log(store: Store) -> list[LogRow]:
    parts = [store.read_bytes(name) or b"" for name in (log.OLDER, log.NAME)]
    return valid_records(LogRow, b"\n".join(parts).splitlines())
