from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self


class Record:
    """Flat state that survives damage: a stored field of the wrong type keeps its default.

    Dataclasses and pydantic would each cost a hook more than all the rest of its run.
    """

    def restore(self, stored: object) -> Self:
        fields = vars(self)
        for name, value in stored.items() if isinstance(stored, dict) else ():
            if name in fields and type(value) is type(fields[name]) and _is_flat(value):
                fields[name] = value
        return self

    def stored(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


def _is_flat(value: object) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return all(type(item) is str for item in items)
