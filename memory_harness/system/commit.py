"""Making a commit of some paths alone. Only a command that someone runs comes here."""

from __future__ import annotations

import contextlib
import os
import subprocess

from memory_harness.errors import Fault
from memory_harness.system import git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.system.git import Repository


class CommitFailed(Fault):
    """Its message is git's own words."""


def commit(repository: Repository, paths: list[str], message: str | None) -> str:
    """With no message, add them to the last commit. Returns the commit's short id.

    What else is staged stays staged, and a failure leaves the index as it was.
    """
    new = sorted(set(paths) & set(repository.status().untracked))
    # `--only` takes no path that git has never heard of.
    _git(repository, ["add", "--intent-to-add"], new)
    try:
        words = ["--amend", "--no-edit"] if message is None else [f"--message={message}"]
        _git(repository, ["commit", "--quiet", "--only", *words], paths)
    except BaseException:
        with contextlib.suppress(CommitFailed):
            _git(repository, ["rm", "--quiet", "--cached", "--force"], new)
        raise
    # A git hook that formats and stages files has done so in a temporary index only.
    with contextlib.suppress(CommitFailed):
        _git(repository, ["reset", "--quiet"], paths)
    return (repository.run("rev-parse", "--short", "HEAD") or b"").decode().strip()


def _git(repository: Repository, arguments: list[str], paths: list[str]) -> None:
    if not paths:
        return
    # As magic, not by GIT_LITERAL_PATHSPECS, which the repository's own hooks would inherit.
    listed = b"\0".join(os.fsencode(f":(literal){repository.prefix}{path}") for path in paths)
    done = subprocess.run(
        [git.program(), *arguments, "--pathspec-from-file=-", "--pathspec-file-nul"],
        cwd=repository.top,
        env=git.environment() | {"LANGUAGE": "en"},
        input=listed,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    if done.returncode:
        raise CommitFailed(done.stdout.decode("utf-8", "replace").strip())
