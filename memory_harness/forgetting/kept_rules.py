"""The copies of rules in the clone's record, which lies in git's folder."""

from memory_harness.forgetting.wanted import Wanted
from memory_harness.project.project import Project
from memory_harness.rules import book, record
from memory_harness.rules.rule import Rule


def _held(rule: Rule, wanted: Wanted) -> list[str]:
    texts = [rule.text, rule.why, *(value for values in rule.triggers.values() for value in values)]
    return [text[start:end] for text in texts for start, end in wanted.spans(text)]


def forget_outdated(project: Project, wanted: Wanted) -> None:
    """The record keeps a rule that was deleted or reworded by hand until that is committed."""
    holding = {rule.id for rule in book.load(project).rules if _held(rule, wanted)}
    kept = record.read(project).kept.values()
    if outdated := {rule.id for rule in kept if _held(rule, wanted)} - holding:
        with record.changing(project) as clone:
            for rule_id in outdated:
                clone.forget(rule_id)


def in_no_file(projects: list[Project], wanted: Wanted) -> dict[str, list[str]]:
    """The texts in each rule of another branch. It is in force, so it is the user's to drop."""
    rules = [rule for project in projects for rule in book.load(project).rules]
    in_files = {rule.id for rule in rules if not rule.is_elsewhere}
    found = {f"rule {rule.id}": _held(rule, wanted) for rule in rules if rule.id not in in_files}
    return {name: texts for name, texts in found.items() if texts}
