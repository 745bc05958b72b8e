"""JSON for the hook path.

Importing `json` pulls in `re` and `enum`, which more than doubles a hook's run time. Its C
accelerator does the same work and imports nothing.
"""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = False
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def load_object(data: bytes) -> dict[str, Any] | None:
    """The JSON object in `data`, or None for anything else."""
    scan = _json.make_scanner(_Options())  # type: ignore[arg-type]
    try:
        value, _ = scan(data.decode("utf-8", "replace").lstrip("\ufeff \t\r\n"), 0)
    # The scanner raises SystemError for bad input when `json.decoder` is not loaded.
    except (ValueError, StopIteration, RecursionError, SystemError):
        return None
    return value if isinstance(value, dict) else None


def _refuse(value: object) -> None:
    raise TypeError(f"{type(value).__name__} is not JSON")


def dumps(value: object) -> str:
    encode = _json.make_encoder(
        None, _refuse, _json.encode_basestring_ascii, None, ":", ",", False, False, False
    )
    return "".join(encode(value, 0))


def text(value: object) -> str:
    """`value` if it is a string. With its siblings, it reads JSON of unknown shape."""
    return value if isinstance(value, str) else ""


def count(value: object) -> int:
    return value if type(value) is int and 0 <= value < 2**40 else 0


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def tables(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
