from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Self


class Record:
    """State that survives damage: a stored field of the wrong type keeps its default.

    Dataclasses and pydantic would each cost a hook more than all the rest of its run.
    """

    STORED_AS: ClassVar[dict[str, str | None]] = {}
    """The key of each field that is stored under another name, or None if it is not stored."""

    def _fields(self) -> dict[str, str]:
        return {key: name for name in vars(self) if (key := self.STORED_AS.get(name, name))}

    def restore(self, stored: object) -> Self:
        values = vars(self)
        given = stored if isinstance(stored, dict) else {}
        for key, name in self._fields().items():
            value = given.get(key)
            if isinstance(values[name], Record):
                values[name].restore(value)
            elif type(value) is type(values[name]) and (not value or _is_flat(value)):
                values[name] = value
        return self

    def stored(self) -> dict[str, Any]:
        return {
            key: value.stored() if isinstance(value, Record) else value
            for name, value in vars(self).items()
            if (key := self.STORED_AS.get(name, name))
        }


def _is_flat(value: object) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return {*map(type, items)} <= {str}
