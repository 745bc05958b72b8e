"""The `demo` command."""

from __future__ import annotations

import os
import tempfile
import textwrap
from pathlib import Path

import click

from memory_harness.cli import console
from memory_harness.setup.demo import Replay


@click.command()
@console.output_option
def demo(output: Path | None) -> None:
    """Replay a scripted session through the real hooks.

    Needs no agent and no key, and works in a scratch repository with a scratch home. Ends by
    writing a report, by default to the temporary folder.

    \b
    Example:
      memory-harness demo
    """
    with tempfile.TemporaryDirectory(prefix="memory-harness-demo-") as scratch:
        replay = Replay(Path(scratch).resolve())
        for number, beat in enumerate(replay.play(), 1):
            console.say(f"{number}. {beat.title}", bold=True)
            console.say(textwrap.indent(beat.reply or "(the hooks say nothing)", "   ") + "\n")
        if output is None:
            descriptor, name = tempfile.mkstemp(".html", "memory-harness-demo-")
            os.close(descriptor)
            output = Path(name)
        replay.command("report", "-o", str(output.resolve()))
    console.say(f"A report of this session is in {output}")
