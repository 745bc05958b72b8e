"""What every command shares: its project, its options and its way of speaking."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from memory_harness import hosts
from memory_harness.errors import Fault
from memory_harness.memory import backup
from memory_harness.project.locations import find_root
from memory_harness.project.project import Project
from memory_harness.system import git_files
from memory_harness.text import dates, display, redact

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
host_option = click.option(
    "--host",
    type=click.Choice(hosts.NAMES),
    default=hosts.NAMES[0],
    show_default=True,
    help="The agent program.",
)
output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write the page.",
)
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Say what would change; change nothing."
)
keywords_option = click.option(
    "--keywords",
    multiple=True,
    metavar="WORDS",
    help="Other words that someone would search by, such as synonyms. May be repeated.",
)


def _as_moment(context: click.Context, option: click.Parameter, text: str | None) -> float:
    try:
        return 0.0 if text is None else dates.moment(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


since_option = click.option(
    "--since",
    metavar="DATE",
    callback=_as_moment,
    help="Only from then on: 2026-03-01, 2026-03-01T14:30, today, yesterday, 12h, 7d or 2w.",
)


def here() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise Fault("The current folder no longer exists. Change to your project.") from None


def project_at(folder: str, *, check_config: bool = True) -> Project:
    root = find_root(folder)
    if root is None:
        raise Fault(f"No .agent-memory folder at or above {folder}. Run `memory-harness init`.")
    project = Project(root)
    if check_config and project.config_problems:
        raise Fault("\n".join(project.config_problems))
    return project


def current_project(*, check_config: bool = True) -> Project:
    """The backup of its memory is brought up to date when the command ends."""
    project = project_at(here(), check_config=check_config)
    click.get_current_context().call_on_close(lambda: backup.refresh(project))
    return project


def project_root() -> Path:
    """Where the project is, or would be made."""
    folder = here()
    return Path(find_root(folder) or git_files.checkout_top(folder) or folder).resolve()


def safe(content: str) -> str:
    return display.printable(redact.redact(content))


def styled(content: str, **style: Any) -> str:
    return safe(content) if os.environ.get("NO_COLOR") else click.style(safe(content), **style)


def say(content: str = "", **style: Any) -> None:
    click.echo(styled(content, **style) if style else safe(content))


def say_lines(lines: Iterable[str]) -> None:
    for line in lines:
        say(line)


def warn(content: str) -> None:
    click.echo(styled(content, fg="yellow"), err=True)


def say_json(value: object, *, indent: int | None = 2) -> None:
    """Masked before it is encoded: escapes would hide a secret, and a mask could break the JSON."""
    encoded = json.dumps(redact.in_json(value), indent=indent, ensure_ascii=False)
    click.echo(display.printable(encoded))
