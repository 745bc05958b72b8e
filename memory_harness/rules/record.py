"""The clone's record of rules, which makes a change on one branch hold on all of them.

It has the changes that were made in this clone, and those that reached its default branch. What
only a branch of someone else's says holds on that branch alone.
"""

import contextlib
import json
import os
import time
from collections.abc import Iterator
from typing import Any

from memory_harness.project.project import Project
from memory_harness.rules import places
from memory_harness.rules.rule import Rule
from memory_harness.system import files, platform
from memory_harness.text.fastjson import load_object, table, tables, text

Rules = dict[str, Rule]
_VERSION = 1
_MOST_EARLIER = 20


def version_of(rule: Rule) -> str:
    return files.digest(repr(rule.substance))


def _rules_in(stored: object) -> Rules:
    rules = [Rule().restore(fields) for fields in tables(stored)]
    return {rule.id: rule for rule in rules if rule.id}


def _stored(rules: Rules) -> list[dict[str, Any]]:
    return [rule.stored() for rule in rules.values()]


class Worktree:
    """How a worktree's files differed from its last commit, when they were last read."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.added = _rules_in(stored.get("added"))  # These are new or changed.
        self.removed = text(stored.get("removed")).split()
        self.last_move = text(stored.get("last_move"))  # The newest entry of its reflog.

    def stored(self) -> dict[str, Any]:
        removed = " ".join(self.removed)
        return {"added": _stored(self.added), "removed": removed, "last_move": self.last_move}


class CloneRecord:
    def __init__(self, stored: dict[str, Any]) -> None:
        self.is_new = not stored
        self.kept = _rules_in(stored.get("kept"))
        # For each rule, the versions that the kept one has replaced.
        self.earlier = {key: text(value) for key, value in table(stored.get("earlier")).items()}
        self.dropped = {
            key: moment
            for key, moment in table(stored.get("dropped")).items()
            if isinstance(moment, int)
        }
        self.made_here = set(text(stored.get("made_here")).split())  # By `rule add`.
        # The kept rules that git has taken out of their file, though nobody meant it to.
        self.unsaved = set(text(stored.get("unsaved")).split())
        self.default_tip = text(stored.get("default_tip"))
        self.worktrees = {
            folder: Worktree(table(fields))
            for folder, fields in table(stored.get("worktrees")).items()
        }

    def stored(self) -> dict[str, Any]:
        return {
            "version": _VERSION,
            "kept": _stored(self.kept),
            "earlier": self.earlier,
            "dropped": self.dropped,
            "made_here": " ".join(sorted(self.made_here)),
            "unsaved": " ".join(sorted(self.unsaved)),
            "default_tip": self.default_tip,
            "worktrees": {folder: one.stored() for folder, one in self.worktrees.items()},
        }

    def keep(self, rule: Rule) -> None:
        if rule.id in self.dropped:
            return
        old = self.kept.get(rule.id)
        if old and not old.is_like(rule):
            self.outdated(old)
        self.kept[rule.id] = rule
        self.unsaved.discard(rule.id)

    def keep_unsaved(self, rule: Rule) -> None:
        self.keep(rule)
        if rule.id in self.kept:
            self.unsaved.add(rule.id)

    def outdated(self, rule: Rule) -> None:
        versions = dict.fromkeys([*self.earlier.get(rule.id, "").split(), version_of(rule)])
        self.earlier[rule.id] = " ".join(list(versions)[-_MOST_EARLIER:])

    def is_outdated(self, rule: Rule) -> bool:
        return rule.id in self.kept and version_of(rule) in self.earlier.get(rule.id, "")

    def forget(self, rule_id: str) -> None:
        self.kept.pop(rule_id, None)
        self.earlier.pop(rule_id, None)
        self.unsaved.discard(rule_id)

    def drop(self, rule_id: str) -> None:
        self.forget(rule_id)
        self.made_here.discard(rule_id)
        self.dropped.setdefault(rule_id, int(time.time()))

    def revive(self, rule_id: str) -> None:
        self.dropped.pop(rule_id, None)


def read(project: Project) -> CloneRecord:
    """Private memory is one file for all branches and worktrees, and so needs no record."""
    if project.checkout is None or project.locations.private:
        return CloneRecord({})
    return as_stored(project)


def as_stored(project: Project) -> CloneRecord:
    return CloneRecord(load_object(files.read(places.record(project)) or b"") or {})


@contextlib.contextmanager
def changing(project: Project) -> Iterator[CloneRecord]:
    """Raises an OSError where git's folder cannot be written."""
    path = places.record(project)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with platform.Lock(f"{path}.lock"):
        record = read(project)
        yield record
        data = json.dumps(record.stored(), ensure_ascii=False).encode("utf-8", "replace")
        if data != files.read(path):
            files.replace(path, data, durable=True)
