"""Taking texts out of one stored file, in the way that its kind calls for."""

from __future__ import annotations

import contextlib
import json
import os
import stat
import sys
from collections.abc import Callable, Iterator

from memory_harness.forgetting.wanted import Wanted
from memory_harness.state.kinds import Kind
from memory_harness.system import files
from memory_harness.text import fastjson, rewriting


def scrub(path: str, kind: Kind | None, wanted: Wanted) -> None:
    """A file of no known kind is taken for text throughout."""
    if kind is None or kind.text == "whole":
        _change(path, lambda data: rewriting.rewritten(data, wanted.taken_out_of))
    elif kind.text == "fields":
        _change(path, lambda data: _in_rows(data, kind.fields, wanted))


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
        with keeping_its_age(path):
            files.replace(path, changed, mode=stat.S_IMODE(before.st_mode), durable=True)


@contextlib.contextmanager
def keeping_its_age(path: str) -> Iterator[None]:
    """Expiry, and the choice of the latest session, go by when a file was modified."""
    before = os.lstat(path) if os.path.lexists(path) else None
    yield
    if before and os.path.exists(path):
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def _in_rows(data: bytes, fields: tuple[str, ...], wanted: Wanted) -> bytes:
    lines = []
    for line in data.split(b"\n"):
        row = fastjson.load_object(line)
        if row is None:  # No reader shows a damaged line, but it may hold the text.
            lines.append(rewriting.rewritten(line, wanted.taken_out_of))
            continue
        changed = _in_value(row, fields, wanted, is_text=False)
        lines.append(line if changed == row else fastjson.dumps(changed).encode())
    return b"\n".join(lines)


def _in_value(value: object, fields: tuple[str, ...], wanted: Wanted, *, is_text: bool) -> object:
    if isinstance(value, dict):
        return {
            key: _in_value(inner, fields, wanted, is_text=key in fields)
            for key, inner in value.items()
        }
    if isinstance(value, list):
        return [_in_value(inner, fields, wanted, is_text=is_text) for inner in value]
    if is_text and isinstance(value, str):
        return wanted.taken_out_of(value)
    return value


def holds(path: str, wanted: Wanted) -> bool:
    """Whether one of the user's files has any of the texts."""
    data = files.read(path, most=sys.maxsize) or b""
    if path.endswith(".json"):
        with contextlib.suppress(ValueError):  # Its escapes hide line ends and letters.
            spelled_out = json.dumps(json.loads(data), ensure_ascii=False).replace("\\n", " ")
            data = spelled_out.encode("utf-8", "replace")
    return rewriting.rewritten(data, wanted.taken_out_of) != data
