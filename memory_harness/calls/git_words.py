"""What the words of a git command, or of a handoff, say about branches and paths."""

from __future__ import annotations

from memory_harness.calls import shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

COMMITTING = ("commit", "merge", "cherry-pick", "revert")

# For each verb, the letters and the long options that take the next word as their value.
_TAKE_A_VALUE = {
    "commit": ("mFCct", "--message --file --author --date --fixup --squash --trailer --template"),
    "push": ("o", "--push-option --repo --receive-pack --exec"),
    "checkout": ("bB", "--orphan"),
    "switch": ("cC", "--create --force-create --orphan"),
    "merge": ("mFsX", "--message --file --strategy --strategy-option"),
    "restore": ("s", "--source"),
}
_BRING_IN_WORK = ("merge", "pull", "rebase", "cherry-pick", "revert", "am", "apply")
_EXCLUDING = (":!", ":^", ":(exclude)")


class Git:
    def __init__(self, words: list[str]) -> None:
        from memory_harness.calls import readers  # The check before a call needs only the verbs.

        arguments = readers.git_arguments(words)
        self.verb = arguments[0] if arguments else ""
        self.folder = ""
        before_verb = words[: len(words) - len(arguments)]
        for at, option in enumerate(before_verb[:-1]):
            if option == "-C":
                self.folder = shell.joined(self.folder, before_verb[at + 1])
        self.options: dict[str, str] = {}  # A letter stands without its dash.
        self.operands: list[str] = []
        self.excluded: list[str] = []
        self._has_separator = "--" in arguments
        self._read(arguments[1:])

    def _read(self, given: list[str]) -> None:
        letters, long_options = _TAKE_A_VALUE.get(self.verb, ("", ""))
        words = iter(given)
        for word in words:
            if word == "--":
                for operand in words:
                    self._add_operand(operand)
            elif word.startswith("--"):
                name, equals, value = word.partition("=")
                takes_next = name in long_options.split() and not equals
                self.options[name] = next(words, "") if takes_next else value
            elif word.startswith("-") and word != "-":
                for at, letter in enumerate(word[1:], 2):
                    self.options[letter] = ""
                    if letter in letters:
                        self.options[letter] = word[at:] or next(words, "")
                        break
            else:
                self._add_operand(word)

    def _add_operand(self, word: str) -> None:
        for mark in _EXCLUDING:
            if word.startswith(mark):
                self.excluded.append(word.removeprefix(mark))
                return
        if not (self.verb == "reset" and word == "HEAD"):
            self.operands.append(word)

    def has(self, *names: str) -> bool:
        return any(name in self.options for name in names)

    @property
    def only_pretends(self) -> bool:
        is_short_dry_run = self.verb in ("push", "add") and self.has("n")
        return is_short_dry_run or self.has("--dry-run", "--help", "h")

    @property
    def unstages(self) -> bool:
        if self.verb == "restore":
            return self.has("S", "--staged")
        return self.verb == "reset" or (self.verb == "rm" and self.has("--cached"))

    @property
    def makes_a_repository(self) -> bool:
        is_worktree = self.verb == "worktree" and self.operands[:1] == ["add"]
        return is_worktree or self.verb in ("init", "clone")

    @property
    def replaces_files(self) -> bool:
        if self.verb in ("checkout", "switch"):
            is_new_branch = self.has("b", "B", "c", "C", "--create")
            return bool(self.operands) or not is_new_branch
        if self.verb == "stash":
            return self.operands[:1] not in (["list"], ["show"])
        if self.verb == "restore":
            return not self.unstages
        return self.verb in _BRING_IN_WORK or (self.verb == "reset" and self.has("--hard"))

    def commits_on(self, branch: str) -> bool:
        """Catching up with the branch's own upstream adds no work to it."""
        if self.verb == "commit":
            return True
        if self.verb not in COMMITTING or self.has("--abort", "--quit", "--no-commit", "--squash"):
            return False
        if self.verb == "merge":
            upstream = (f"/{branch}", "@{u}", "@{upstream}", "FETCH_HEAD")
            return not all(operand.endswith(upstream) for operand in self.operands)
        return not self.has("n")

    def branch_entered(self, is_a_path: Callable[[str], bool]) -> str:
        if self.verb not in ("checkout", "switch"):
            return ""
        for name in ("b", "B", "c", "C", "--create", "--force-create", "--orphan"):
            if self.options.get(name):
                return self.options[name]
        if len(self.operands) != 1 or self._has_separator:
            return ""
        (name,) = self.operands
        if self.has("t", "--track"):
            return name.partition("/")[2]
        return "" if self.verb == "checkout" and is_a_path(name) else name

    def branches_pushed(self, current: str) -> list[str]:
        refspecs = self.operands[1:]
        if not refspecs:
            return [] if self.has("--tags") else [current]
        targets = [refspec.lstrip("+").rpartition(":")[2] for refspec in refspecs]
        if self.has("d", "--delete"):
            return targets
        return [
            current if _means_this_branch(name) else name.removeprefix("refs/heads/")
            for name in targets
        ]


def _means_this_branch(name: str) -> bool:
    """`$(git branch --show-current)` and `$BRANCH` nearly always do, and `$TAG` does not."""
    is_worked_out = name.startswith("$(") or (name.startswith("$") and "branch" in name.lower())
    return is_worked_out or name in ("HEAD", "@")


def handoff_arguments(given: list[str]) -> tuple[list[str], dict[str, str]]:
    """The paths, and the options with their values. Each of its options takes one."""
    paths = []
    options = {}
    words = iter(given)
    for word in words:
        name, equals, value = word.partition("=")
        if word.startswith("-"):
            options[name] = value if equals else next(words, "")
        else:
            paths.append(word)
    return paths, options
