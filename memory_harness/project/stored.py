"""Reading stored formats. Hooks write them without pydantic; commands read through it."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError


class Stored(BaseModel):
    version: Literal[1]
    time: datetime
    session: str


Format = TypeVar("Format", bound=Stored)


def valid_records(model: type[Format], records: Iterable[bytes | None]) -> list[Format]:
    """The records that are valid. A damaged one is passed over."""
    found = []
    for record in records:
        try:
            found.append(model.model_validate_json(record or b""))
        except ValidationError:
            continue
    return found
