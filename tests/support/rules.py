"""Adding and finding rules in a sandbox."""

import re
import shlex

RULES = ".agent-memory/RULES.md"


def add(box, arguments, **options):
    """Returns the rule's id."""
    said = box.cli("rule", "add", *shlex.split(arguments), **options)
    return re.search(r"R-[0-9a-f]{6}", said)[0]


def texts(box, **options):
    return [rule["text"] for rule in box.json("rule", "list", **options)]


def listed(box, rule_id):
    (rule,) = [rule for rule in box.json("rule", "list") if rule["id"] == rule_id]
    return rule


def delete_by_hand(box, words, name=RULES):
    lines = box.read(name).splitlines(keepends=True)
    assert any(words in line for line in lines)
    box.write(name, "".join(line for line in lines if words not in line))


def type_by_hand(box, line):
    box.write(RULES, f"{box.read(RULES)}{line}\n")
