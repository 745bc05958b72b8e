"""A moment as someone types it on a command line."""

import re
from datetime import datetime, time, timedelta

_UNITS = {"h": "hours", "d": "days", "w": "weeks"}
_DAYS_BACK = {"today": 0, "yesterday": 1}


def moment(text: str) -> float:
    """Seconds since the epoch. A date with no zone is in local time."""
    typed = text.strip()
    now = datetime.now()
    if typed.lower() in _DAYS_BACK:
        midnight = datetime.combine(now.date(), time())
        return (midnight - timedelta(days=_DAYS_BACK[typed.lower()])).timestamp()
    if match := re.fullmatch(r"(\d{1,4}) ?([hdw])", typed.lower()):
        return (now - timedelta(**{_UNITS[match[2]]: int(match[1])})).timestamp()
    try:
        return datetime.fromisoformat(typed).timestamp()
    except (ValueError, OverflowError, OSError):
        raise ValueError(
            f"{text!r} is not a date. Write one such as 2026-03-01, 2026-03-01T14:30, "
            "yesterday or 7d."
        ) from None
