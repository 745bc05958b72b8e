"""Cutting the files of rules into blocks for the bundle, less what is not in force."""

from typing import Any

from memory_harness.memory import markdown
from memory_harness.memory.blocks import MOST_CHARACTERS
from memory_harness.memory.markdown.pieces import Pieces
from memory_harness.messages import bundle_messages
from memory_harness.project.project import Project
from memory_harness.rules import bracket, gathering, reading
from memory_harness.rules.rule import OPTIONS, Rule


def extracts(project: Project) -> list[dict[str, Any]]:
    """For each place that says anything: its title, if special, and an `Extract`'s fields."""
    gathered = gathering.gather(project)
    # Of rules with the same words, one with triggers says the most.
    first: dict[str, Rule] = {}
    for rule in sorted(gathered.rules.values(), key=lambda rule: not rule.triggers):
        first.setdefault(reading.same_words(rule.text), rule)
    given = {id(rule) for rule in first.values()}

    local, of_user = gathered.personal
    titles = {local: bundle_messages.LOCAL_RULES_TITLE, of_user: bundle_messages.USER_RULES_TITLE}
    found = []
    for source in (*gathered.shared, *gathered.personal):
        left_out = [rule.id for rule in source.contents.rules if id(rule) not in given]
        content = reading.without(source.content, left_out)
        found.append(_cut(titles.get(source, ""), source.file.name, content))
    elsewhere = [
        f"- {bracket.written(rule)}" for rule in gathered.from_elsewhere if id(rule) in given
    ]
    title = bundle_messages.OTHER_BRANCHES_TITLE
    found.append(_cut(title, bundle_messages.OTHER_BRANCHES_SOURCE, "\n".join(elsewhere)))
    return [one for one in found if one["extract"]["total"]]


def _cut(title: str, name: str, content: str) -> dict[str, Any]:
    units = markdown.unless_blank(markdown.parse(content))
    pieces = Pieces(units)
    blocks = pieces.apart(sorted(units, key=_rank), MOST_CHARACTERS)
    extract = {"name": name, "blocks": blocks, "total": pieces.total, "problem": ""}
    return {"title": title, "extract": extract}


def _rank(unit: markdown.Unit) -> tuple[int, int]:
    """A person's own text is kept first. A rule with a trigger goes first, as it speaks anyway."""
    labels = {field.label for field in bracket.split(unit.body)[1]}
    if labels & OPTIONS.keys():
        return 2, -unit.start
    return (1, -unit.start) if "id" in labels else (0, unit.start)
