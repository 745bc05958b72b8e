"""Every rule in force, from every place, as the commands and views show it."""

from typing import Any

from memory_harness.project.project import Project
from memory_harness.rules import book, hits, older, reading
from memory_harness.rules.rule import Rule


def everywhere(project: Project) -> list[Rule]:
    """Words that stand twice in one place are listed once, unless their triggers differ."""
    rules = []
    said = set()
    found = [*book.load(project).rules, *older.listed(project)]
    with_triggers = {_words_in_place(rule) for rule in found if rule.triggers}
    for rule in found:
        words = _words_in_place(rule)
        key = repr((words, rule.triggers, rule.action))
        if key not in said and (rule.triggers or words not in with_triggers):
            said.add(key)
            rules.append(rule)
    return rules


def _words_in_place(rule: Rule) -> tuple[str, str]:
    return reading.same_words(rule.text), rule.place


def as_data(project: Project) -> list[dict[str, Any]]:
    """The form of `rule list --json`."""
    counts = hits.read(project)
    return [
        {
            "id": rule.id,
            "text": rule.text,
            "why": rule.why,
            "date": rule.date,
            "source": rule.source,
            "triggers": rule.triggers,
            "then": rule.action,
            "hits": counts.get(rule.id, 0),
        }
        for rule in everywhere(project)
    ]
