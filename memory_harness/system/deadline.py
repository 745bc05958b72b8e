"""How long a hook may take, and how much of that may be spent on extras that no gate needs.

Only a hook begins a deadline. A command takes as long as it must.
"""

from __future__ import annotations

import time

from memory_harness.system import platform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

EVENT_SECONDS = 16.0  # Hosts are told to wait 20.
EXTRA_SECONDS = 1.5
_TO_FINISH = 3.0  # Kept in reserve, to decide by what is known by then and to save.
_NEVER = float("inf")

_ends = _NEVER
missed: list[tuple[str, BaseException]] = []
"""The extras that were cut off or failed, for the hook to tell."""


class OutOfTime(BaseException):
    """It is not an `Exception`, so that no handler on its way catches it and carries on."""


def _ring(*_: object) -> None:
    raise OutOfTime


def begin(seconds: float = EVENT_SECONDS) -> None:
    global _ends
    _ends = time.monotonic() + seconds
    platform.alarm(seconds, _ring)


def extend(seconds: float) -> None:
    if _ends < _NEVER:
        begin(max(_ends - time.monotonic(), 0) + seconds)


def end() -> None:
    global _ends
    _ends = _NEVER
    platform.alarm(0, _ring)


def spare() -> float:
    """The seconds that anything may still be waited for."""
    return _ends - _TO_FINISH - time.monotonic()


def limited(name: str, action: Callable[[], T], otherwise: T, seconds: float) -> T:
    """What `action` gives, unless its time runs out. Such calls do not nest."""
    try:
        try:
            if _ends < _NEVER:
                platform.alarm(max(min(seconds, spare()), 0.001), _ring)
            return action()
        finally:
            extend(0.001)
    except OutOfTime as error:
        extend(0.001)  # The alarm may have rung within the `finally`.
        missed.append((name, error))
        return otherwise


def extra(name: str, action: Callable[[], T], otherwise: T) -> T:
    """Like `limited`, but an error in `action` is also only noted, and the hook carries on."""
    try:
        return limited(name, action, otherwise, EXTRA_SECONDS)
    except Exception as error:
        missed.append((name, error))
        return otherwise
