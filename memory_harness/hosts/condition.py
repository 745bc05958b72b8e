"""What a check of an installation found."""

from __future__ import annotations

from typing import Literal, NamedTuple

Level = Literal["ok", "warning", "fault"]

REPAIR = "Run `memory-harness doctor --fix`."


class Condition(NamedTuple):
    """One thing that is right or wrong with an installation."""

    level: Level
    detail: str
    fix: str = ""
