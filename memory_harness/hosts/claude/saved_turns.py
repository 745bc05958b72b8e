"""Which turns of a whole transcript the user took back.

A transcript can have millions of rows, so its links are cut down to those between turns.
"""

from __future__ import annotations

from memory_harness.hosts.claude import rewinds, rows
from memory_harness.hosts.lookup import Row
from memory_harness.text.fastjson import text

_BEGINNING = "0"
_FIRST = "1"


class Turns:
    """Each prompt and each compaction begins one. Its number is its id."""

    def __init__(self) -> None:
        self.current = _BEGINNING
        self._starts: list[Row] = [{"uuid": _BEGINNING}]  # Rows, as `rewinds` reads them.
        self._turn_of: dict[str, str] = {}
        self._has_links = False

    def has_seen(self, row: Row) -> bool:
        return text(row.get("uuid")) in self._turn_of

    def of(self, row: Row) -> str:
        return self._turn_of.get(text(row.get("uuid")), self.current)

    def take(self, row: Row, *, is_prompt: bool) -> None:
        uuid = text(row.get("uuid"))
        parent = text(row.get("parentUuid"))
        if rows.is_boundary(row):
            logical_parent = self._turn_of.get(text(row.get("logicalParentUuid")), "")
            turn = self._begin(row | {"logicalParentUuid": logical_parent})
        elif is_prompt:
            # Once the very first prompt is taken back, the next one has no parent.
            begins_again = self._has_links and row.get("parentUuid", "") is None
            earlier = _BEGINNING if begins_again else self._turn_of.get(parent, "")
            turn = self._begin({"type": "user", "promptSource": "", "parentUuid": earlier})
        elif parent and self.current == _BEGINNING and parent not in self._turn_of:
            turn = _FIRST  # 2.1.163 can write the first answer before the first prompt.
        else:
            turn = self._turn_of.get(parent, self.current)
        self._has_links |= bool(parent)
        if uuid:
            self._turn_of[uuid] = turn

    def _begin(self, start: Row) -> str:
        self.current = str(len(self._starts))
        self._starts.append(start | {"uuid": self.current})
        return self.current

    def rewound(self) -> set[str]:
        starts = {start["uuid"] for start in self._starts}
        return {start["uuid"] for start in rewinds.prompts_passed(reversed(self._starts), starts)}
