"""Telling whether a permission rule covers every `git commit`, and naming it for the user."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from memory_harness.hosts import flags
from memory_harness.messages import host_messages
from memory_harness.system import files, platform

# They share nothing after the verb, so a rule on only some commits misses at least one.
COMMITS = ("git commit -m Work", "git commit --file=notes")
COMMAND_LINE = "the command line"

PlacedRule = tuple[str, str]  # A rule, and the file that has it or `COMMAND_LINE`.


def matches(pattern: str, subject: str) -> bool:
    """`*` is the only wildcard."""
    return fnmatchcase(subject, pattern.replace("[", "[[]").replace("?", "[?]"))


def covers_commits(pattern: str) -> bool:
    return all(matches(pattern, commit) for commit in COMMITS)


def leads_commits(prefix: str) -> bool:
    """For a rule that names the first words of a command."""
    return prefix.split() in (["git"], ["git", "commit"])


def files_in(folder: str, ending: str) -> list[str]:
    return [os.path.join(folder, name) for name in files.names(folder) if name.endswith(ending)]


def describe(rule: str, place: str, root: str) -> str:
    """`place` is the path of the file that has the rule, or else says where it is."""
    if place == COMMAND_LINE:
        return host_messages.rule_on_command_line(rule)
    home = platform.home()
    if place.startswith(root + os.sep):
        place = place.removeprefix(root + os.sep)
    elif place.startswith(home + os.sep):
        place = "~/" + place.removeprefix(home + os.sep)
    return host_messages.rule_in(rule, place)


def first_denial(rules: list[PlacedRule], covers: Callable[[str], bool], root: str) -> str:
    """For a host on which any deny rule applies, whatever other rules allow."""
    for rule, place in rules:
        if covers(rule):
            return describe(rule, place, root)
    return ""


def denial_of_all(denial_of: Callable[[str], str]) -> str:
    """For a host that ranks its rules, so that each command has to be tried against them."""
    denials = [denial_of(commit) for commit in COMMITS]
    return denials[0] if all(denials) else ""


def on_command_line(arguments: list[str], *flag_names: str) -> Iterator[PlacedRule]:
    for listed in flags.values(arguments, *flag_names):
        for rule in split(listed):
            yield rule, COMMAND_LINE


def split(rules: str) -> list[str]:
    """A flag's list of rules. Commas and spaces separate them, except within parentheses."""
    found = [""]
    depth = 0
    for character in rules:
        if character in ", " and depth == 0:
            found.append("")
            continue
        if character == "(":
            depth += 1
        elif character == ")":
            depth = max(depth - 1, 0)
        found[-1] += character
    return [rule for rule in found if rule]
