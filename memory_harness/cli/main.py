"""The command group, and the one place where errors become messages."""

from __future__ import annotations

import importlib
import io
import sys
from typing import Any

import click

from memory_harness import __version__
from memory_harness.cli import console
from memory_harness.dispatch import faults
from memory_harness.errors import Fault
from memory_harness.system import platform
from memory_harness.text import redact

# In the order of the help. Each has a module of its name, imported only when it is used.
_COMMANDS = (
    *("init", "install", "uninstall", "doctor", "demo", "config"),
    *("boot", "checkpoint", "handoff", "status", "report", "statusline", "watch", "mcp"),
    *("decide", "decisions", "remember", "freeze", "task", "skill", "recall", "journal", "forget"),
    *("verify", "trust", "drill", "gc", "restore", "merge-driver"),
)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(importlib.import_module(f"{__package__}.{name}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # The terminal may lack the memory's script.
        try:
            platform.require_support()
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


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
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
