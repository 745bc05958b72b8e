"""Telling whether a permission rule covers every `git commit`, and naming it for the user."""

from __future__ import annotations

import os

from memory_harness.system import files, platform

# They share nothing after the verb, so a rule on only some commits misses at least one.
COMMITS = ("git commit -m Work", "git commit --file=notes")
COMMAND_LINE = "the command line"


def matches(pattern: str, subject: str) -> bool:
    """`*` is the only wildcard."""
    from fnmatch import fnmatchcase  # Most settings have no rule to match.

    return fnmatchcase(subject, pattern.replace("[", "[[]").replace("?", "[?]"))


def covers_commits(pattern: str) -> bool:
    return all(matches(pattern, commit) for commit in COMMITS)


def leads_commits(prefix: str) -> bool:
    """For a rule that names the first words of a command."""
    return prefix.split() in (["git"], ["git", "commit"])


def files_in(folder: str, ending: str) -> list[str]:
    return [os.path.join(folder, name) for name in files.names(folder) if name.endswith(ending)]


def named(rule: str, place: str, root: str) -> str:
    """`place` is the path of the file that has the rule, or else says where it is."""
    if place == COMMAND_LINE:
        return f"the rule {rule} on {place}"
    for folder, shown in ((root, ""), (platform.home(), "~/")):
        if place.startswith(folder + os.sep):
            return f"the rule {rule} in {shown}{place.removeprefix(folder + os.sep)}"
    return f"the rule {rule} in {place}"


def split(rules: str) -> list[str]:
    """A flag's list of rules. Commas and spaces part them, except within parentheses."""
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
