"""A script in the place of a host's client, for the demo."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

Fire = Callable[[str, dict[str, Any]], str]  # Runs a command on a payload, and returns its output.


class StandIn(Protocol):
    """Each method fires the hooks that the client would, and returns what they said in words."""

    def start(self, *, compacted: bool = False) -> str: ...

    def prompt(self, words: str) -> str: ...

    def write(self, path: Path, content: str, tokens: int) -> str:
        """One step in which the agent writes a file, unless a hook objects."""

    def shell(self, line: str, tokens: int) -> str:
        """One step in which the agent asks for a command. It is not run."""

    def compact(self) -> str:
        """At the user's request."""

    def stop(self, message: str) -> str: ...

    def end(self) -> str: ...


def load(name: str, root: Path, scratch: Path, fire: Fire) -> StandIn:
    """It works in the project at `root`, and keeps its own files in `scratch`."""
    module = importlib.import_module(f"{__package__}.{name}.stand_in")
    client: StandIn = module.Client(root, scratch, fire)
    return client
