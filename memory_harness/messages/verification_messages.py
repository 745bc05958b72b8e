"""What is said about a project's check and its runs."""

from __future__ import annotations

from memory_harness.text import display

NO_COMMAND = "There is no command to run. Add one: `verify -- VAR=value COMMAND`."
PASSED = "passed"


def no_check(config: str) -> str:
    return f"No check is set. Set verify.command in {config}, or run `verify -- COMMAND`."


def not_approved(command: str) -> str:
    return (
        f"verify.command is new or has changed, and was not run: {command}\n"
        "The user can approve it with `memory-harness trust`."
    )


def failure(exit_code: int, log: str, *, timed_out: bool) -> str:
    words = "timed out" if timed_out else f"failed (exit {exit_code})"
    return f"{words}, log in {log}," if log else words


def run_described(command: str, result: str, began: float, code_changed: bool | None) -> str:
    """`result` is PASSED or a `failure`. `code_changed` is None if that is not known."""
    words = f"`{display.clip(command, 120)}` {result} {display.age(began)}"
    if code_changed is None:
        return f"{words}."
    if code_changed:
        return f"{words}; code has changed since."
    return f"{words}; code is unchanged since."
