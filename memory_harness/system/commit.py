"""Committing some paths alone, with `git commit` on the real index. It never amends.

With nothing of anyone else's staged it is `git commit --include`, and otherwise `--only`. Either
way git keeps its lock meanwhile, and takes everything back if the commit fails. `--only` goes by
the disk alone, so a staged removal or mode beside others' staging is committed from a copy of the
index.

git does not say what its hooks have staged. So it is told to open an editor, which comes after
those hooks, and the editor is ours: it waits while the commit is checked. If this process has been
killed by then, the editor fails, and git gives the commit up.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable

from memory_harness.errors import Fault
from memory_harness.system import files, git, processes, programs
from memory_harness.system.git import Repository

Staged = dict[str, tuple[str, str]]
"""The mode and blob of each path that differs from HEAD, from the top of the checkout."""

_WAITING = b"memory-harness waits with "
_EDITOR = f'echo "{_WAITING.decode()}$GIT_INDEX_FILE"; read -r word; [ "$word" = go ] || exit 1; :'
# This outlives a handoff that is killed. If git then gives up, the new files leave the index again.
# The record stays only if git is killed too, and so cannot remove its lock.
_AROUND_GIT = """record=$1; shift; "$@"; code=$?
if [ $code = 1 ] && [ -s "$record.new" ]; then
    "$1" reset -q --pathspec-from-file="$record.new" --pathspec-file-nul
fi
[ $code -gt 128 ] || rm -f "$record"
exit $code"""
_LISTED = ("--pathspec-from-file=-", "--pathspec-file-nul")
_LOCK_SECONDS = 4
_RETRY_SECONDS = 1
_EARLIER_COMMIT_SECONDS = 60
_NO_MODE = "000000"
_EXECUTABLE = "100755"


class CommitFailed(Fault):
    """Its message is git's own words."""


class Commit:
    """Runs must take turns. `record` is a file by which one learns that the last was killed."""

    def __init__(self, repository: Repository, record: str) -> None:
        self._repository = repository
        self._record = record
        self._lock = f"{repository.index}.lock"

    def make(
        self,
        head: str,
        paths: list[str],
        removals: list[str],
        message: str,
        check: Callable[[Staged], None],
    ) -> bool:
        """Returns whether there was anything to commit on top of `head`.

        `removals` are among the paths, and stay on disk. `check` may raise a Fault.
        """
        prefix = self._repository.prefix
        ours = [prefix + path for path in paths]
        removed = {prefix + path for path in removals}
        staged, new_modes = self._staged()
        others = sorted(staged.keys() - set(ours))
        # `--only` cannot commit a removal, a change of mode, or a folder in a file's place.
        beyond_only = removed or not (new_modes | _folders_of(ours)).isdisjoint(ours)
        copy = f"{self._repository.index}-memory-harness" if others and beyond_only else ""

        staged_ahead: set[str] = set()  # If the commit fails, git will not unstage these for us.

        def before_it_is_made(index: str) -> None:
            if self._repository.head() != head:
                raise CommitFailed("fatal: another commit was made meanwhile")
            to_commit, _ = self._staged(index)
            check(to_commit)
            # Otherwise the index would afterwards show what a hook has staged as being undone.
            if others:
                self._stage(to_commit, "" if copy else self._lock)
            if copy:
                staged_ahead.update(to_commit.keys() - staged.keys())

        try:
            if copy:
                files.remove(f"{copy}.lock")
                shutil.copy2(self._repository.index, copy)
                self._git(["reset", "-q", *_LISTED], _pathspecs(others), copy)
            only = bool(others and not copy)
            return self._commit(ours, removed, message, copy, only, before_it_is_made)
        except CommitFailed:
            if staged_ahead:
                self._git(["reset", "-q", *_LISTED], _pathspecs(staged_ahead))
            raise
        finally:
            if copy:
                files.remove(copy)

    def _commit(
        self,
        paths: list[str],
        removed: set[str],
        message: str,
        index: str,
        only: bool,
        before_it_is_made: Callable[[str], None],
    ) -> bool:
        known = self._listing(index)
        unknown = (path for path in paths if path not in known and path not in removed)
        new = [path for path in unknown if self._is_file(path)]
        displaced: set[str] = set()
        if new:
            self._git(["add", "--intent-to-add", *_LISTED], _pathspecs(new), index)
            displaced = known - self._listing(index)
        in_index = known.union(new) - displaced
        listed = paths if only else [path for path in paths if path in in_index]
        arguments = [f"--message={message}"]
        if listed:
            scope = "--only" if only else "--include"
            arguments += [scope, f"--pathspec-from-file={self._record}.all", "--pathspec-file-nul"]
        added = _pathspecs([*new, *displaced])
        made = False
        try:
            files.replace(f"{self._record}.all", _pathspecs(listed))
            files.replace(f"{self._record}.new", added)
            made = _retried_while_locked(lambda: self._run(arguments, index, before_it_is_made))
        finally:
            files.remove(f"{self._record}.all")
            files.remove(f"{self._record}.new")
            if added and not made:
                self._git(["reset", "-q", *_LISTED], added, index)
        return made

    def _run(
        self, arguments: list[str], index: str, before_it_is_made: Callable[[str], None]
    ) -> bool:
        edited = ("--quiet", "--edit", "--no-status", "--no-verbose", "--cleanup=whitespace")
        command = [git.program(), "commit", *edited, *arguments]
        head = self._repository.head()
        printed = b""
        # A file, since a pipe would be held open by whatever a hook leaves running.
        with tempfile.TemporaryFile() as errors:
            process = programs.start_to_outlast(
                [*programs.SHELL, _AROUND_GIT, "sh", self._record, *command],
                self._repository.top,
                _environment(index) | {"GIT_EDITOR": _EDITOR},
                errors.fileno(),
            )
            assert process.stdin and process.stdout
            try:
                files.replace(self._record, f"{process.pid} {time.time()} {head}".encode())
                for line in process.stdout:
                    if line.startswith(_WAITING):
                        place = os.fsdecode(line[len(_WAITING) : -1])
                        before_it_is_made(os.path.join(self._repository.top, place))
                        process.stdin.write(b"go\n")
                        break
                    printed += line
            finally:
                process.stdin.close()
                process.wait()
                process.stdout.close()
                if not _was_killed(process.returncode):
                    files.remove(self._record)
                self.clear_up()
            errors.seek(0)
            words = errors.read().decode("utf-8", "replace").strip()
        if process.returncode == 1 and b"to commit" in printed:
            return False
        killed_after_committing = (
            _was_killed(process.returncode) and self._repository.head() != head
        )
        if process.returncode and not killed_after_committing:
            raise CommitFailed(words)
        return True

    def clear_up(self) -> None:
        """Wait for a git that has outlived an earlier run, or remove the lock of one that died."""
        fields = (files.read(self._record) or b"").decode("ascii", "replace").split(" ")
        if len(fields) != 3:
            return
        pid_field, began_field, head = fields
        if not (pid_field.isdecimal() and began_field.replace(".", "", 1).isdecimal()):
            return
        pid = int(pid_field)
        began = float(began_field)
        deadline = time.monotonic() + _EARLIER_COMMIT_SECONDS
        while processes.has_run_since(pid, began):
            if time.monotonic() > deadline:
                return
            time.sleep(0.05)
        was_killed = os.path.exists(self._record) and self._repository.head() == head
        if was_killed and not processes.is_running_in("git", self._repository.top):
            files.remove(self._lock)
        files.remove(self._record)

    def wait_for_lock(self) -> None:
        deadline = time.monotonic() + _LOCK_SECONDS
        while os.path.exists(self._lock) and time.monotonic() < deadline:
            time.sleep(0.05)

    def _is_file(self, path: str) -> bool:
        full = f"{self._repository.top}/{path}"
        return os.path.islink(full) or os.path.isfile(full)

    def _listing(self, index: str) -> set[str]:
        return set(os.fsdecode(self._git(["ls-files", "-z"], index=index)).split("\0"))

    def _staged(self, index: str = "") -> tuple[Staged, set[str]]:
        """What is staged, and those of its paths whose mode has changed."""
        shape = ("--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
        records = os.fsdecode(self._git(["diff", "--cached", *shape], index=index)).split("\0")
        staged = {}
        new_modes = set()
        for header, path in zip(records[::2], records[1::2], strict=False):
            old_mode, mode, _, blob, _ = header[1:].split(" ")
            staged[path] = (mode, blob)
            if _is_new_mode(old_mode, mode):
                new_modes.add(path)
        return staged, new_modes

    def _stage(self, entries: Staged, index: str) -> None:
        there, _ = self._staged(index)
        rows = [
            f"{mode} {blob}\t{path}\0"
            for path, (mode, blob) in entries.items()
            if there.get(path) != (mode, blob)
        ]
        if rows:
            arguments = ["update-index", "--replace", "-z", "--index-info"]
            self._git(arguments, os.fsencode("".join(rows)), index)

    def _git(self, arguments: list[str], given: bytes = b"", index: str = "") -> bytes:
        output = b""

        def run() -> bool:
            nonlocal output
            done = subprocess.run(
                [git.program(), *arguments],
                cwd=self._repository.top,
                env=_environment(index),
                input=given,
                capture_output=True,
                check=False,
            )
            if done.returncode:
                raise CommitFailed(done.stderr.decode("utf-8", "replace").strip())
            output = done.stdout
            return True

        _retried_while_locked(run)
        return output


def start_branch(repository: Repository, name: str) -> None:
    """Switch to a new branch at HEAD, which changes no file."""
    done = subprocess.run(
        [git.program(), "checkout", "--quiet", "--no-track", "-b", name],
        cwd=repository.top,
        env=git.environment(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if repository.branch() != name:  # A hook that fails afterwards sets the exit code too.
        raise CommitFailed(done.stderr.decode("utf-8", "replace").strip())


def _folders_of(paths: list[str]) -> set[str]:
    """Every folder, at any depth, that one of the paths lies in."""
    folders = set()
    for path in paths:
        while path := path.rpartition("/")[0]:
            folders.add(path)
    return folders


def _is_new_mode(old_mode: str, mode: str) -> bool:
    """A file that was added counts only if it is executable, and a removed one never does."""
    if mode in (old_mode, _NO_MODE):
        return False
    return old_mode != _NO_MODE or mode == _EXECUTABLE


def _was_killed(exit_code: int) -> bool:
    return exit_code < 0 or exit_code > 128


def _retried_while_locked(attempt: Callable[[], bool]) -> bool:
    """Retry for a while, as an editor that refreshes its view takes git's lock for a moment."""
    deadline = time.monotonic() + _RETRY_SECONDS
    while True:
        try:
            return attempt()
        except CommitFailed as failure:
            if "index.lock': File exists" not in str(failure) or time.monotonic() > deadline:
                raise
        time.sleep(0.1)


def _environment(index: str) -> dict[str, str]:
    environment = git.environment() | {"LANGUAGE": "en"}
    if index:
        environment["GIT_INDEX_FILE"] = index
    return environment


def _pathspecs(paths: Iterable[str]) -> bytes:
    """Each path is marked as literal, as git's hooks would inherit GIT_LITERAL_PATHSPECS."""
    return b"".join(b":(literal)" + os.fsencode(path) + b"\0" for path in paths)
