"""The cold-start test: what a new session could answer from the bundle alone."""

from __future__ import annotations

import re
from pathlib import Path

from pydantic import BaseModel

from memory_harness.bundle.bundle import Bundle, preview
from memory_harness.memory.decisions import cache as decided
from memory_harness.memory.progress.outline import Outline
from memory_harness.memory.progress.place import FINISHED
from memory_harness.memory.tasks.view import TaskView
from memory_harness.project.project import Project
from memory_harness.rules import book, reading
from memory_harness.system import package
from memory_harness.text import display

# These read what people and agents wrote in the memory files.
_TEST_STATE = re.compile(
    r"(?i)(?:\b(?:py)?tests?\b|\bCI\b|测试|验证).{0,60}"
    r"(?:pass|fail|green|\bred\b|not (?:yet )?run|通过|失败)"
    r"|\b(?:passing|failing|no) tests?\b|\d+ passed"
)
_REASON = re.compile(r"(?i)\bbecause\b|\bso that\b|\bto avoid\b| — |因为|为了")
_CONSTRAINT = re.compile(r"(?i)^\W*constraints?\W*[:：]")
# Projects that were set up earlier still have these among the rules that they started with.
_ONCE_USUAL = (
    "Where boot files conflict, the higher number wins.",
    "Do not reopen a recorded decision without a new reason; then ask first.",
)


class Answer(BaseModel):
    question: str
    answer: str
    fix: str


def answers(project: Project) -> list[Answer]:
    bundle = preview(project)
    outline = Outline(bundle.memory.progress.text)
    key_decision, by_decision = _from_decisions(project, bundle)
    goal = _part(outline, "goal") or _active_task(project, bundle)
    constraints = _constraints(project, bundle, outline, by_decision)
    tests = _test_state(bundle, outline)
    if not tests and outline.goal() == FINISHED:
        tests = "No work is under way."
    return [
        _answer("Goal", goal, "checkpoint --goal TEXT"),
        _answer("State of the tests", tests, "verify"),
        _answer("Key decision and why", key_decision, "decide TITLE --why T --rejected T"),
        _answer("Blockers", _part(outline, "blockers"), "checkpoint --blocker none"),
        _answer("Next step", outline.next_step()[0], "checkpoint --next TEXT"),
        _answer("Constraints", constraints, "rule add TEXT"),
    ]


def _answer(question: str, answer: str, fix: str) -> Answer:
    return Answer(question=question, answer=display.clip(answer, 300), fix=f"memory-harness {fix}")


def _part(outline: Outline, role: str) -> str:
    groups = outline.live(role)
    return groups[0].text if groups else ""


def _first_match(pattern: re.Pattern[str], lines: list[str]) -> str:
    for line in lines:
        if pattern.search(line):
            return line.lstrip("- ")
    return ""


def _active_task(project: Project, bundle: Bundle) -> str:
    """If there is one, it is the first line of the tasks."""
    return bundle.memory.tasks.kept.get(0, "") if TaskView(project).active else ""


def _test_state(bundle: Bundle, outline: Outline) -> str:
    for fact in bundle.facts:
        if fact.is_verification:
            return fact.text
    lines = bundle.memory.progress.text.split("\n")
    if outline.direction > 0:  # The newest is at the end.
        lines.reverse()
    return _first_match(_TEST_STATE, lines)


def _from_decisions(project: Project, bundle: Bundle) -> tuple[str, list[str]]:
    """Of the decisions that the bundle shows: the newest with a reason, and their constraints."""
    shown = " ".join(bundle.memory.decisions.text.split()).replace("**", "")
    key_decision = ""
    constraints = []
    for decision in reversed(decided.in_force(project)):
        if decision.title in shown:
            constraints.append(decision.field("constraints"))
            if not key_decision and (decision.field("why") or _REASON.search(decision.text)):
                key_decision = decision.summary()
    return key_decision, constraints


def _constraints(project: Project, bundle: Bundle, outline: Outline, by_decision: list[str]) -> str:
    frozen = bundle.memory.freeze.text.split("\n")
    constraints = [
        *_own_rules(project, bundle),
        _part(outline, "constraints"),
        _first_match(_CONSTRAINT, bundle.memory.progress.text.split("\n")),
        *by_decision,
        *(line for line in frozen if not line.startswith("#")),
    ]
    if any(constraints):
        return "; ".join(dict.fromkeys(filter(None, constraints)))
    return "None is recorded."  # A project may well have none.


def _own_rules(project: Project, bundle: Bundle) -> list[str]:
    """Those that the bundle shows. The ones that every project starts with tell nothing."""
    shipped = Path(package.shipped("config/RULES.md")).read_text(encoding="utf-8")
    usual = {rule.id for rule in reading.in_text(shipped, "").rules}
    usual.update(map(reading.id_of_words, _ONCE_USUAL))
    shown = " ".join(bundle.text.split())
    own = (rule for rule in book.load(project).rules if rule.id not in usual)
    return [rule.text for rule in own if rule.text in shown]
