"""Changing one key in the text of config.toml.

tomlkit changes values and finds where they stand, but cannot put a key beside a comment, so new
lines are placed here. A result counts only if it reads back as the old settings with that change.
"""

from __future__ import annotations

import contextlib
import re
import tomllib
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

import tomlkit
from pydantic import ValidationError
from tomlkit.exceptions import TOMLKitError

from memory_harness.errors import Fault
from memory_harness.project import config_schema
from memory_harness.project.locations import CONFIG

_SWITCHES = {
    **dict.fromkeys(("true", "on", "yes", "1"), True),
    **dict.fromkeys(("false", "off", "no", "0"), False),
}


def value_of(key: str, typed: str) -> Any:
    """What was typed, as the type that the setting has, and valid for it."""
    field = dict(config_schema.fields()).get(key)
    if field is None:
        raise Fault(config_schema.unknown(key))
    if re.search(r"[\ud800-\udfff]", typed):
        raise Fault(f"The value for {key} is not UTF-8. Type it in a UTF-8 terminal.")
    value: Any = typed
    if isinstance(field.default, bool):
        value = _SWITCHES.get(typed.strip().lower(), typed)
    elif isinstance(field.default, int):
        with contextlib.suppress(ValueError):
            value = int(typed.removesuffix("%") if key.endswith("percent") else typed)
    elif isinstance(field.default, list):
        value = _list(typed.strip())
    table, _, name = key.rpartition(".")
    try:
        config_schema.Config.model_validate({table: {name: value}} if table else {name: value})
    except ValidationError as invalid:
        raise Fault(config_schema.complaint(invalid.errors()[0])) from None
    return value


def _list(typed: str) -> Any:
    if typed.startswith("[") and typed.endswith("]"):
        with contextlib.suppress(TOMLKitError):
            return tomlkit.value(typed).unwrap()
        typed = typed[1:-1]  # The shell has eaten the quotes.
    return [name for part in typed.split(",") if (name := part.strip().strip("\"'"))]


def written(value: Any) -> str:
    return str(tomlkit.item(value).as_string())


def with_value(content: str, key: str, value: Any) -> str:
    content = _readable(content, key)
    values = _flat(content)
    table = key.rpartition(".")[0]
    if table in values:
        raise Fault(f"{table} must be a table. First run `memory-harness config unset {table}`.")
    if key in values and repr(values[key]) == repr(value):
        return content
    attempts = [_assigned(content, key, value)]
    if key not in values:
        attempts = [*_inserted(content, key, written(value)), *attempts]
    return _first_right(attempts, _others(values, key) | {key: value}, key)


def without(content: str, key: str) -> str:
    """Any key that is in the file can go, since a misspelt one is the likeliest to be unwanted."""
    content = _readable(content, key)
    values = _flat(content)
    known = dict(config_schema.fields())
    is_ours = key in config_schema.Config.model_fields or key in known
    is_stray_table = not is_ours and key in tomllib.loads(content)
    if key not in known and key not in values and not is_stray_table:
        raise Fault(config_schema.unknown(key))
    if _others(values, key).keys() == values.keys() and not is_stray_table:
        return content
    return _first_right(_removed(content, key), _others(values, key), key)


def _flat(content: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in tomllib.loads(content).items():
        is_table = isinstance(value, dict)
        found |= {f"{name}.{k}": v for k, v in value.items()} if is_table else {name: value}
    return found


def _others(values: dict[str, Any], key: str) -> dict[str, Any]:
    return {name: v for name, v in values.items() if not f"{name}.".startswith(f"{key}.")}


def _assignment(key: str) -> str:
    """A pattern for the start of the key's line, whether it is dotted or stands under a table."""
    table, _, name = map(re.escape, key.rpartition("."))
    return rf"[ \t]*(?:{table}\.)?{name}[ \t]*="


def _readable(content: str, key: str) -> str:
    """The text, with a stand-in for this key's value if only that is no TOML (`dirty = off`)."""
    try:
        tomllib.loads(content)
    except (ValueError, RecursionError) as error:
        for line in re.finditer(rf"(?m)^({_assignment(key)}).*?([ \t]+#.*)?$", content):
            mended = f"{line[1]} nan{line[2] or ''}"
            mended = content[: line.start()] + mended + content[line.end() :]
            with contextlib.suppress(ValueError, RecursionError):
                if repr(_flat(mended).get(key)) == "nan":
                    return mended
        raise Fault(f"{CONFIG} is not valid TOML: {error}. Correct that line first.") from None
    return content


def _assigned(content: str, key: str, value: Any) -> str | None:
    """With None as the value, the key is deleted. Returns None if tomlkit cannot do it."""
    table, _, name = key.rpartition(".")
    try:
        document = tomlkit.parse(content)
        holder: Any = document[table] if table else document
        if value is None:
            del holder[name]
        else:
            holder[name] = value
    except TOMLKitError:
        return None
    return document.as_string()


def _inserted(content: str, key: str, value: str) -> Iterator[str]:
    """Under its commented-out default, under its table's header, or after the top-level keys."""
    lines = content.split("\n")
    (table, _, name) = key.rpartition(".")

    def matching(pattern: str) -> list[int]:
        return [number for number, line in enumerate(lines) if re.match(pattern, line)]

    places = [n + 1 for n in matching(rf"\s*#{_assignment(key)}")]
    places += [n + 1 for n in matching(rf"\s*\[\s*{table}\s*\]")]
    headers = matching(r"\s*\[\s*[\w\"'.-]+\s*\]\s*(?:#|$)")
    end = headers[0] if headers else len(lines) - (not lines[-1])
    while headers and end and lines[end - 1].strip()[:1] in ("", "#"):
        end -= 1  # A comment above a header belongs to it.
    for place in (*places, end, 0):
        for spelling in (key, name):
            yield "\n".join([*lines[:place], f"{spelling} = {value}", *lines[place:]])


def _removed(content: str, key: str) -> Iterator[str | None]:
    """Its line goes, but not a comment on it, which tomlkit would delete too."""
    mark = uuid.uuid4().hex
    field = dict(config_schema.fields()).get(key)
    lines = (_assigned(content, key, mark) or "").split("\n")
    for at, line in enumerate(lines):
        if found := re.fullmatch(rf'[^{{]*"{mark}"\s*(#.*)?', line):
            left = [found[1]] if found[1] else []
            if field and lines[at - 1] == f"## {field.description}":
                left.insert(0, f"# {key} = {written(field.default)}")
            if field or "." in key or not isinstance(tomllib.loads(content)[key], dict):
                yield "\n".join([*lines[:at], *left, *lines[at + 1 :]])
    yield _assigned(content, key, None)


def _first_right(attempts: Iterable[str | None], wanted: dict[str, Any], key: str) -> str:
    for attempt in attempts:
        with contextlib.suppress(tomllib.TOMLDecodeError):
            if attempt is not None and _flat(attempt) == wanted:
                return attempt
    raise Fault(f"{key} cannot be changed without disturbing other keys. Edit {CONFIG} by hand.")
