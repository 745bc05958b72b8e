"""A check's result, as checkpoints and `status` give it."""

from __future__ import annotations

from pydantic import BaseModel


class Verification(BaseModel):
    time: str
    command: str
    exit_code: int
    code_changed: bool | None
    """None where there is no git to tell."""
