"""Making a commit of some paths alone. Only a command that someone runs comes here."""

from __future__ import annotations

import contextlib
import os
import subprocess

from memory_harness.errors import Fault
from memory_harness.system import files, git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.system.git import Repository


class CommitFailed(Fault):
    """Its message is git's own words."""


def commit(repository: Repository, paths: list[str], message: str | None) -> str:
    """With no message, add them to the last commit. Returns the commit's short id.

    It is made from an index of its own, so what else is staged stays staged, and a failure leaves
    no trace. `git commit --only` would refuse a new file, and a file that has become a folder.
    """
    names = [os.fsencode(repository.prefix + path) + b"\0" for path in paths]
    index = f"{repository.folder}/memory-harness-index-{os.getpid()}"
    start = ["--reset", "HEAD"] if repository.head() else ["--empty"]
    words = ["--amend", "--no-edit"] if message is None else [f"--message={message}"]
    update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"]
    try:
        _git(repository, ["read-tree", f"--index-output={index}", *start])
        _git(repository, update, b"".join(names), index)
        _git(repository, ["commit", "--quiet", *words], index=index)
    finally:
        files.remove(index)
    # As magic, not by GIT_LITERAL_PATHSPECS, which the repository's own hooks would inherit.
    listed = b"".join(b":(literal)" + name for name in names)
    with contextlib.suppress(CommitFailed):
        _git(repository, ["reset", "-q", "--pathspec-from-file=-", "--pathspec-file-nul"], listed)
    return (repository.run("rev-parse", "--short", "HEAD") or b"").decode().strip()


def _git(repository: Repository, arguments: list[str], given: bytes = b"", index: str = "") -> None:
    done = subprocess.run(
        [git.program(), *arguments],
        cwd=repository.top,
        env=git.environment() | {"LANGUAGE": "en"} | ({"GIT_INDEX_FILE": index} if index else {}),
        input=given,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    if done.returncode:
        raise CommitFailed(done.stdout.decode("utf-8", "replace").strip())
