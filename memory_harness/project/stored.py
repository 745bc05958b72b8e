"""Reading stored formats. Hooks write them without pydantic; commands read through it."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError


class Stored(BaseModel):
    version: Literal[1]
    time: datetime
    session: str


Format = TypeVar("Format", bound=Stored)


def whole(model: type[Format], records: Iterable[bytes | None]) -> list[Format]:
    """A damaged record costs only itself."""
    found = []
    for record in records:
        try:
            found.append(model.model_validate_json(record or b""))
        except ValidationError:
            continue
    return found
