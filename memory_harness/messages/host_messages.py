"""What is said because of one host's ways or settings."""

from memory_harness.messages import TAG

IS_HARMLESS = "It only reads, or adds to the memory."
NEEDS_THE_USER = (
    f"{TAG} this changes what is trusted, enforced or shared between projects. Allow this call?"
)
BRACKETS_ARE_ESCAPED = "(Below, an HTML-escaped angle bracket stands for the plain character.)"
NOTICE_SHOWN = f"{TAG} the user was shown a notice. Carry on with the task."
SERVICE_IS_OFF = (
    "Memory Harness is off in all projects, as OpenCode's background server was started with "
    "MEMORY_HARNESS=off. To turn it on, run `opencode service restart` without that variable."
)


def rule_on_command_line(rule: str) -> str:
    return f"the rule {rule} on the command line"


def rule_in(rule: str, place: str) -> str:
    return f"the rule {rule} in {place}"
