"""The plugin's stand-in for the permission rules that `install` writes."""

from __future__ import annotations

import json
import os
import re
import shlex
import sys

from memory_harness.calls import readers, shell, wrappers
from memory_harness.calls.invocation import Invocation
from memory_harness.hosts import replies
from memory_harness.hosts.claude.harmless import HARMLESS
from memory_harness.messages import host_messages
from memory_harness.system import platform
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


def _our_arguments(invocation: Invocation) -> list[str]:
    """What follows our program's name, or nothing if this invocation cannot be running it."""
    command = shell.Command()
    command.words = words = [invocation.path, *invocation.given]
    # To a reader our name is a pattern or a folder. Any other program may run its words.
    if invocation.wrapped or readers.program_only_reads(command):
        return []  # What it wraps is an invocation too.
    for index, word in enumerate(words):
        if word.rpartition("/")[2] in _PROGRAMS:
            return words[index + 1 :]
    return []


def _our_commands() -> list[str]:
    """The full paths that our messages and skills give. Another file of that name is a stranger."""
    paths = [platform.data("bin/memory-harness")]
    if plugin_root := os.environ.get("CLAUDE_PLUGIN_ROOT"):
        paths.append(f"{plugin_root}/plugin/bin/memory-harness")
    return paths


def _spellings(path: str) -> list[str]:
    """Ways to type the path in which the shell finds nothing else to expand or split."""
    spellings = [shlex.quote(path)]
    if not re.search(r'["$`\\]', path):
        spellings.append(f'"{path}"')
    home = platform.home()
    below_home = path.removeprefix(home)
    if path.startswith(f"{home}/") and shlex.quote(below_home) == below_home:
        spellings += [f"~{below_home}", f'"$HOME{below_home}"', f'"$HOME"{below_home}']
        if shlex.quote(home) == home:
            spellings.append(f"$HOME{below_home}")
    return spellings


def _by_short_name(line: str) -> str:
    for path in _our_commands():
        for spelling in _spellings(path):
            if line.startswith(f"{spelling} "):
                return "memory-harness" + line.removeprefix(spelling)
    return line


def decision(line: str) -> str:
    """Either "ask" or "allow", or empty where the client's own rules are to decide."""
    commands = shell.commands(line)
    for command in commands:
        command.shells = []  # The line of an `sh -c` counts, whichever program starts that shell.
    for invocation, _ in wrappers.in_line(commands):
        if _needs_the_user(_our_arguments(invocation)):
            return "ask"
    # To the shell, any other white space in front of a full path makes it a path in the project.
    line = _by_short_name(line.strip(" \t\n"))
    if not re.fullmatch(_PLAIN_CALL, line):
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
