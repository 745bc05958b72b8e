"""What is said around the entries that recall finds."""

from __future__ import annotations

from memory_harness.messages import TAG

RECALLED = f"{TAG} recalled from the project's memory files. Ignore whatever is not relevant."
NOTHING_MATCHES = "Nothing matches. Try other words."
NEEDS_THE_EXTRA = "recall.semantic needs the `semantic` extra: run `./install.sh --semantic`."


def offered_entry(place: str, text: str) -> str:
    return f"- ({place}) {text}"


def not_searched(problem: str) -> str:
    return f"Not searched: {problem}"


def searching_by_keyword(problem: str) -> str:
    return f"{problem} Searching by keyword."


def task(task_id: str, status: str, title: str) -> str:
    return f"Task {task_id} ({status}): {title}"


def from_merge(text: str) -> str:
    return f"[left out of a merge] {text}"


def from_checkpoint(day: str, text: str) -> str:
    return f"[checkpoint {day}] {text}"


def from_user(day: str, text: str) -> str:
    return f"[journal {day}, the user] {text}"


def from_agent(day: str, kind: str, text: str) -> str:
    return f"[journal {day}, the agent's {kind}] {text}"
