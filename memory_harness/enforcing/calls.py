"""The rules that a call meets. The check before a call loads this module."""

from __future__ import annotations

import os

from memory_harness.calls import shell
from memory_harness.enforcing.hit import Hit
from memory_harness.rules import meeting
from memory_harness.rules.rule import REMIND
from memory_harness.system import platform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Call, Event
    from memory_harness.project.project import Project
    from memory_harness.rules.rule import Rule

_OURS = "memory-harness"
_COMMIT_WORDS = frozenset(("commit", "push", "handoff"))


def folder_of(event: Event, call: Call) -> str:
    return os.path.join(event.cwd, call.folder)


def hits(project: Project, event: Event, rules: list[Rule], call: Call) -> list[Hit]:
    """Requirements are not yet looked at."""
    commands = shell.commands(call.command)
    found = []
    if not _is_a_way_out(project, call, commands):
        found += [Hit(rule, "tool", call.tools[0]) for rule in meeting.by_tool(rules, call.tools)]
    # A handoff applies the rules itself, once it has saved the checkpoint.
    others = [command for command in commands if not meeting.is_handoff(command.words)]
    found += [Hit(rule, "command", at=at) for rule, at in meeting.by_commands(rules, others)]
    strict = [rule for rule in rules if rule.edits and rule.action != REMIND]
    if strict:
        found += of_edits(strict, edited_by(project, event, call, commands))
    if any(not _COMMIT_WORDS.isdisjoint(command.words) for command in commands):
        handing_off = len(others) < len(commands)
        if handing_off or any(rule.branches or rule.commits for rule in rules):
            from memory_harness.enforcing import commits

            found += commits.hits(project, event, rules, commands, folder_of(event, call))
    for hit in found:
        hit.line = commands
    return found


def _is_a_way_out(project: Project, call: Call, commands: list[shell.Command]) -> bool:
    """The gates ask for a checkpoint, so no rule on a whole tool may stand in the way of one."""
    if commands:
        return all(command.program in (_OURS, "cd") for command in commands)
    if call.kind != "edit":
        return False
    return project.locations.progress().is_among(project.locations.inside(call.paths))


def edited_by(
    project: Project, event: Event, call: Call, commands: list[shell.Command]
) -> list[str]:
    """The project's paths that the call writes, by each of their names, less the progress file."""
    paths = call.paths if call.kind == "edit" else []
    if commands:
        from memory_harness.calls import written

        folder = folder_of(event, call)
        paths = [os.path.join(folder, platform.expand(path)) for path in written.paths(commands)]
    if not paths:
        return []
    as_spelled = [os.path.relpath(path, project.root) for path in paths]
    inside = project.locations.inside(paths)
    inside += [path for path in as_spelled if not path.startswith("..")]
    progress = project.locations.progress()
    return [path for path in dict.fromkeys(inside) if not progress.is_among([path])]


def of_edits(rules: list[Rule], paths: list[str]) -> list[Hit]:
    found = []
    for rule in rules:
        if covered := meeting.covered(rule.edits, paths):
            found.append(Hit(rule, "edit", covered[0]))
    return found
