"""Adding, dropping and listing rules, for the commands and the MCP tools."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence

from memory_harness.errors import Fault
from memory_harness.journal import ruled
from memory_harness.memory import writing
from memory_harness.memory.markdown import given
from memory_harness.messages import rule_messages
from memory_harness.project.project import Project
from memory_harness.rules import book, editing, listing, older, reading, triggers
from memory_harness.rules.rule import LOCAL, PROJECT, USER, Rule
from memory_harness.session import lookup, upgrade_notice
from memory_harness.text import redact
from memory_harness.work.tracker import Tracker

_LONGEST = 1_000


def new_rule(
    text: str, why: str = "", options: Mapping[str, Sequence[str]] | None = None, then: str = ""
) -> Rule:
    """Raises a Fault if a part of it cannot be used. `options` has the triggers by their names."""
    rule = Rule()
    rule.id = editing.new_id()
    rule.date = writing.today()
    rule.text = given.one_line(text, "The rule")
    rule.why = given.one_line(why, "The reason") if why.strip() else ""
    if len(rule.text) + len(rule.why) > _LONGEST:
        raise Fault(rule_messages.too_long(_LONGEST))
    for option, values in (options or {}).items():
        for value in dict.fromkeys(values):
            if problem := triggers.problem(option, value):
                raise Fault(problem)
            if redact.redact(value) != value:
                raise Fault(rule_messages.bad_trigger(option, value, rule_messages.HAS_A_SECRET))
            rule.values(option).append(triggers.tidied(option, value))
    rule.then = then
    return rule


def place_of(*, local: bool, user: bool) -> str:
    if local and user:
        raise Fault(rule_messages.TWO_PLACES)
    if local:
        return LOCAL
    return USER if user else PROJECT


def anchor_paths(project: Project, rule: Rule, folder: str) -> None:
    """A path that is absolute, or is found from the caller's subfolder, is kept from the root."""
    below = os.path.relpath(os.path.realpath(folder), project.root)
    for option in ("edit", "commit"):
        patterns = rule.values(option)
        for index, pattern in enumerate(patterns):
            first = pattern.lstrip("/").partition("/")[0]
            if f"{pattern}/".startswith(f"{project.root}/"):
                patterns[index] = pattern.removeprefix(project.root)
            elif below != "." and "/" in pattern and os.path.lexists(f"{folder}/{first}"):
                patterns[index] = f"{below}/{pattern.lstrip('/')}"
            if problem := triggers.problem(option, patterns[index]):
                raise Fault(problem)


def add(project: Project, rule: Rule, *, place: str = PROJECT, replaces: str = "") -> list[str]:
    """Returns what to say. A repeat is left out, but may give triggers to a rule that has none."""
    with editing.locked(project):
        old = _find(project, replaces) if replaces else None
        if rule.then and not rule.triggers:
            _take_triggers(rule, old)
        # A rule stays as personal as the one that it replaces.
        rule.place = old.place if old and place == PROJECT else place
        file = editing.file_of(project, rule.place)
        twin = None if old else _twin_of(project, rule)
        if twin and twin.is_elsewhere and not rule.triggers:
            rule = twin  # It is written into this branch's file too.
        elif twin and _adds_nothing(rule, twin):
            return [rule_messages.already_a_rule(twin.id, twin.source)]
        elif twin and twin.triggers:
            raise Fault(rule_messages.has_other_triggers(twin.id))
        elif twin:
            rule.id = twin.id
            rule.why = rule.why or twin.why
        editing.write(project, file, rule, instead_of=twin.id if twin else "")
        ruled.note(project, [rule.text])
        lines = [rule_messages.recorded(rule.id, file.name), rule_messages.effect(rule)]
        if rule.triggers:
            lines += map(rule_messages.needs_newer_hooks, upgrade_notice.updating_commands(project))
        if old:
            try:
                lines += _drop(project, old, sparing=rule.id)
            except Fault as fault:
                raise Fault("\n".join([*lines, rule_messages.stays(old.id), str(fault)])) from None
    return lines


def _take_triggers(rule: Rule, old: Rule | None) -> None:
    """With --replaces, an action alone changes what the old rule's triggers do."""
    if not (old and old.triggers):
        raise Fault(rule_messages.THEN_NEEDS_A_TRIGGER)
    rule.why = rule.why or old.why
    for option, values in old.triggers.items():
        rule.values(option).extend(values)


def _twin_of(project: Project, rule: Rule) -> Rule | None:
    words = reading.same_words(rule.text)
    for other in book.load(project).rules:
        if other.place == rule.place and reading.same_words(other.text) == words:
            return other
    return None


def _adds_nothing(rule: Rule, twin: Rule) -> bool:
    if not rule.triggers:
        return not rule.why or bool(twin.why or twin.triggers)
    return rule.triggers == twin.triggers and rule.action == twin.action


def with_checkpoint(project: Project, texts: Sequence[str]) -> list[str]:
    """Add the rules of `--rule`, and mend the files before they are committed."""
    rules = [new_rule(text) for text in texts]
    return [*(add(project, rule)[0] for rule in rules), *editing.mend(project)]


def drop(project: Project, rule_id: str) -> list[str]:
    with editing.locked(project):
        return _drop(project, _find(project, rule_id))


def _drop(project: Project, rule: Rule, *, sparing: str = "") -> list[str]:
    in_book = {other.id for other in book.load(project).rules}
    gone = editing.drop(project, rule, sparing=sparing)
    ruled.note(project, [rule.text])
    caller = lookup.calling(project.store)
    if caller and rule.id not in in_book:  # The hooks see only the others go.
        with Tracker(project, caller).changing() as session:
            session.postpone_notice(rule_messages.notice_of_change("dropped", rule.id, rule.text))
    lines = [rule_messages.dropped(rule.id, rule.text, [other.source for other in gone])]
    words = reading.same_words(rule.text)
    for other in listing.everywhere(project):
        if other.id != sparing and reading.same_words(other.text) == words:
            lines.append(rule_messages.same_words_stay(other.id, other.source))
    return lines


def _find(project: Project, given_id: str) -> Rule:
    digits = re.sub(r"(?i)^r-?", "", given_id.strip(" \t[];`")).lower()
    for rule in (*book.load(project).rules, *older.listed(project)):
        if rule.id == f"R-{digits}":
            return rule
    raise Fault(rule_messages.no_such_rule(given_id))


def listed(project: Project) -> list[str]:
    """The rules as lines to read, grouped by their source."""
    by_source: dict[str, list[str]] = {}
    for rule in listing.as_data(project):
        by_source.setdefault(rule["source"], []).extend(rule_messages.listed(rule))
    lines = [line for source, rules in by_source.items() for line in (source, *rules)]
    return lines or [rule_messages.NO_RULES]


def warnings(project: Project) -> list[str]:
    current = book.load(project)
    if project.locations.private:  # The repository's own file is not ours to mend.
        return current.problems
    return [*current.problems, *map(rule_messages.listed_but_dropped, current.dropped_but_listed)]
