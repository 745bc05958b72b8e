"""Merging config.toml: git's merge if it is clean, and else key by key against the base."""

from __future__ import annotations

import contextlib
import tomllib
from typing import Any

from memory_harness.errors import Fault
from memory_harness.merging import by_entry, text
from memory_harness.merging.text import Merged
from memory_harness.project import config_edit
from memory_harness.project.locations import CONFIG

# TOML has no null, so None stands for a key that is not set.
Values = dict[str, Any]


def merge(base: str, ours: str, theirs: str) -> Merged:
    clean = text.by_git(base, ours, theirs)
    if clean is not None:
        with contextlib.suppress(Fault):  # Both sides may have set one key, each in its own place.
            _values(clean)
            return Merged(clean, clean)
    old = _values(base)
    our_values = _values(ours)
    their_values = _values(theirs)
    our_way: Values = {}
    their_way: Values = {}
    for key in old | our_values | their_values:
        our_way[key], their_way[key] = _value(
            old.get(key), our_values.get(key), their_values.get(key)
        )
    # With the base's values put back, what is left of their changes is comments and layout.
    comments = _with_values(theirs, old)
    layout = by_entry.of_lines(*map(text.lines_of, (base, ours, comments)))
    return Merged(_with_values(layout.ours, our_way), _with_values(layout.theirs, their_way))


def _value(base: Any, ours: Any, theirs: Any) -> tuple[Any, Any]:
    """The value settled our way, and settled their way. The two differ only in a conflict."""
    if ours == base:
        return theirs, theirs
    if theirs in (base, ours):
        return ours, ours
    if isinstance(ours, list) and isinstance(theirs, list):
        was = base if isinstance(base, list) else []
        kept = [value for value in ours if value in theirs or value not in was]
        both = kept + [value for value in theirs if value not in was and value not in ours]
        return both, both
    return ours, theirs


def _values(content: str) -> Values:
    try:
        parsed = tomllib.loads(content)
    except tomllib.TOMLDecodeError as error:
        raise Fault(f"{CONFIG} is not valid TOML ({error}). Resolve it by hand.") from None
    values: Values = {}
    for name, value in parsed.items():
        if isinstance(value, dict):
            values |= {f"{name}.{key}": inner for key, inner in value.items()}
        else:
            values[name] = value
    return values


def _with_values(content: str, wanted: Values) -> str:
    present = _values(content)
    for key in present | wanted:
        value = wanted.get(key)
        if value == present.get(key):
            continue
        if value is None:
            content = config_edit.without(content, key)
        else:
            content = config_edit.with_value(content, key, value)
    return content
