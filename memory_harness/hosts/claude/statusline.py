"""Adding our segment to the status line, around whatever is there already."""

from __future__ import annotations

import shlex
from collections.abc import Callable

from memory_harness.hosts.installer import MARK, command
from memory_harness.hosts.json_settings import SettingsFile
from memory_harness.text.fastjson import table, text

_KEY = "statusLine"
_STRONGEST_FIRST = ("local", "project", "user")
# The earlier command is kept inside ours, so it still runs for a teammate who lacks the tool.
# It is this file's `own`, or `lent` by a weaker scope that ours would otherwise hide.
_WRAPPER = '; h="$HOME/{mark}statusline"; [ -x "$h" ] && exec "$h" claude "${kind}"; eval "${kind}"'


def _command_in(file: SettingsFile) -> str:
    return text(table(file.document.get((_KEY,))).get("command"))


def _unwrapped(present: str) -> tuple[str, str]:
    """The kind and text of the user's command inside a status line, which may be ours."""
    if f"{MARK}statusline" not in present:
        return "own", present
    kind, _, rest = present.partition("=")
    quoted = rest.rpartition('; h="$HOME/')[0]
    return (kind, "".join(shlex.split(quoted))) if kind in ("own", "lent") else ("own", "")


def add(file_of: Callable[[str], SettingsFile], scope: str) -> SettingsFile:
    """The settings file, changed but not saved, in which the segment takes effect."""
    files = {name: file_of(name) for name in _STRONGEST_FIRST}
    theirs = {name: _unwrapped(_command_in(file)) for name, file in files.items()}
    candidates = _STRONGEST_FIRST[2 * (scope == "user") :]
    owner = next((name for name in candidates if theirs[name][0] == "own" and theirs[name][1]), "")
    # A personal command must not be copied into the committed file.
    target = scope if scope != "project" or owner in ("", "project") else "local"
    line = command("statusline", "claude")
    if owner:
        kind = "own" if owner == target else "lent"
        wrapper = _WRAPPER.format(mark=MARK, kind=kind)
        line = f"{kind}={shlex.quote(theirs[owner][1])}{wrapper}"
    file = files[target]
    if _command_in(file):
        file.document.replace((_KEY, "command"), line)
    elif _KEY in file.document.value:
        file.document.replace((_KEY,), {"type": "command", "command": line})
    else:
        file.document.add((), {"type": "command", "command": line}, _KEY)
    return file


def remove(file: SettingsFile) -> bool:
    """Put the earlier status line back, in memory. Returns whether ours was there."""
    if f"{MARK}statusline" not in _command_in(file):
        return False
    kind, earlier = _unwrapped(_command_in(file))
    if kind == "own" and earlier:
        file.document.replace((_KEY, "command"), earlier)
    else:
        file.take_out((_KEY,))
    return True
