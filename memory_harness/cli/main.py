"""The command group, and the one place where errors become messages."""

from __future__ import annotations

import importlib
import io
import sys
from typing import Any

import click

from memory_harness import __version__
from memory_harness.cli import console, contents
from memory_harness.dispatch import faults
from memory_harness.errors import Fault
from memory_harness.system import limits
from memory_harness.text import redact


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(contents.SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """A command's module is imported only when the command is used."""
        if cmd_name not in contents.SUMMARIES:
            return None
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(importlib.import_module(f"{__package__}.{name}"), name)
        command.short_help = contents.SUMMARIES[cmd_name]
        command.hidden = contents.is_hidden(cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(len(name) for group in contents.LISTED.values() for name in group)
        for heading, group in contents.LISTED.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), text) for name, text in group.items()])

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # The terminal may lack the memory's script.
        try:
            limits.require_support()
            return super().invoke(ctx)
        except click.UsageError as error:
            message = error.format_message()  # It may quote an argument.
            if redact.redact(message) == message:
                raise
            raise click.UsageError(console.safe(message), ctx) from None
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Fault as fault:
            message = str(fault)
        except OSError as error:
            message = f"{error}. Check that path, its permissions and the free space."
        except Exception as error:
            message = f"Unexpected {type(error).__name__}. {faults.keep_traceback(error)}"
        raise click.ClickException(console.safe(message))


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Each command has a --help of its own. docs/commands.md has them all, with the few that "
    "only hosts and git call.",
)
@click.version_option(__version__, prog_name="memory-harness")
def main() -> None:
    """Keep a coding agent's goal, constraints, place and reasons in plain files.

    \b
    Example:
      memory-harness install

    \b
    Shell completion (also zsh_source and fish_source):
      eval "$(_MEMORY_HARNESS_COMPLETE=bash_source memory-harness)"
    """
