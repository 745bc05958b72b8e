"""Asking git by running it. Nothing here writes to a repository or takes its index lock."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.system import deadline, files, platform, programs
from memory_harness.system.git_files import Checkout, checkout_top
from memory_harness.system.git_status import Status

TIMEOUT_SECONDS = 5.0
MAX_OUTPUT = 64 * 1024 * 1024
ABSENT = "absent"

_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_SETTINGS = ("core.fsmonitor=false", "log.showSignature=false", "i18n.logOutputEncoding=UTF-8")
_OPTIONS = [word for setting in _SETTINGS for word in ("-c", setting)]
OWN_COMMITS = ("commit:", "commit (amend)", "commit (initial)", "revert:")
_REBASES = ("rebase-merge", "rebase-apply")
_OPERATIONS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg")
_ARGUMENT_BYTES = 100_000
_MOST_DELETED = 1_000


class GitFault(Fault):
    """git is missing, hangs, or cannot read the repository."""


def program() -> str:
    found = programs.find_program("git", programs.USUAL_FOLDERS)
    if found is None:
        raise GitFault("git was not found. Install it, or add it to the agent's PATH.")
    return found


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REDIRECTS}


def _git(arguments: list[str]) -> tuple[int, bytes, bytes]:
    """The exit code, output and errors. After a TimeoutError there is no use in asking again."""
    command = [program(), *arguments]
    seconds = min(TIMEOUT_SECONDS, deadline.spare())
    try:
        return programs.run(command, environment() | _ENVIRONMENT, seconds, MAX_OUTPUT)
    except TimeoutError:
        raise
    except OverflowError:
        trouble = f"git's answer is over {MAX_OUTPUT >> 20} MB. Add folders to .gitignore."
    except OSError as error:
        trouble = f"{command[0]} cannot be run ({error.strerror}). Mend it, or take it off PATH."
    raise GitFault(trouble)


def is_tracked(path: str) -> bool:
    real = os.path.realpath(path)
    top = checkout_top(os.path.dirname(real))
    if not top:
        return False
    return bool(Repository(top, top).tracked(os.path.relpath(real, top)))


def _blob(object_id: str) -> str:
    """git writes an id of all zeros for a file that is not there."""
    return object_id if object_id.strip("0") else ABSENT


def _changed_lines(patch: list[str]) -> set[tuple[str, str]]:
    """Each added or removed line, with the header that names its file."""
    found = set()
    header = ""
    for line in patch:
        if line.startswith("diff --git "):
            header = line
        if line.startswith(("+", "-", "diff --git ")):
            found.add((header, line))
    return found


class ReflogLine:
    """An entry of a reflog."""

    def __init__(self, line: str) -> None:
        self.commit, selector, self.words = line.split(" ", 2)
        self.time = int(selector.rpartition("{")[2].rstrip("}"))


class Repository(Checkout):
    """A checkout that git can be asked about. Paths are relative to the project inside it."""

    def __init__(self, top: str, root: str) -> None:
        super().__init__(top, root)
        self._fault: GitFault | None = None

    def run(self, *arguments: str, required: bool = False) -> bytes | None:
        """git's output. If git fails, the result is None, or a GitFault if it is `required`."""
        if self._fault:
            raise self._fault  # git has timed out once, and a hook cannot wait again.
        try:
            code, output, errors = _git(["-C", self.top, *_OPTIONS, *arguments])
        except TimeoutError:
            self._fault = GitFault("git gave no answer in time. See why `git status` is slow.")
            raise self._fault from None
        if code and required:
            cause = errors.decode("utf-8", "replace").strip().partition("\n")[0][:200]
            raise GitFault(f"git failed ({cause}). Run `git status` and follow its advice.")
        return None if code else output

    def _records(self, *arguments: str, paths: list[str] | None = None) -> list[str]:
        scope = [self.prefix + path for path in paths] if paths else [self.prefix or "."]
        output = self.run(*arguments, "--", *scope, required=arguments[0] in ("status", "ls-files"))
        return os.fsdecode(output or b"").split("\0")[:-1]

    def _relative(self, path: str) -> str:
        return path[len(self.prefix) :].rstrip("/")

    def status(self, paths: list[str] | None = None) -> Status:
        flags = ("--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all")
        shape = ("--porcelain=v2", "-z", "--ignored=matching")
        return Status(self._records("status", *shape, *flags, paths=paths), self.root, self.prefix)

    def staged_files(self) -> list[str]:
        """Those that the index adds or changes."""
        shape = ("--cached", "-z", "--name-only", "--no-renames", "--diff-filter=d")
        return list(map(self._relative, self._records("diff", *shape)))

    def head(self) -> str:
        return (self.run("rev-parse", "-q", "--verify", "HEAD") or b"").decode().strip()

    def lines(self, *arguments: str) -> list[str]:
        return os.fsdecode(self.run(*arguments) or b"").split("\n")[:-1]

    def branch(self) -> str:
        """The current branch, or the one that is being rebased. Empty if HEAD is detached."""
        ref = self.run("symbolic-ref", "-q", "HEAD")
        for kind in _REBASES:
            ref = ref or files.read(f"{self.folder}/{kind}/head-name")
        return os.fsdecode(ref or b"").strip().partition("refs/heads/")[2]

    def refs(self) -> dict[str, str]:
        """Local and remote branches, each with the ref that it stands for, if it is symbolic."""
        listed = self.lines(
            "for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes"
        )
        targets = {}
        for line in listed:
            name, _, target = line.partition(" ")
            targets[name] = target
        return targets

    def reflog(self, ref: str, most: int = 2_000) -> list[ReflogLine]:
        """The entries of the ref's log, newest first."""
        shape = ("--date=unix", "--format=%H %gd %gs")
        return [ReflogLine(line) for line in self.lines("log", "-g", f"-{most}", *shape, ref, "--")]

    def has_work_of(self, ref: str, commit: str) -> bool:
        """Whether the commit is merged into the ref, or else squashed or rebased onto it."""
        base = "".join(self.lines("merge-base", ref, commit))
        if not base:
            return False
        if base == commit:
            return True
        shape = ("-p", "-U0", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv")
        made = _changed_lines(self.lines("diff", *shape, base, commit, "--"))
        if not made:
            return False
        paths = self.run("diff", "--name-only", "--no-renames", "-z", base, commit, "--") or b""
        changed = os.fsdecode(paths).split("\0")[:-1]
        landed = self.lines("log", "--format=", *shape, f"{base}..{ref}", "--", *changed)
        return made <= _changed_lines(landed)

    def lines_ever_in(self, path: str) -> set[str]:
        """Every line that was added to the file or removed, in its last few hundred changes."""
        shape = ("-300", "-p", "-U0", "--format=", "--no-color", "--no-ext-diff", "--no-textconv")
        changes = self.lines("log", *shape, "--", self.prefix + path)
        return {line[1:].rstrip() for line in changes if line.startswith(("+", "-"))}

    def ancestors(self, most: int) -> list[str]:
        return self.lines("rev-list", f"-{most}", "--first-parent", "HEAD", "--")

    def last_changed(self, paths: list[str], apart_from: list[str]) -> list[str]:
        """Which of the paths the latest commit to any of them changed.

        Only HEAD's first parents count, and no commit that one of the refs `apart_from` has.
        """
        shape = ("-1", "-z", "--format=", "--name-only", "--no-renames")
        walk = ("--first-parent", "--no-merges", "HEAD", "--not", *apart_from)
        return list(map(self._relative, self._records("log", *shape, *walk, paths=paths)))

    def count(self, *arguments: str) -> int:
        """How many commits `git rev-list` lists for these arguments, not counting merges."""
        return int(self.run("rev-list", "--count", "--no-merges", *arguments) or 0)

    def commits_since_change(self, path: str, head: str) -> int:
        """How many commits to the project have come since the last that changed the path."""
        last = "".join(self.lines("rev-list", "-1", "HEAD", "--", self.prefix + path))
        if last in ("", head):
            return 0
        return self.count(f"{last}..HEAD", "--", self.prefix or ".")

    def _changes(self, *arguments: str) -> list[tuple[str, str, str]]:
        records = self._records(*arguments)
        changes = []
        for header, path in zip(records[::2], records[1::2], strict=False):
            *_, before, after, _ = header.split(" ")
            changes.append((self._relative(path), _blob(before), _blob(after)))
        return changes

    def between(self, old: str, new: str) -> dict[str, tuple[str, str]]:
        """The blobs before and after, for each path that differs between two commits."""
        if old == new:
            return {}
        if not old:
            return {path: (ABSENT, blob) for path, blob in self.blobs(new).items()}
        if not new:
            return {path: (blob, ABSENT) for path, blob in self.blobs(old).items()}
        changes = self._changes(
            "diff-tree", "-r", "-z", "--no-renames", "--end-of-options", old, new
        )
        return {path: (before, after) for path, before, after in changes}

    def blobs(self, revision: str, paths: list[str] | None = None) -> dict[str, str]:
        found = {}
        for record in self._records("ls-tree", "-rz", "--end-of-options", revision, paths=paths):
            header, _, path = record.partition("\t")
            found[self._relative(path)] = header.split(" ")[2]
        return found

    def tracked(self, path: str = "") -> list[str]:
        records = self._records("ls-files", "-z", paths=[path] if path else None)
        return [self._relative(record) for record in records]

    def worktrees(self) -> list[str]:
        """The top folder of each checkout of this clone."""
        listed = self.lines("worktree", "list", "--porcelain")
        return [line.removeprefix("worktree ") for line in listed if line.startswith("worktree ")]

    def not_ignored(self) -> list[str]:
        """Every file that is tracked, or that git shows as untracked."""
        return list(map(self._relative, self._records("ls-files", "-zco", "--exclude-standard")))

    def ignores(self, path: str) -> bool:
        """Whether git ignores an existing file. A tracked one is never ignored."""
        return bool(self._records("ls-files", "-zoi", "--exclude-standard", paths=[path]))

    def matching_ignore_rules(self, paths: list[str], rules_in: str = "") -> list[str]:
        """The paths that an ignore rule matches, whether or not they are tracked.

        If `rules_in` names a folder, the rules are read from there in place of the work tree.
        """
        tree = ("--git-dir", self.folder, "-C", rules_in, "--work-tree=.") if rules_in else ()
        asking = ("-c", "core.quotePath=false", "check-ignore", "--no-index", "-n", "-v", "--")
        found = []
        for batch in self._batches(paths):
            answers = self.lines(
                *tree, "--no-literal-pathspecs", *asking, *(f"./{p}" for p in batch)
            )
            for path, answer in zip(batch, answers, strict=False):
                pattern = answer.rpartition("\t")[0].split(":", 2)[-1]
                if pattern and not pattern.startswith("!"):
                    found.append(self._relative(path))
        return found

    def ignored(self) -> list[str]:
        """What git ignores. A folder stands for all that is in it, and ends with a slash."""
        records = self._records("ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory")
        return [record[len(self.prefix) :] for record in records]

    def listing(self) -> bytes:
        """Every tracked file that is on disk, each ended by a NUL. Bytes are quicker to search."""
        scope = ("--", self.prefix or ".")
        listed = b"\0" + (self.run("ls-files", "-z", *scope) or b"")
        deleted = self.run("ls-files", "-z", "--deleted", *scope) or b""
        for path in deleted.split(b"\0")[:_MOST_DELETED]:
            if path:
                listed = listed.replace(b"\0" + path + b"\0", b"\0")
        return listed

    def unignored_files(self) -> list[str]:
        """Those on disk, whether or not they are tracked."""
        listed = self._records("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        gone = set(self._records("ls-files", "-z", "--deleted"))
        return [self._relative(path) for path in listed if path not in gone]

    def grep(self, word: str, revision: str = "") -> list[tuple[str, str]]:
        """The path and text of each tracked line that has the word, in any case."""
        flags = ("-I", "-z", "-i", "-F", "--no-color", "--no-line-number", "--no-column")
        place = [revision] if revision else []
        output = self.run("grep", *flags, "-e", word, *place, "--", self.prefix or ".")
        matches = []
        for line in os.fsdecode(output or b"").split("\n"):
            if line:
                path, _, text = line.partition("\0")
                matches.append((self._relative(path.removeprefix(f"{revision}:")), text))
        return matches

    def files_containing(self, words: list[str], suffixes: tuple[str, ...]) -> list[str]:
        """The tracked files of these kinds that have any of the words."""
        wanted = (part for word in words for part in ("-e", word))
        kinds = [f"{self.prefix}*{suffix}" for suffix in suffixes]
        output = self.run("--no-literal-pathspecs", "grep", "-lzIwF", *wanted, "--", *kinds)
        return list(map(self._relative, os.fsdecode(output or b"").split("\0")[:-1]))

    def removed_lines(self, revision: str, paths: list[str]) -> list[str]:
        """The lines that the revision has in these files, and the work tree has not."""
        flags = ("-p", "-U0", "--no-ext-diff", "--no-textconv", "--end-of-options", revision)
        diffs = (self.run("diff-index", *flags, "--", *batch) for batch in self._batches(paths))
        lines = b"".join(filter(None, diffs)).decode("utf-8", "replace").split("\n")
        return [line[1:] for line in lines if line.startswith("-")]

    def _batches(self, paths: list[str]) -> list[list[str]]:
        """The paths from the top of the checkout, in groups that fit on one command line."""
        size = _ARGUMENT_BYTES // (len(self.prefix) + max(map(len, paths), default=0) + 10)
        named = [self.prefix + path for path in paths]
        return [named[at : at + size] for at in range(0, len(named), size)]

    def blob_ids(self, paths: list[str], *, filtered: bool = True) -> list[str]:
        """What these files would be committed as, after any filter. Empty where git cannot say."""
        flags = () if filtered else ("--no-filters",)
        ids: list[str] = []
        for batch in self._batches(paths):
            ids += self.lines("hash-object", *flags, "--", *batch) or ["" for _ in batch]
        return ids

    def latest_commits(self, most: int, path: str = "") -> list[tuple[str, int, str]]:
        """The id, time and message of the latest commits that touch the project, or a path."""
        scope = ["--", self.prefix + path] if self.prefix + path else []
        output = self.run("log", "-z", f"-{most}", "--format=%H %ct %B", *scope)
        records = (output or b"").decode("utf-8", "replace").split("\0")[:-1]
        commits = []
        for record in records:
            commit, at, message = record.split(" ", 2)
            commits.append((commit, int(at), message))
        return commits

    def show(self, revision: str, path: str) -> bytes | None:
        return self.run("cat-file", "blob", "--end-of-options", f"{revision}:{self.prefix}{path}")

    def checked_out(self, revision: str, path: str) -> bytes | None:
        """Like `show`, but after git's filters, so that it is what a checkout would write."""
        place = f"{revision}:{self.prefix}{path}"
        return self.run("cat-file", "--filters", "--end-of-options", place)

    def cues(self, *places: str) -> list[str]:
        """The files in git's folders that change when an answer does, for a cache to watch.

        If none exists, as with a kind of storage that is unknown here, a random name is returned
        so that the answer is never taken from the cache.
        """
        folders = sorted({self.folder, self.common_folder()})
        paths = [f"{top}/{name}" for top in folders for name in (*places, "reftable/tables.list")]
        return list(filter(os.path.exists, paths)) or [os.urandom(4).hex()]

    def moves(self, most: int) -> list[str]:
        """HEAD's reflog, newest first. Each entry reads "commit time own parents".

        `own` is 1 if the commit was made in this checkout, and 0 if HEAD only moved to it.
        """
        shape = ("--date=unix", "--format=%H %gd%x00%P%x00%gs", "--ignore-missing")
        entries = []
        for line in self.lines("log", "-g", f"-{most}", *shape, "HEAD", "--"):
            place, parents, subject = line.split("\0", 2)
            commit_and_time = place.replace("HEAD@{", "").removesuffix("}")
            own = 1 if subject.startswith(OWN_COMMITS) else 0
            entries.append(f"{commit_and_time} {own} {parents}")
        return entries

    def written_by(self, *commits: str) -> dict[str, str]:
        """The latest blob of each path in the commits that `git log` lists for these arguments."""
        shape = ("--format=", "--raw", "-z", "--no-abbrev", "--no-renames", "--root")
        return {path: after for path, _, after in reversed(self._changes("log", *shape, *commits))}

    def stashes(self) -> list[str]:
        return self.lines("rev-list", "-g", "-20", "--ignore-missing", "refs/stash", "--")

    def has_commit_hooks(self) -> bool:
        """Whether the repository has a hook that runs before a commit is made."""
        folder = os.path.join(self.top, "".join(self.lines("rev-parse", "--git-path", "hooks")))
        in_config = self.run("config", "--get-regexp", r"^hook\..*\.event$")
        return bool(in_config) or any(platform.is_program(f"{folder}/{name}") for name in _HOOKS)

    def is_rebasing(self) -> bool:
        """git has no query for this. Its own `status` looks for the same folders."""
        return any(os.path.isdir(f"{self.folder}/{name}") for name in _REBASES)

    def is_bisecting(self) -> bool:
        return os.path.isfile(f"{self.folder}/BISECT_LOG")

    def mid_operation(self) -> bool:
        """Whether a merge, rebase, cherry-pick or revert is waiting to be finished."""
        if self.is_rebasing():
            return True
        # Each operation leaves a file, unless the repository keeps its refs in tables.
        traces = (*_OPERATIONS, "reftable")
        if not any(os.path.exists(f"{self.folder}/{trace}") for trace in traces):
            return False
        return bool(self.run("rev-list", "--no-walk", "--ignore-missing", *_OPERATIONS, "--"))
