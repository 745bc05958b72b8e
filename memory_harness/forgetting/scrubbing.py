"""Taking texts out of one stored file, in the way that its kind calls for."""

import contextlib
import json
import os
import stat
import sys
from collections.abc import Callable
from dataclasses import dataclass

from memory_harness.forgetting.wanted import MARK, Wanted
from memory_harness.state import store_files
from memory_harness.state.kinds import Kind
from memory_harness.system import files
from memory_harness.text import fastjson, rewriting

_SHORTEST_CUT = 200  # A field of this length may have been cut with no mark, as a goal is.
_OF_COMMANDS = ("command", "reason")


@dataclass(frozen=True)
class Texts:
    words: Wanted
    # Sought only where we record commands: `npm test` may also stand in a rule of the user's.
    commands: Wanted


def scrub(path: str, kind: Kind | None, texts: Texts) -> None:
    """A file of no known kind is taken for text throughout."""
    if kind is None or kind.text == "whole":
        _change(path, lambda data: rewriting.rewritten(data, texts.words.taken_out_of))
    elif kind.text == "fields":
        _change(path, lambda data: _in_rows(data, kind.fields, texts))


def remove(path: str) -> None:
    """Unlike `files.remove`, this does not pass over a failure."""
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)


def _change(path: str, change: Callable[[bytes], bytes]) -> None:
    try:
        before = os.lstat(path)
    except FileNotFoundError:
        return
    if not stat.S_ISREG(before.st_mode):
        return
    data = files.read(path, follow=False, most=sys.maxsize) or b""
    changed = change(data)
    if changed != data:
        with store_files.keeping_its_age(path):
            files.replace(path, changed, mode=stat.S_IMODE(before.st_mode), durable=True)


def _in_rows(data: bytes, fields: tuple[str, ...], texts: Texts) -> bytes:
    lines = []
    for line in data.split(b"\n"):
        row = fastjson.load_object(line)
        if row is None:  # No reader shows a damaged line, but it may hold the text.
            lines.append(rewriting.rewritten(line, texts.words.taken_out_of))
            continue
        changed = _in_value("", row, fields, texts)
        lines.append(line if changed == row else fastjson.dumps(changed).encode())
    return b"\n".join(lines)


def _in_value(key: str, value: object, fields: tuple[str, ...], texts: Texts) -> object:
    if isinstance(value, dict):
        return {name: _in_value(name, inner, fields, texts) for name, inner in value.items()}
    if isinstance(value, list):
        return [_in_value(key, inner, fields, texts) for inner in value]
    if not (key in fields and isinstance(value, str)):
        return value
    looks_clipped = value.endswith("…") or len(value) >= _SHORTEST_CUT
    is_clipped = looks_clipped and key != "progress"  # The progress file is stored whole.
    if key in _OF_COMMANDS:
        value = texts.commands.taken_out_of(value, is_clipped=is_clipped)
    return texts.words.taken_out_of(value, is_clipped=is_clipped)


def found_in(path: str, wanted: Wanted) -> list[str]:
    """The texts that one of the user's files holds, as they stand there."""
    data = files.read(path, most=sys.maxsize) or b""
    if path.endswith(".json"):
        with contextlib.suppress(ValueError):  # Its escapes hide line ends and letters.
            spelled_out = json.dumps(json.loads(data), ensure_ascii=False).replace("\\n", " ")
            data = spelled_out.encode("utf-8", "replace")
    content = rewriting.text_of(data).replace(MARK, "")
    return [content[start:end] for start, end in wanted.spans(content)]
