"""Whether a trigger can be used, and its usual spelling."""

import re

from memory_harness.calls import matching, shell
from memory_harness.messages import rule_messages

_LONGEST = 500
_PATHS = ("edit", "commit")
_REGULAR_EXPRESSION = r"^\^|\$$|\||\\[.dsw]|\.\+"


def tidied(option: str, value: str) -> str:
    value = value.strip()
    if option in _PATHS:
        return re.sub("^(?:\\./)+", "/", value.replace("\\", "/"))
    if option == "branch":
        return value.removeprefix("refs/heads/")
    return value


def problem(option: str, value: str) -> str:
    """Why the trigger cannot be used, with an example of one that can. Empty if it is fine."""
    cause = _cause(option, value.strip())
    return rule_messages.bad_trigger(option, value, cause) if cause else ""


def _cause(option: str, value: str) -> str:
    if not value:
        return rule_messages.IS_EMPTY
    if len(value) > _LONGEST or not value.isprintable():
        return rule_messages.not_one_short_line(_LONGEST)
    if value.count("`") % 2:
        return rule_messages.OPEN_BACKTICK
    if option in ("command", "require"):
        return matching.problem(value) or _cause_in_command(option, value)
    if re.search(_REGULAR_EXPRESSION, value):
        return rule_messages.IS_REGULAR_EXPRESSION
    if not value.strip("*?/."):
        return rule_messages.MATCHES_EVERYTHING
    if option in _PATHS:
        return _cause_in_path(tidied(option, value))
    if option == "tool" and not re.fullmatch(r"[\w*?.:/-]+", value):
        return rule_messages.NOT_A_TOOL
    if option == "branch" and re.search(r"[\s~^:,\\]", value):
        return rule_messages.NOT_A_BRANCH
    return ""


def _cause_in_command(option: str, value: str) -> str:
    checkpoint = matching.Line(shell.commands("memory-harness checkpoint"))
    if option == "command" and checkpoint.matching(value):
        return rule_messages.STOPS_CHECKPOINT
    return ""


def _cause_in_path(value: str) -> str:
    if value.startswith("~") or ".." in value.split("/"):
        return rule_messages.OUTSIDE_THE_PROJECT
    if re.search(r"\{.*,.*\}|, ", value):
        return rule_messages.SEVERAL_PATHS
    return ""
