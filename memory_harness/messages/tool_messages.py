"""What the MCP tools answer. The commands of the same name share some of it."""

from __future__ import annotations

import re

NOTHING_NEW = "There is nothing new in it."

_SAME_NAME = "goal next done finished keywords supersedes why then replaces local user"
_TRIGGERS = "command tool edit commit branch require"
_AS_A_TOOL_HAS_IT = {
    **{f"--{name}": f"`{name}`" for name in f"{_SAME_NAME} {_TRIGGERS}".split()},
    **{f"--{name}": f"`{name}s`" for name in ("constraint", "blocker", "rule")},
    **{f"`memory-harness rule {verb}`": f"`rule_{verb}`" for verb in ("add", "list")},
    "`memory-harness decisions`": "`boot`",
}
# The user's words stand in quotation marks or backticks, which are matched whole and so kept.
_PIECE = r'"[^"\n]*"|`[^`\n]*`|(?<![\w-])--[\w-]+'


def for_tools(message: str) -> str:
    """A command's message, with a tool's arguments in place of its options."""
    return re.sub(_PIECE, lambda piece: _AS_A_TOOL_HAS_IT.get(piece[0], piece[0]), message)


def sealed(checkpoint_id: str) -> str:
    return f"Sealed checkpoint {checkpoint_id}"


def decision_recorded(decision_id: str, place: str) -> str:
    return f"Recorded {decision_id} in {place}"


def unknown_argument(tool: str, argument: str, known: list[str]) -> str:
    return f"{tool} has no argument {argument}. It takes {', '.join(known) or 'none'}."
