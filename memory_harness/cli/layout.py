"""Labelled rows. They are not in console.py, so that only commands that print them load rich."""

from __future__ import annotations

import os
import sys

from rich.console import Console
from rich.text import Text

from memory_harness.cli.console import safe

_NARROWEST = 20


def row(label: str, value: str, *, label_style: str = "", style: str = "") -> None:
    """On a terminal the value wraps beside its label. A pipe gets it whole, to copy or to grep."""
    terminal = sys.stdout.isatty()
    screen = Console(
        force_terminal=terminal,
        # By itself, rich would still send bold under NO_COLOR.
        color_system="auto" if terminal and not os.environ.get("NO_COLOR") else None,
        markup=False,
        emoji=False,
        highlight=False,
        soft_wrap=True,
    )
    margin = Text(safe(label), label_style)
    body = Text(safe(value), style)
    width = max(screen.width - margin.cell_len, _NARROWEST)
    lines = body.wrap(screen, width, overflow="fold") if terminal else [body]
    for line in lines:
        line.rstrip()
        screen.print(Text.assemble(margin, line))
        margin = Text(" " * margin.cell_len)
