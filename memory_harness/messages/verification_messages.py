"""What is said about a project's check and its runs."""

from __future__ import annotations

NO_COMMAND = "There is no command to run. Add one: `verify -- VAR=value COMMAND`."


def no_check(config: str) -> str:
    return f"No check is set. Set verify.command in {config}, or run `verify -- COMMAND`."


def not_approved(command: str) -> str:
    return (
        f"verify.command is new or has changed, and was not run: {command}\n"
        "The user can approve it with `memory-harness trust`."
    )
