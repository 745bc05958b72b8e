"""What the guards are told about the end of a turn."""

from typing import NamedTuple


class Ending(NamedTuple):
    message: str  # The agent's last message.
    cwd: str  # The folder that its shell is in.
    frozen: list[str]  # The frozen paths that it has changed.
