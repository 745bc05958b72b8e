"""The base of the objects that hooks store as JSON."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Self

_COLLECTIONS = (list, dict)


class Record:
    """State that survives damage: a stored field of the wrong type keeps its default.

    Dataclasses and pydantic would each cost a hook more than all the rest of its run.
    """

    # The key of each field that is stored under another name, or None if it is not stored.
    STORED_AS: ClassVar[dict[str, str | None]] = {}

    def restore(self, stored: object) -> Self:
        if not isinstance(stored, dict):
            return self
        fields = vars(self)
        keys = self.STORED_AS
        for name, default in fields.items():
            value = stored.get(keys.get(name, name))
            kind = type(default)
            if type(value) is not kind:
                if isinstance(default, Record):
                    default.restore(value)
            elif not value or kind not in _COLLECTIONS or _has_only_strings(value):
                fields[name] = value
        return self

    def stored(self) -> dict[str, Any]:
        keys = self.STORED_AS
        stored = {}
        for name, value in vars(self).items():
            if key := keys.get(name, name):
                stored[key] = value.stored() if isinstance(value, Record) else value
        return stored


def _has_only_strings(collection: Any) -> bool:
    items = collection.values() if isinstance(collection, dict) else collection
    return set(map(type, items)) <= {str}
