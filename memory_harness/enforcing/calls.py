"""The rules that a call meets. The check before a call loads this module."""

from __future__ import annotations

import os

from memory_harness.calls import git_words, matching, shell
from memory_harness.enforcing.hit import Hit
from memory_harness.rules import meeting
from memory_harness.rules.rule import REMIND
from memory_harness.system import files, platform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Call, Event
    from memory_harness.project.project import Project
    from memory_harness.rules.rule import Rule

_GIT_VERBS = frozenset((*git_words.COMMITTING, "push"))
_MOST_IN_A_FOLDER = 500


def folder_of(event: Event, call: Call) -> str:
    return os.path.join(event.cwd, call.folder)


def met_by(
    project: Project, event: Event, rules: list[Rule], call: Call, commands: list[shell.Command]
) -> list[Hit]:
    """`commands` are those of the call. Requirements are not yet looked at."""
    found = []
    on_tools = meeting.by_tool(rules, call.tools)
    if on_tools and not _is_a_way_out(project, call, commands):
        found += [Hit(rule, "tool") for rule in on_tools]
    others = [command for command in commands if not _is_handoff(command)]
    found += [Hit(rule, "command", at=at) for rule, at in meeting.by_commands(rules, others)]
    if strict := [rule for rule in rules if rule.edits and rule.action != REMIND]:
        paths = written_by(event, call, commands)
        found += of_edits(strict, in_any_worktree(project, paths))
    may_commit = any(not _GIT_VERBS.isdisjoint(command.words) for command in commands)
    is_watched = any(rule.branches or rule.commits for rule in rules)
    if (may_commit and is_watched) or len(others) < len(commands):
        from memory_harness.enforcing import commits

        found += commits.of_line(project, event, rules, commands, folder_of(event, call))
    return found


def _is_handoff(command: shell.Command) -> bool:
    return "handoff" in command.words and meeting.is_handoff(matching.innermost(command))


def _is_a_way_out(project: Project, call: Call, commands: list[shell.Command]) -> bool:
    """The gates ask for a checkpoint, so no rule on a whole tool may stand in the way of one."""
    if commands:
        from memory_harness.calls import readers

        others = [one for one in commands if matching.innermost(one)[:1] != ["memory-harness"]]
        return len(others) < len(commands) and all(map(readers.only_reads, others))
    if call.kind != "edit":
        return False
    return project.locations.progress().is_among(project.locations.inside(call.paths))


def written_by(event: Event, call: Call, commands: list[shell.Command]) -> list[str]:
    """Absolute paths."""
    if not commands:
        return call.paths if call.kind == "edit" else []
    from memory_harness.calls import written

    def absolute(path: str) -> str:
        return os.path.join(folder_of(event, call), platform.expand(path))

    found = []
    for command, folder in written.in_folders(commands):
        made, removed = written.by(command, folder, lambda path: os.path.isdir(absolute(path)))
        for path in made:
            found += _expanded(absolute(path))
        for path in removed:
            found += [inside for one in _expanded(absolute(path)) for inside in _with_contents(one)]
    return found


def _expanded(pattern: str) -> list[str]:
    if "*" not in pattern and "?" not in pattern:
        return [pattern]
    import glob

    return glob.glob(pattern) or [pattern]


def _with_contents(path: str) -> list[str]:
    """Folder by folder, up to a bound: nobody lays down a rule deep inside node_modules."""
    found = [path]
    for place in found:
        if len(found) < _MOST_IN_A_FOLDER and not os.path.islink(place):
            found += [f"{place}/{name}" for name in files.names(place)]
    return found[:_MOST_IN_A_FOLDER]


def in_any_worktree(project: Project, paths: list[str]) -> list[str]:
    """Each path from its worktree's root, as spelled and as resolved. Not the progress file."""
    if not paths:
        return []
    roots = sorted([project.root, *project.other_worktrees()], key=len, reverse=True)
    found = []
    for path in paths:
        for name in (os.path.normpath(path), platform.real_path(path)):
            if root := next((root for root in roots if name.startswith(f"{root}/")), ""):
                found.append(name.removeprefix(f"{root}/"))
    progress = project.locations.progress()
    return [path for path in dict.fromkeys(found) if not progress.is_among([path])]


def of_edits(rules: list[Rule], paths: list[str]) -> list[Hit]:
    found = []
    for rule in rules:
        if covered := meeting.covered(rule.edits, paths):
            found.append(Hit(rule, "edit", covered))
    return found


def of_event(project: Project, event: Event, rules: list[Rule]) -> list[Checked]:
    """Those of the event's calls that meet a rule."""
    found = []
    for call in event.calls:
        commands = shell.commands(call.command)
        if hits := met_by(project, event, rules, call, commands):
            found.append(Checked(call, commands, hits))
    return found


class Checked:
    def __init__(self, call: Call, commands: list[shell.Command], hits: list[Hit]) -> None:
        self.call = call
        self.commands = commands
        self.hits = hits
