"""The names by which other folders call the writers of decisions, lessons and preferences."""

from memory_harness.memory.decisions.edit import decide, fields_of
from memory_harness.memory.decisions.lookup import all_decisions
from memory_harness.memory.lessons import bodies, is_near_duplicate, remember
from memory_harness.memory.writing import WAIT_SECONDS, appended, one_line, today

__all__ = [
    "WAIT_SECONDS",
    "all_decisions",
    "appended",
    "bodies",
    "decide",
    "fields_of",
    "is_near_duplicate",
    "one_line",
    "remember",
    "today",
]
