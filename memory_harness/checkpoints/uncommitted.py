"""What a session need not commit: everything for some reason, or paths under `## Uncommitted`."""

from __future__ import annotations

import os

from memory_harness import hosts
from memory_harness.calls import shell
from memory_harness.errors import Fault
from memory_harness.memory.progress.summary import Progress, entry_covers, uncommitted_entries
from memory_harness.messages import commit_messages
from memory_harness.project.file import File
from memory_harness.project.project import Project
from memory_harness.rules import book, meeting
from memory_harness.session.session import Session
from memory_harness.system import platform
from memory_harness.text import decoding, redact
from memory_harness.work.choice import ALL_IN_IT
from memory_harness.work.work import Work

_MOST_ARGUMENTS = 40
_LONGEST_ARGUMENTS = 1_500


def declared(project: Project, work: Work, progress: Progress, head: str) -> list[str]:
    """The section's entries, without those that the file merely inherited from a commit."""
    entries = progress.uncommitted
    if set(entries) <= set(work.declared):
        return entries
    inherited = _entries_at(project, progress.file, head)
    return [entry for entry in entries if entry in work.declared or entry not in inherited]


def _entries_at(project: Project, file: File, head: str) -> list[str]:
    if not (head and project.repository and file.in_tree):
        return []
    try:
        content = decoding.decode(project.repository.show(head, file.in_tree) or b"", file.name)
    except Fault:
        return []
    return uncommitted_entries(redact.redact(content))


def excused(project: Project, work: Work) -> list[str]:
    """The session's dirty paths that the section names. Its dirty memory files wait with them."""
    dirty = work.dirty
    if not dirty:
        return []
    entries = declared(project, work, Progress(project), work.tree.head)
    named = {path for path in dirty if any(entry_covers(entry, path) for entry in entries)}
    if not named:
        return []
    code = set(project.locations.work_among(dirty))
    return [path for path in dirty if path in named or path not in code]


def obstacle(project: Project, session: Session | None) -> str:
    """Why no commit of ours may be made at all, if that is so."""
    if project.repository and project.repository.is_bisecting():
        return commit_messages.BISECTING
    for denial in meeting.by_line(book.load(project).with_triggers, meeting.COMMIT):
        if meeting.forbids(denial):
            return commit_messages.rule_says(denial.id, denial.text)
    if session and session.host in hosts.NAMES:
        rule = hosts.load(session.host).commit_denial(project.root, session.pid)
        return commit_messages.commits_denied(rule) if rule else ""
    return ""


def why_not_asked(project: Project, session: Session | None, work: Work) -> str:
    """Why the gate asks for no commit just now, if it does not."""
    if session and (reason := session.conversation.commit_ban):
        strict = project.config.stop.dirty == "strict"
        if session.conversation.commit_declined or not strict:
            return reason
    detached = work.tree.head and not work.tree.branch and not work.tree.merging
    if reason := obstacle(project, session):
        return reason
    return commit_messages.DETACHED if detached else ""


def gate_wants_commits(project: Project) -> bool:
    gate = project.config.stop
    return bool(project.repository and gate.dirty != "off" and gate.max_refusals)


def as_arguments(root: str, folder: str, paths: list[str], *, certain: bool = False) -> str:
    """The paths as a shell in `folder` takes them, or their folders if they are too many.

    A bare folder stands for the `certain` files in it, and a pattern for the doubtful ones.
    """
    here = platform.real_path(folder or root)
    ending = "" if certain else f"/{ALL_IN_IT}"
    names = paths
    for depth in (3, 2, 1, 0):
        places = (os.path.relpath(f"{root}/{name}", here) for name in names)
        words = [shell.quoted(f"./{place}" if place[0] == "-" else place) for place in places]
        line = " ".join(words)
        if len(words) <= _MOST_ARGUMENTS and len(line) <= _LONGEST_ARGUMENTS and line.isprintable():
            return line
        names = sorted({_cut_at(path, depth, ending) for path in paths})
    return shell.quoted(os.path.relpath(root, here) + ending)


def _cut_at(path: str, depth: int, ending: str) -> str:
    """The path's folder at that depth with the `ending`, or the path if it is no deeper."""
    parts = path.split("/")
    return "/".join(parts[:depth]) + ending if len(parts) > depth else path
