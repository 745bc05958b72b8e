"""What the files of rules say in a worktree or a commit, and what commits did to them."""

import os
import re
from typing import NamedTuple

from memory_harness.project.locations import BRANCHES, FOLDER, RULES, locate
from memory_harness.rules import bracket, places, reading
from memory_harness.rules.record import Rules
from memory_harness.rules.rule import Rule
from memory_harness.system.git import Repository
from memory_harness.text import decoding, redact

_NAMES = re.compile(rf"(?i){re.escape(RULES)}|{re.escape(BRANCHES)}/[^/]+/{places.NAME}")
_PLAIN_PATCH = ("--format=", "-p", "-U0", "--no-color", "--no-ext-diff", "--no-textconv")
_LATEST_BRANCHES = ("--count=20", "--sort=-committerdate", "--format=%(objectname)")
_MOST_COMMITS = 300


class Version(NamedTuple):
    rules: Rules
    marked: set[str]  # The ids that it marks as dropped.
    has_memory: bool  # Taking all memory out of git is no word on any one rule.

    def changed_since(self, before: "Version") -> Rules:
        """Those that are new count too."""
        old = before.rules
        return {key: rule for key, rule in self.rules.items() if not rule.is_like(old.get(key))}

    def deleted_since(self, before: "Version") -> set[str]:
        return before.rules.keys() - self.rules.keys() if self.has_memory else set()


def _version(texts: dict[str, str], *, has_memory: bool) -> Version:
    rules: Rules = {}
    marked: set[str] = set()
    for name, content in texts.items():
        contents = reading.in_text(content, name)
        rules |= {rule.id: rule for rule in contents.rules}
        marked.update(contents.dropped)
    return Version(rules, marked, has_memory)


def in_files(root: str) -> Version:
    """Raises a Fault if one cannot be read. A link is left out, since git has only its name."""
    found = [locate(root, name) for name in places.names_in(root)]
    plain = [file for file in found if file.in_tree == file.name and file.stamp()]
    return _version({file.name: file.read() for file in plain}, has_memory=True)


class History:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._places = [repository.prefix + name for name in (RULES, BRANCHES)]
        self._by_commit: dict[str, Version] = {}
        self._by_blobs: dict[tuple[tuple[str, str], ...], Version] = {}

    def at(self, commit: str) -> Version:
        """Raises a Fault if git or a file cannot be read."""
        if commit not in self._by_commit:
            memory = self._memory_in(commit) if commit else {}
            blobs = tuple(item for item in memory.items() if _NAMES.fullmatch(item[0]))
            if blobs not in self._by_blobs or not blobs:
                texts = {name: self._text(name, blob) for name, blob in blobs}
                self._by_blobs[blobs] = _version(texts, has_memory=bool(memory))
            self._by_commit[commit] = self._by_blobs[blobs]
        return self._by_commit[commit]

    def _memory_in(self, commit: str) -> dict[str, str]:
        """The blob of each file in the memory's folder, links aside."""
        prefix = self._repository.prefix
        listed = self._repository.run(
            "ls-tree", "-r", "-z", commit, "--", prefix + FOLDER, required=True
        )
        blobs = {}
        for entry in os.fsdecode(listed or b"").split("\0"):
            facts, _, path = entry.partition("\t")
            if facts.startswith("100"):
                blobs[path.removeprefix(prefix)] = facts.rpartition(" ")[2]
        return blobs

    def _text(self, name: str, blob: str) -> str:
        data = self._repository.run("cat-file", "blob", blob, required=True) or b""
        return redact.redact(decoding.decode(data, name))

    def that_change_rules(self, commits: list[str]) -> set[str]:
        shape = ("--no-walk", "--ignore-missing", "--format=%H", "--name-only")
        changing = set()
        commit = ""
        for line in self._repository.lines("log", *shape, *commits, "--", *self._places):
            if places.NAME in line:
                changing.add(commit)
            elif line and "/" not in line:
                commit = line
        return changing

    def ids_removed(self, *commits: str) -> set[str]:
        """The ids on lines that any of these commits took out or changed."""
        walk = (f"-{_MOST_COMMITS}", "--full-history", *commits)
        patch = self._repository.lines("log", *_PLAIN_PATCH, *walk, "--", *self._places)
        removed = "\n".join(line for line in patch if line.startswith("-"))
        return set(re.findall(rf"\[({bracket.ID})[;\]]", removed))

    def written_after(self, moment: int, *commits: str) -> list[str]:
        """Those that touch the rules and were first written later. A rebase keeps that time."""
        shape = ("-20", "--no-merges", "--format=%H %at")
        lines = self._repository.lines("log", *shape, *commits, "--", *self._places)
        return [line.split()[0] for line in lines if int(line.split()[1]) > moment]

    def is_on_another_branch(self, rule_id: str) -> bool:
        """Whether a commit that HEAD lacks adds the rule, so that a merge could bring it back."""
        walk = ("-1", "--format=%H", f"-S[{rule_id}", "--all", "--not", "HEAD")
        return bool(self._repository.lines("log", *walk, "--", *self._places))

    def is_on_a_local_branch(self, rule_id: str) -> bool:
        tips = self._repository.lines("for-each-ref", *_LATEST_BRANCHES, "refs/heads")
        return any(rule_id in self.at(tip).rules for tip in tips)

    def is_stashed(self, rule: Rule) -> bool:
        for stash in self._repository.stashes():
            # A stash's third parent has the files that were untracked.
            untracked = self._repository.lines("rev-parse", "-q", "--verify", f"{stash}^3")
            if any(rule.is_like(self.at(one).rules.get(rule.id)) for one in (stash, *untracked)):
                return True
        return False
