"""The plugin's stand-in for the permission rules that `install` writes."""

from __future__ import annotations

import json
import re
import shlex
import sys

from memory_harness.calls import shell
from memory_harness.hosts import replies
from memory_harness.hosts.installer import HARMLESS
from memory_harness.messages import host_messages
from memory_harness.text.fastjson import load_object, table, text

# Only plain words, and quotes in which the shell expands nothing. Such a line cannot contain a
# second command, a redirection or a variable.
_PLAIN_CALL = r"""memory-harness(?: (?:[\w ,./:=@%+-]|(?<= )\\\n|'[^']*+'|"[^"$`\\]*+")*+)"""
_PROGRAMS = ("memory-harness", "memory_harness")


def _needs_the_user(given: list[str]) -> bool:
    """Whether it runs the repository's command, can loosen a gate, or reaches other projects."""
    verb = next((word for word in given if not word.startswith("-")), "")
    if verb == "config":
        return "set" in given or "unset" in given
    if verb == "remember":
        return "--user" in given
    if verb == "rule":
        after_verb = [word for word in given if not word.startswith("-")][1:2]
        options = {word.partition("=")[0] for word in given}
        return after_verb == ["drop"] or not options.isdisjoint(("--replaces", "--user"))
    return verb == "trust"


def _our_arguments(words: list[str]) -> list[str]:
    """What follows our program's name in a command, or nothing if the command does not name it."""
    for index, word in enumerate(words):
        if word.rpartition("/")[2] in _PROGRAMS:
            return words[index + 1 :]
    return []


def decision(line: str) -> str:
    """Either "ask" or "allow", or empty where the client's own rules are to decide."""
    for command in shell.commands(line):
        if _needs_the_user(_our_arguments(command.words)):
            return "ask"
    if not re.fullmatch(_PLAIN_CALL, line.strip()):
        return ""
    given = shlex.split(line)[1:]
    if given[:1] == ["history"]:  # Unlike a rule, this sees each word as the command will.
        return "" if any("--hosts" in word for word in given) else "allow"
    harmless = any(given[: len(name)] == name for name in map(str.split, HARMLESS))
    return "allow" if harmless else ""


def main() -> None:
    payload = load_object(sys.stdin.buffer.read()) or {}
    line = text(table(payload.get("tool_input")).get("command"))
    if payload.get("tool_name") == "Bash" and (decided := decision(line)):
        reason = host_messages.IS_HARMLESS if decided == "allow" else host_messages.NEEDS_THE_USER
        print(json.dumps(replies.permission_reply("PreToolUse", decided, reason)))
