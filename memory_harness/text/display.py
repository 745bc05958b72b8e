"""Turning any text into something safe and short to show."""

from __future__ import annotations

import time

from memory_harness.text.redact import redact

_HOSTS_TAGS = tuple(
    """system-reminder system> hook_context hook_prompt task-notification teammate-message
    agent-message cross-session-message local-command- command-name command-message bash-stdout
    user-prompt-submit-hook function_results state_snapshot session_context environment_context
    user_instructions subagent_notification untrusted_context pasted_content""".split()
)


def printable(content: str) -> str:
    """Without control characters, which a terminal would obey, or lone surrogates."""
    controls = [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F)]
    return content.encode("utf-8", "replace").decode().translate(dict.fromkeys(controls))


def inert(content: str) -> str:
    """Printable, and unable to close or forge the tags in which hosts wrap their own words."""
    first, *rest = printable(content).split("<")
    parts = [first]
    for part in rest:
        is_hosts_tag = part[:40].lstrip("/ \t").lower().startswith(_HOSTS_TAGS)
        parts += ["(" if is_hosts_tag else "<", part]
    return "".join(parts)


def clip(content: str, length: int) -> str:
    """On one line, and at most `length` characters long.

    Secrets are masked before the cut, because half of one would no longer be recognised.
    """
    line = " ".join(redact(content[: length * 20 + 4_000]).split())
    return line if len(line) <= length else line[: length - 1] + "…"


def path_name(path: str) -> str:
    """A file name that cannot pass for a new line or for two names."""
    shown = path if len(path) <= 160 else "…" + path[-159:]
    return shown if shown.isprintable() and "," not in shown else repr(shown)


def path_list(paths: list[str], most: int = 12) -> str:
    shown = ", ".join(path_name(path) for path in paths[:most])
    return f"{shown} and {len(paths) - most:,} more" if len(paths) > most else shown


def timestamp(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def day(stamp: str) -> str:
    """The local date of a `timestamp`. A user's evening may be the next day in UTC."""
    from datetime import datetime  # Few hooks need it.

    try:
        return datetime.fromisoformat(stamp).astimezone().date().isoformat()
    except (ValueError, OverflowError):
        return stamp[:10]


def age(moment: float) -> str:
    seconds = time.time() - moment
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            number = int(seconds // length)
            return f"1 {unit} ago" if number == 1 else f"{number} {unit}s ago"
    return "just now"
