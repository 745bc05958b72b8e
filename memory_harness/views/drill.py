"""The cold-start test: what a new session could answer from the bundle alone."""

from __future__ import annotations

import re

from pydantic import BaseModel

from memory_harness.bundle import sections
from memory_harness.bundle.bundle import Bundle
from memory_harness.memory.outline import Outline
from memory_harness.text import display

_TEST_STATE = re.compile(
    r"(?i)(?:\b(?:py)?tests?\b|\bCI\b|测试|验证).{0,60}"
    r"(?:pass|fail|green|\bred\b|not (?:yet )?run|通过|失败)"
    r"|\b(?:passing|failing|no) tests?\b|\d+ passed"
)
_REASON = re.compile(r"(?i)\| Why: |\bbecause\b|\bso that\b|\bto avoid\b| — |因为|为了")


class Answer(BaseModel):
    question: str
    answer: str
    fix: str


def answers(bundle: Bundle, progress_name: str, decisions_name: str) -> list[Answer]:
    def lines_of(title: str) -> list[str]:
        section = next((s for s in bundle.sections if s.title.startswith(title)), None)
        return [line for _, line in sorted(section.kept.items())] if section else []

    written = lines_of(sections.title(progress_name))
    outline = Outline("\n".join(written))

    def said(role: str) -> str:
        return next((group.text for group in outline.live(role)), "")

    def first(lines: list[str], pattern: str | re.Pattern[str]) -> str:
        return next((line.lstrip("- ") for line in lines if re.search(pattern, line)), "")

    verified = first(lines_of("=== Measured facts"), "^- Last verification: ")
    newest_first = written[::-1] if outline.direction > 0 else written
    decided = lines_of(sections.title(decisions_name))[::-1]
    found = [
        ("Goal", said("goal") or first(lines_of("=== Tasks"), "^Active"), "checkpoint --goal TEXT"),
        ("State of the tests", verified or first(newest_first, _TEST_STATE), "verify"),
        ("Key decision and why", first(decided, _REASON), "decide TITLE --why T --rejected T"),
        ("Blockers", said("blockers"), "checkpoint --blocker none"),
        ("Next step", outline.next_step()[0], "checkpoint --next TEXT"),
    ]
    return [
        Answer(question=question, answer=display.clip(answer, 300), fix=f"memory-harness {fix}")
        for question, answer, fix in found
    ]
