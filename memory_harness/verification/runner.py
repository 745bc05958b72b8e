"""Running a check and keeping the evidence."""

from __future__ import annotations

import contextlib
import itertools
import shlex
import time
from collections.abc import Callable, Sequence

from memory_harness.calls import shell
from memory_harness.errors import Fault
from memory_harness.messages import verification_messages
from memory_harness.project.project import Project
from memory_harness.state import kinds
from memory_harness.system import supervision
from memory_harness.text import redact
from memory_harness.verification.runs import CheckRun
from memory_harness.work.tree import Tree

_LOG_BYTES = kinds.RUN_LOG.most_bytes // 2


def _look(project: Project, earlier: Tree | None = None) -> Tree:
    with contextlib.suppress(Fault):
        if project.repository:
            return Tree().look(project.repository, project.store, earlier)
    return Tree()


def command_from(words: Sequence[str]) -> str | list[str]:
    """One quoted argument is a line for the shell; several are a program and its arguments."""
    if len(words) == 1 and " " in words[0]:
        line = words[0]
    elif shell.is_assignment(words[0]):
        count = len(list(itertools.takewhile(shell.is_assignment, words)))
        pairs = (word.partition("=") for word in words[:count])
        assignments = [f"{name}={shlex.quote(value)}" for name, _, value in pairs]
        line = " ".join([*assignments, *map(shlex.quote, words[count:])])
    else:
        return list(words)
    if not shell.commands(line):  # The shell would exit 0, and that would count as a pass.
        raise Fault(verification_messages.NO_COMMAND)
    return line


def verify(
    project: Project,
    command: str | list[str],
    folder: str,
    seconds: int,
    show: Callable[[bytes], object],
) -> tuple[CheckRun, str]:
    """Run a shell command or an argument list. Returns the record, not yet saved, and the log."""
    run = CheckRun()
    kept = bytearray()
    tree = _look(project)
    run.began(command if isinstance(command, str) else shlex.join(command), time.time())

    def receive(chunk: bytes) -> None:
        show(chunk)
        kept.extend(chunk)
        if len(kept) > 2 * _LOG_BYTES:  # Cut at a line, so that no secret is left half masked.
            line_end = kept.find(b"\n", len(kept) - _LOG_BYTES)
            if line_end == -1:
                kept.clear()
            else:
                del kept[: line_end + 1]

    started = time.monotonic()
    code = supervision.execute(command, folder, started + seconds, receive)
    took = time.monotonic() - started

    # Reports and caches that the check itself leaves behind are not a change of code.
    after = _look(project, tree)
    if project.repository and (new := after.dirty.keys() - tree.dirty.keys()):
        litter = new - set(project.repository.tracked())
        tree = tree.with_dirty(tree.dirty | {path: after.dirty[path] for path in litter})
    run.ended(code, took, tree)
    return run, redact.redact(kept.decode("utf-8", "replace"))
