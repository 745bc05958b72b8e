"""What is said around the entries that recall finds."""

from __future__ import annotations

from memory_harness.messages import TAG

RECALLED = f"{TAG} recalled from the project's memory files. Ignore whatever is not relevant."
NOTHING_MATCHES = "Nothing matches. Try other words."
UNDATED_LEFT_OUT = "Entries that have no date match too. Search without `since` to see them."
FROM_MERGE = "[left out of a merge]"
RULE = "[rule]"
RULE_FROM_ELSEWHERE = "[rule, from another branch]"
NEEDS_THE_EXTRA = "recall.semantic needs the `semantic` extra: run `./install.sh --semantic`."


def offered_entry(place: str, text: str) -> str:
    return f"- ({place}) {text}"


def about_file(path: str, lines: list[str]) -> str:
    return "\n".join([f"{TAG} the memory names {path}. Check your edit against this:", *lines])


def not_searched(problem: str) -> str:
    return f"Not searched: {problem}"


def searching_by_keyword(problem: str) -> str:
    return f"{problem} Searching by keyword."


def unknown_script(model: str) -> str:
    return f"{model} does not know this query's script. A multilingual recall.model would."


def task(task_id: str, status: str, title: str) -> str:
    return f"Task {task_id} ({status}): {title}"


def from_checkpoint(day: str) -> str:
    return f"[checkpoint {day}]"


def from_user(day: str) -> str:
    return f"[journal {day}, the user]"


def from_exchange(day: str) -> str:
    return f'[journal {day}, the agent asked, and the user answered after ">"]'


def from_agent(day: str, kind: str) -> str:
    return f"[journal {day}, the agent's {kind}]"
