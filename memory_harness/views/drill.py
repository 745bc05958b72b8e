"""The cold-start test: what a new session could answer from the bundle alone."""

from __future__ import annotations

import re

from pydantic import BaseModel

from memory_harness.bundle import sections
from memory_harness.bundle.bundle import preview
from memory_harness.journal import carry, choice, current, listing
from memory_harness.journal.story import Story
from memory_harness.memory.decisions import cache as decided
from memory_harness.memory.progress.outline import Outline
from memory_harness.project.project import Project
from memory_harness.text import display

_TEST_STATE = re.compile(
    r"(?i)(?:\b(?:py)?tests?\b|\bCI\b|测试|验证).{0,60}"
    r"(?:pass|fail|green|\bred\b|not (?:yet )?run|通过|失败)"
    r"|\b(?:passing|failing|no) tests?\b|\d+ passed"
)
_REASON = re.compile(r"(?i)\bbecause\b|\bso that\b|\bto avoid\b| — |因为|为了")


class Answer(BaseModel):
    question: str
    answer: str
    fix: str


def _unwritten_rule(project: Project) -> bool:
    """Whether the user laid down a rule in the latest session, which a new one would not get."""
    latest = listing.latest(project.store) if project.config.bundle.requests else None
    said = carry.standing(Story(current.read(project.store, latest))) if latest else []
    return any(sentence.is_firm for entry in said for sentence in choice.standing(entry.text))


def answers(project: Project) -> list[Answer]:
    bundle = preview(project)
    locations = project.locations
    progress_name = locations.progress().name

    def lines_of(title: str) -> list[str]:
        section = next((s for s in bundle.sections if s.title.startswith(title)), None)
        return section.text.split("\n") if section else []

    written = lines_of(sections.title(progress_name))
    outline = Outline("\n".join(written))

    def said(role: str) -> str:
        return next((group.text for group in outline.live(role)), "")

    def first(lines: list[str], pattern: str | re.Pattern[str]) -> str:
        return next((line.lstrip("- ") for line in lines if re.search(pattern, line)), "")

    verified = first(lines_of("=== Measured facts"), "^- Last verification: ")
    newest_first = written[::-1] if outline.direction > 0 else written
    shown = " ".join(" ".join(lines_of(sections.title(locations.decisions_name()))).split())
    chosen = [d for d in reversed(decided.in_force(project)) if d.title in shown.replace("**", "")]
    reasoned = (d for d in chosen if d.field("why") or _REASON.search(d.text))
    bound = [said("constraints"), first(written, r"(?i)^\W*constraints?\W*[:：]")]
    bound += [decision.field("constraints") for decision in chosen]
    bound += [
        line
        for line in lines_of(sections.title(locations.main("freeze").name))
        if not line.startswith("#")
    ]
    constraints = "; ".join(dict.fromkeys(filter(None, bound)))
    # A project may well have none, so their absence counts only against the user's own word.
    constraints = constraints or ("" if _unwritten_rule(project) else "None is recorded.")
    found = [
        ("Goal", said("goal") or first(lines_of("=== Tasks"), "^Active"), "checkpoint --goal TEXT"),
        ("State of the tests", verified or first(newest_first, _TEST_STATE), "verify"),
        (
            "Key decision and why",
            next((d.summary() for d in reasoned), ""),
            "decide TITLE --why T --rejected T",
        ),
        ("Blockers", said("blockers"), "checkpoint --blocker none"),
        ("Next step", outline.next_step()[0], "checkpoint --next TEXT"),
        ("Constraints", constraints, "checkpoint --constraint TEXT"),
    ]
    return [
        Answer(question=question, answer=display.clip(answer, 300), fix=f"memory-harness {fix}")
        for question, answer, fix in found
    ]
