"""Adding our segment to the status line, around whatever is there already."""

from __future__ import annotations

import shlex
from typing import NamedTuple

from memory_harness.hosts.installer import MARK, OPENING, command
from memory_harness.hosts.json_settings import SettingsFile
from memory_harness.text.fastjson import table, text

_KEY = "statusLine"
STRONGEST_FIRST = ("local", "project", "user")
# The earlier command is kept inside ours, so it still runs for a teammate who lacks the tool.
# Its variable is `own` if it was this file's, and `lent` if it is from a weaker scope, which
# ours would otherwise hide.
_WRAPPER = '; h="$HOME/{mark}statusline"; [ -x "$h" ] && exec "$h" claude "${kind}"; eval "${kind}"'


class _Earlier(NamedTuple):
    """The status line that the user had before ours."""

    line: str = ""
    is_lent: bool = False

    @property
    def is_own(self) -> bool:
        return bool(self.line) and not self.is_lent


def _command_in(file: SettingsFile) -> str:
    return text(table(file.document.get((_KEY,))).get("command"))


def _has_ours(file: SettingsFile) -> bool:
    return f"{MARK}statusline" in _command_in(file)


def _earlier_in(file: SettingsFile) -> _Earlier:
    present = _command_in(file)
    if not _has_ours(file):
        return _Earlier(present)
    variable, _, rest = present.partition("=")
    if variable not in ("own", "lent"):
        return _Earlier()
    quoted = rest.rpartition('; h="$HOME/')[0]
    return _Earlier("".join(shlex.split(quoted)), is_lent=variable == "lent")


def add(files: dict[str, SettingsFile], scope: str) -> SettingsFile:
    """Of the files, by scope, the one in which the segment takes effect: changed, but not saved."""
    # The user's own settings serve every project, so they never wrap one project's status line.
    candidates = ("user",) if scope == "user" else STRONGEST_FIRST
    owner = next((name for name in candidates if _earlier_in(files[name]).is_own), "")
    target = scope
    if scope == "project" and owner in ("local", "user"):
        target = "local"  # A personal command must not be copied into the committed file.
    line = command("statusline", "claude")
    if owner:
        kind = "own" if owner == target else "lent"
        earlier = shlex.quote(_earlier_in(files[owner]).line)
        line = f"{kind}={earlier}{_WRAPPER.format(mark=MARK, kind=kind)}"
    file = files[target]
    file.note_original()
    if _command_in(file):
        file.document.replace((_KEY, "command"), line)
    elif _KEY in file.document.value:
        file.document.replace((_KEY,), {"type": "command", "command": line})
    else:
        file.document.add((), {"type": "command", "command": line}, _KEY)
    return file


def respell(file: SettingsFile) -> None:
    """If the status line is our segment alone, give it this release's command, unsaved."""
    present = _command_in(file)
    wanted = command("statusline", "claude")
    if present.startswith(f'{OPENING}statusline"') and present != wanted:
        file.document.replace((_KEY, "command"), wanted)


def remove(file: SettingsFile) -> bool:
    """Put the earlier status line back, unsaved. Returns whether ours was there."""
    if not _has_ours(file):
        return False
    earlier = _earlier_in(file)
    if earlier.is_own:
        file.document.replace((_KEY, "command"), earlier.line)
    else:
        file.take_out((_KEY,))
    return True
