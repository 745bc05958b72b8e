"""The plugin's stand-in for the permission rules that `install` writes."""

from __future__ import annotations

import re
import shlex
import sys

from memory_harness.calls import shell
from memory_harness.hosts import replies
from memory_harness.hosts.installer import HARMLESS
from memory_harness.text import fastjson

# Words, and quotes in which the shell expands nothing. So no second command, file or variable.
_PLAIN_CALL = r"""memory-harness(?: (?:[\w ,./:=@%+-]|(?<= )\\\n|'[^']*+'|"[^"$`\\]*+")*+)"""
_YOURS = "This changes what Memory Harness trusts, enforces or shares between projects."
_PROGRAMS = ("memory-harness", "memory_harness")


def _needs_the_user(given: list[str]) -> bool:
    """It runs the repository's command, can loosen a gate, or reaches every other project."""
    verb = next((word for word in given if not word.startswith("-")), "")
    return (
        verb == "trust"
        or (verb == "config" and not {"set", "unset"}.isdisjoint(given))
        or (verb == "remember" and "--user" in given)
    )


def decision(line: str) -> str:
    """Empty where the client's own rules are to decide."""
    for command in shell.commands(line):
        names = [word.rpartition("/")[2] for word in command.words]
        at = next((n for n, name in enumerate(names) if name in _PROGRAMS), len(names))
        if _needs_the_user(command.words[at + 1 :]):
            return "ask"
    if not re.fullmatch(_PLAIN_CALL, line.strip()):
        return ""
    given = shlex.split(line)[1:]
    harmless = any(given[: len(name)] == name for name in map(str.split, HARMLESS))
    return "allow" if harmless else ""


def main() -> None:
    payload = fastjson.load_object(sys.stdin.buffer.read()) or {}
    line = fastjson.text(fastjson.table(payload.get("tool_input")).get("command"))
    if payload.get("tool_name") == "Bash" and (decided := decision(line)):
        reason = "It only reads, or adds to the memory." if decided == "allow" else _YOURS
        print(fastjson.dumps(replies.permission_reply("PreToolUse", decided, reason)))
