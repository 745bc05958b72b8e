"""What is said about rules."""

from __future__ import annotations

from memory_harness.text.display import clip

# Triggers that cannot be used. The first group completes "The trigger ... cannot be used:".

IS_EMPTY = "it is empty"
OPEN_BACKTICK = "a backtick is left open"
IS_REGULAR_EXPRESSION = "it looks like a regular expression, and triggers take globs"
MATCHES_EVERYTHING = "it would match every call"
NOT_A_TOOL = "it is not the name of a tool"
NOT_A_BRANCH = "it is not the name of one branch"
STOPS_CHECKPOINT = "it would stop `memory-harness checkpoint`, which the gates ask for"
OUTSIDE_THE_PROJECT = "it leads out of the project"
SEVERAL_PATHS = "it lists several paths, and each needs a trigger of its own"

ACTION_WITHOUT_TRIGGER = "`then` needs a trigger, as in [command: `docker`; then: deny]."
NEEDS_SQUARE_BRACKETS = "Triggers stand in square brackets, as in [command: `docker`; then: deny]."
_EXAMPLES = {
    "command": "git commit --amend",
    "tool": "mcp__tracker__create_issue",
    "edit": "migrations/**",
    "commit": "docs/plans/**",
    "branch": "main",
    "require": "npm run lint",
}


def not_one_short_line(longest: int) -> str:
    return f"it is not one line of at most {longest} characters"


def bad_trigger(option: str, value: str, cause: str) -> str:
    return (
        f'The {option} trigger "{clip(value, 80)}" cannot be used: {cause}. '
        f'An example of one that can: --{option} "{_EXAMPLES[option]}".'
    )


def unknown_action(value: str) -> str:
    return f'"{clip(value, 40)}" is no action. Write `then: remind`, `then: ask` or `then: deny`.'


def unknown_label(label: str, known: tuple[str, ...]) -> str:
    return (
        f'"{clip(label, 40)}" is not one of {", ".join(known)}. '
        "An example: [command: `docker`; then: deny]."
    )


def unreadable_trigger(place: str, fault: str) -> str:
    return f"{place}: {fault} The rule's words still hold."
