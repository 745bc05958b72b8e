"""The `skill` command."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path

import click

from memory_harness.cli import console, layout
from memory_harness.hosts import installer
from memory_harness.setup import skill_file
from memory_harness.text import display


@click.group()
def skill() -> None:
    """Keep reusable procedures. They use the host's own skill format and folder.

    \b
    Example:
      memory-harness skill list
    """


@skill.command()
@click.argument("name")
@click.option("--description", help="When the agent should use it.")
@click.option("--step", multiple=True, help="One step. May be repeated.")
@click.option("--template", default="", help="The shape of the result.")
@click.option("--accept", multiple=True, help="How to tell that it is done. May be repeated.")
@console.host_option
def new(
    name: str,
    description: str | None,
    step: tuple[str, ...],
    template: str,
    accept: tuple[str, ...],
    host: str,
) -> None:
    """Write a skill with steps, a template and acceptance criteria.

    \b
    Example:
      memory-harness skill new release --description "Cut a release" --step "Run the tests"
    """
    project = console.current_project()
    chosen = installer.load(host)
    path = skill_file.create(project, chosen, name, description, step, template, accept)
    console.say(f"Wrote {path}")


@skill.command("list")
@console.json_option
def list_skills(as_json: bool) -> None:
    """Show the project's skills.

    \b
    Example:
      memory-harness skill list --json
    """
    skills = skill_file.listed(Path(console.current_project().root))
    if as_json:
        console.say_json([asdict(one) for one in skills])
        return
    for one in skills:
        console.say(one.path)
        layout.row("  ", display.clip(one.description, 200))
    if not skills:
        console.say("No skills. Write one with `memory-harness skill new NAME`.")
