"""What is said because of one host's ways or settings."""

BRACKETS_ARE_ESCAPED = "(Below, an HTML-escaped angle bracket stands for the plain character.)"


def rule_on_command_line(rule: str) -> str:
    return f"the rule {rule} on the command line"


def rule_in(rule: str, place: str) -> str:
    return f"the rule {rule} in {place}"
