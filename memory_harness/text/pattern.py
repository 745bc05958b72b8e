"""A regular expression that costs nothing until it is used."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from typing import Any


class _Waiting:
    def __init__(self, source: str) -> None:
        self._source = source

    def __getattr__(self, name: str) -> Any:
        import re

        setattr(self, name, found := getattr(re.compile(self._source), name))
        return found


def pattern(source: str) -> re.Pattern[str]:
    """For a module that a hook imports more often than it matches. Flags go in the source."""
    waiting: Any = _Waiting(source)
    return waiting  # type: ignore[no-any-return]
