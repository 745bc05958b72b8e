"""What the MCP tools answer. The commands of the same name share some of it."""

from __future__ import annotations

NOTHING_NEW = "There is nothing new in it."


def sealed(checkpoint_id: str) -> str:
    return f"Sealed checkpoint {checkpoint_id}"


def decision_recorded(decision_id: str, place: str) -> str:
    return f"Recorded {decision_id} in {place}"


def unknown_argument(tool: str, argument: str, known: list[str]) -> str:
    return f"{tool} has no argument {argument}. It takes {', '.join(known) or 'none'}."
