"""Checks on what the agent does. Each is heard once, and would rather miss than nag."""

# Files that only talk about code: changing one needs no test, and brings in no library.
PROSE = (".md", ".rst", ".txt", ".adoc")


class Ending:
    """How a turn ends: the last message, the agent's folder, and the frozen paths that changed."""

    def __init__(self, message: str, cwd: str, frozen: list[str]) -> None:
        self.message = message
        self.cwd = cwd
        self.frozen = frozen
