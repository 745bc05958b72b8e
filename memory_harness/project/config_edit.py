"""Changing one key in the text of config.toml, and leaving the rest of the text as it is."""

import contextlib
import re
import tomllib
from collections.abc import Callable
from typing import Any

import tomlkit
from pydantic import ValidationError
from tomlkit import TOMLDocument
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Comment, InlineTable, Item, Key, Table, Whitespace

from memory_harness.errors import Fault
from memory_harness.project import config_schema
from memory_harness.project.locations import CONFIG

# What tomlkit has parsed of a file or a table, in order. Comments and blank lines have no key.
_Body = list[tuple[Key | None, Item]]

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
        digits = typed.removesuffix("%") if key.endswith("percent") else typed
        with contextlib.suppress(ValueError):
            value = int(digits)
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
    names = [part.strip().strip("\"'") for part in typed.split(",")]
    return [name for name in names if name]


def as_toml(value: Any) -> str:
    return str(tomlkit.item(value).as_string())


def with_value(content: str, key: str, value: Any) -> str:
    content = _readable(content, key)
    values = _flat(content)
    table = key.rpartition(".")[0]
    if table in values:
        raise Fault(f"{table} must be a table. First run `memory-harness config unset {table}`.")
    if key in values and repr(values[key]) == repr(value):  # To Python, 1 and true are equal.
        return content
    edit = _assign if key in values else _add
    wanted = _others(values, key) | {key: value}
    return _edited(content, key, lambda document: edit(document, key, value), wanted)


def without(content: str, key: str) -> str:
    """Any key that is in the file can go, since a misspelt one is the likeliest to be unwanted."""
    content = _readable(content, key)
    values = _flat(content)
    known = dict(config_schema.fields())
    is_ours = key in config_schema.Config.model_fields or key in known
    is_stray_table = not is_ours and key in tomllib.loads(content)
    if key not in known and key not in values and not is_stray_table:
        raise Fault(config_schema.unknown(key))
    others = _others(values, key)
    if len(others) == len(values) and not is_stray_table:
        return content
    return _edited(content, key, lambda document: _remove(document, key), others)


def _flat(content: str) -> dict[str, Any]:
    """Every value under its dotted key."""
    found: dict[str, Any] = {}
    for name, value in tomllib.loads(content).items():
        if isinstance(value, dict):
            found |= {f"{name}.{inner}": value[inner] for inner in value}
        else:
            found[name] = value
    return found


def _others(values: dict[str, Any], key: str) -> dict[str, Any]:
    """The values apart from the key's own, and from those inside it if it is a table."""
    return {name: values[name] for name in values if not f"{name}.".startswith(f"{key}.")}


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


def _edited(
    content: str, key: str, edit: Callable[[TOMLDocument], None], wanted: dict[str, Any]
) -> str:
    """The text after the edit, provided that it reads back as the `wanted` values."""
    lacks_line_end = bool(content) and not content.endswith("\n")
    with contextlib.suppress(TOMLKitError, tomllib.TOMLDecodeError):
        document = tomlkit.parse(f"{content}\n" if lacks_line_end else content)
        edit(document)
        changed = document.as_string()
        if _flat(changed) == wanted:
            return changed.removesuffix("\n") if lacks_line_end else changed
    raise Fault(f"{key} cannot be changed without disturbing other keys. Edit {CONFIG} by hand.")


def _holder(document: TOMLDocument, key: str) -> tuple[Any, str]:
    """The table that has the key, or would have it, and the key's name there."""
    table, _, name = key.rpartition(".")
    return (document.get(table) if table else document), name


def _assign(document: TOMLDocument, key: str, value: Any) -> None:
    holder, name = _holder(document, key)
    holder[name] = value


def _lines(text: str) -> _Body:
    return tomlkit.parse(text).body


def _is_header(key: Key | None, item: Item) -> bool:
    """tomlkit makes a table of a dotted key too."""
    return key is not None and isinstance(item, Table | AoT) and not key.is_dotted()


def _section(document: TOMLDocument, table: str) -> _Body | None:
    """What stands under the header [table], if the file has one."""
    for key, item in document.body:
        is_named = key is not None and key.key == table and _is_header(key, item)
        if is_named and isinstance(item, Table) and not item.is_super_table():
            return item.value.body
    return None


def _add(document: TOMLDocument, key: str, value: Any) -> None:
    """Under its commented-out default, or else under its table's header or the top-level keys."""
    holder, name = _holder(document, key)
    if isinstance(holder, InlineTable):
        holder[name] = value
        return
    body = _section(document, key.rpartition(".")[0])
    if body is None:
        body = document.body
        place = _end_of_top_level(body)
        name = key
    else:
        place = 0
    for index, (_, item) in enumerate(body):
        if isinstance(item, Comment) and re.match(f"#{_assignment(key)}", item.trivia.comment):
            place = index + 1
            break
    body[place:place] = _lines(f"{name} = {as_toml(value)}\n")


def _end_of_top_level(body: _Body) -> int:
    headers = [index for index, (key, item) in enumerate(body) if _is_header(key, item)]
    if not headers:
        return len(body)
    end = headers[0]
    while end and isinstance(body[end - 1][1], Comment | Whitespace):
        end -= 1  # A comment above a header belongs to that header.
    return end


def _remove(document: TOMLDocument, key: str) -> None:
    """A comment on its line stays. A default that the user had uncommented is put back."""
    line = _line_of(document, key)
    if line is None:
        holder, name = _holder(document, key)
        del holder[name]
        return
    body, index, value = line
    left = ""
    field = dict(config_schema.fields()).get(key)
    if field and index and body[index - 1][1].as_string() == f"## {field.description}\n":
        left += f"# {key} = {as_toml(field.default)}\n"
    if value.trivia.comment:
        left += f"{value.trivia.comment}\n"
    body[index : index + 1] = _lines(left)


def _line_of(document: TOMLDocument, key: str) -> tuple[_Body, int, Item] | None:
    """Where the key's own line is, and its value. None for a table, or inside an inline one."""
    table, _, name = key.rpartition(".")
    section = _section(document, table)
    body = document.body if section is None else section
    wanted = key if section is None else name
    for index, (found, item) in enumerate(body):
        if found is None or _is_header(found, item):
            continue
        dotted = found.key
        while isinstance(item, Table):  # A dotted key is a chain of tables, with one key each.
            ((inner, item),) = item.value.body
            dotted += f".{inner.key}" if inner else ""
        if dotted == wanted:
            return body, index, item
    return None
