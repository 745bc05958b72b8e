"""git's merge driver for the memory files. What it declines, git's own text merge gets."""

from __future__ import annotations

import os
import subprocess
import sys
from functools import reduce

from memory_harness import messages
from memory_harness.calls.readers import git_arguments
from memory_harness.errors import Fault
from memory_harness.memory import tasks
from memory_harness.merging import losers, progress
from memory_harness.merging import tasks as task_merge
from memory_harness.project import config_edit, config_schema
from memory_harness.project.locations import BRANCH_FILES, BRANCHES, CONFIG, FOLDER, find_root
from memory_harness.project.project import Project
from memory_harness.system import files, git, platform
from memory_harness.text import decoding, display, redact

# In these, git's "theirs" is the work in hand, being put on top of something else.
_REPLAYS = ("rebase", "stash", "checkout", "switch")
_BRINGS_IN = ("merge", "cherry-pick", "revert", "am", "apply", "merge-tree")


def merge(base: str, ours: str, theirs: str, path: str) -> bool:
    """Of git's three temporary files, `ours` gets the result. Returns whether it did."""
    full = os.path.join(os.path.realpath("."), path)
    root = find_root(os.path.dirname(full))
    if root is None:
        return False
    project, name = Project(root), os.path.relpath(full, root)
    kind, theirs_works = _kind(project, name), _theirs_is_working()
    if not kind:
        return False
    data = [files.read(file) or b"" for file in (base, ours, theirs)]
    old, *sides = (decoding.decode(content, name) for content in data)
    working, other = sides[::-1] if theirs_works else sides
    if kind == "tasks":
        parsed = (tasks.parse(content, name) for content in (old, *sides))
        whole, lost = task_merge.merge(*parsed, theirs_works=theirs_works)
        merged = tasks.as_text(whole)
    elif kind == "text":
        return _both_texts(name, ours, base, theirs)
    else:
        merged, lost = (progress.merge if kind == "progress" else _settings)(old, working, other)
    for lifted in progress.constraints(working) if kind == "progress" else ():
        if lifted not in merged:
            _say(f"the other side took a constraint out of {name}: {lifted}")
    losers.keep(project.store, name, lost)
    files.replace(os.path.abspath(ours), decoding.encode_like(data[1 + theirs_works], merged))
    return True


def _kind(project: Project, name: str) -> str:
    for role in ("progress", "tasks"):
        in_branch = name.startswith(f"{BRANCHES}/") and name.endswith(f"/{BRANCH_FILES[role]}")
        if in_branch or project.locations.shared(role).is_among([name]):
            return role
    is_text = name.startswith(f"{FOLDER}/") and name.endswith(".md")
    return "settings" if name == CONFIG else "text" * is_text


def _theirs_is_working() -> bool:
    """git tells a driver nothing of why it merges, so its own command line has to."""
    for words in map(platform.arguments_of, platform.ancestors()):
        verb, *_ = git_arguments(words) or [""]
        if verb in _REPLAYS + _BRINGS_IN:
            return verb in _REPLAYS or "--rebasing" in words
    return False


def _both_texts(name: str, *versions: str) -> bool:
    """Rules and notes have no side that wins. Both stay, for a person to read."""
    command = [git.program(), "merge-file"]
    if subprocess.run([*command, "--stdout", *versions], capture_output=True).returncode:
        _say(f"both sides changed the same place in {name}. Both are kept: see that they agree.")
    return subprocess.run([*command, "--union", *versions]).returncode == 0


def _say(words: str) -> None:
    """git shows it among its own words."""
    print(messages.TAG, display.printable(redact.redact(words)), file=sys.stderr)


def _settings(base: str, working: str, other: str) -> tuple[str, list[str]]:
    """By key. Where both sides changed one, the working side's value stands."""
    parsed = [config_schema.parse(content, CONFIG) for content in (base, working, other)]
    if problems := [problem for _, found in parsed[1:] for problem in found]:
        raise Fault(problems[0])
    merged = working
    for key, _ in config_schema.fields():
        old, ours, theirs = (reduce(getattr, key.split("."), config) for config, _ in parsed)
        if ours == old != theirs:
            merged = config_edit.with_value(merged, key, theirs)
    known = {*base.split("\n"), *merged.split("\n")}
    return merged, [f"`{line}`" for line in other.split("\n") if line not in known]
