"""Working out the rules in force from their files and the clone's record."""

import re
from typing import Any

from memory_harness.calls import git_words, matching
from memory_harness.errors import Fault
from memory_harness.messages import rule_messages
from memory_harness.project.file import File
from memory_harness.project.project import Project
from memory_harness.rules import cues, meeting, places, reading, record
from memory_harness.rules.record import CloneRecord, Rules
from memory_harness.rules.rule import LOCAL, PROJECT, REMIND, USER, Rule
from memory_harness.system import files

_MOST_PROBLEMS = 20
_MOST_CUES = 300  # With more, the shell would take longer over them than Python does.


class Source:
    """A file of rules, as it was read."""

    def __init__(self, file: File, place: str = PROJECT) -> None:
        self.file = file
        self.unreadable = ""
        self.content = ""
        try:
            self.content = file.read()
        except Fault as fault:
            self.unreadable = str(fault)
        self.contents = reading.in_text(self.content, file.name)
        for rule in self.contents.rules:
            rule.place = place


class Gathered:
    def __init__(self, shared: list[Source], personal: list[Source], clone: CloneRecord) -> None:
        self.shared = shared
        self.personal = personal  # The clone's own file, and the user's.
        listed: Rules = {}
        marked = set()
        for source in shared:
            marked.update(source.contents.dropped)
            listed |= {rule.id: rule for rule in source.contents.rules}
        self.dropped = marked | clone.dropped.keys()
        # A rule without an id of its own may have been typed again since, so that is only told.
        self.typed_again = [
            rule
            for source in shared
            for rule in source.contents.rules
            if rule.id in source.contents.dropped and rule.id == reading.id_of(rule)
        ]
        unclear = {rule.id for rule in self.typed_again}
        self.dropped_but_listed = sorted((self.dropped & listed.keys()) - unclear)
        self.rules = _with_other_branches(listed, clone)
        for worktree in clone.worktrees.values():
            self.dropped.update(worktree.removed)
        for rule_id in self.dropped:
            self.rules.pop(rule_id, None)
        self.from_elsewhere = [
            rule for rule in self.rules.values() if rule is not listed.get(rule.id)
        ]
        for rule in self.from_elsewhere:
            rule.is_elsewhere = True
            rule.source = rule_messages.FROM_ANOTHER_BRANCH
        # Nothing in a repository can drop or change these, not even by taking an id of theirs.
        for source in personal:
            self.rules |= {rule.id: rule for rule in source.contents.rules}

    def stored(self) -> dict[str, Any]:
        """What a `Book` is made from."""
        rules = list(self.rules.values())
        problems = [rule_messages.marked_as_dropped(one.id, one.text) for one in self.typed_again]
        for source in (*self.shared, *self.personal):
            problems += filter(None, [source.unreadable, *source.contents.problems])
        return {
            "digest": files.digest(repr([(rule.id, rule.substance) for rule in rules])),
            "order": list(self.rules),
            "plain": [rule.stored() for rule in rules if not rule.triggers],
            "with_triggers": [rule.stored() for rule in rules if rule.triggers],
            "cues": _cue_line(rules),
            "problems": problems[:_MOST_PROBLEMS],
            "dropped_but_listed": self.dropped_but_listed,
        }


def gather(project: Project) -> Gathered:
    shared = [Source(file) for file in project.locations.layers("rules")]
    personal = [Source(places.local(project), LOCAL), Source(places.of_user(), USER)]
    return Gathered(shared, personal, record.read(project))


def _with_other_branches(listed: Rules, clone: CloneRecord) -> Rules:
    rules = dict(listed)

    def put(rule: Rule) -> None:
        here = listed.get(rule.id)
        rules[rule.id] = here if here and here.is_like(rule) else rule

    for rule in clone.kept.values():
        if rule.id not in listed or clone.is_outdated(listed[rule.id]):
            put(rule)
    for worktree in clone.worktrees.values():
        for rule in worktree.added.values():
            put(rule)
    return rules


def _cue_line(rules: list[Rule]) -> str:
    words = {word for rule in rules for word in _cues_of(rule)}
    if "" in words or cues.ALWAYS in words or len(words) > _MOST_CUES:
        return cues.ALWAYS
    return " ".join(sorted(words))


def _cues_of(rule: Rule) -> list[str]:
    """The payload of a call that meets the rule has one of these words. "" is in every one."""
    words = [_cue_of_command(trigger) for trigger in rule.commands]
    for tool in rule.tools:
        # Each host spells its own tools in its own way, and an MCP tool's words alike.
        word = _longest_word(tool[5:]) if tool.lower().startswith("mcp__") else ""
        words.append("".join(f"[{letter.lower()}{letter.upper()}]" for letter in word))
    if rule.edits and rule.action != REMIND:
        words += map(_longest_word, rule.edits)
        # These reach a file through its folder or a pattern, without naming it.
        words += (f"{program}[!a-z]" for program in ("rm", "mv", "cp", "sed"))
    if rule.commits:
        words.append("commit")
    if rule.branches:
        words += (*git_words.COMMITTING, "push")
    if rule.commits or rule.branches or meeting.by_line([rule], meeting.COMMIT_ON_NEW_BRANCH):
        words.append("handoff")
    return words


def _cue_of_command(trigger: str) -> str:
    """A short word is inside many a payload's keys, as `rm` is in `permission_mode`."""
    word = matching.cue(trigger)
    is_whole_word = word and not re.search(r"[*?\[]", trigger)
    return f"{word}[!a-z]" if is_whole_word and len(word) < 4 else word


def _longest_word(pattern: str) -> str:
    words = re.findall(r"[A-Za-z0-9]+", re.sub(r"\[.*\]", "*", pattern))
    return max(words, key=len, default="")
