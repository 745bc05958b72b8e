"""Checks on what the agent does. Each is heard once, and would rather miss than nag."""


class Ending:
    """How a turn ends: the last message, the agent's folder, and the frozen paths that changed."""

    def __init__(self, message: str, cwd: str, frozen: list[str]) -> None:
        self.message = message
        self.cwd = cwd
        self.frozen = frozen
