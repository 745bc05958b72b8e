"""skill."""

from __future__ import annotations

import re
from pathlib import Path

import click

from memory_harness.cli import console
from memory_harness.errors import Fault
from memory_harness.hosts import installer
from memory_harness.memory.entries import one_line
from memory_harness.setup import skills
from memory_harness.text import display, redact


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
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name) or len(name) > 64:
        raise Fault(
            "A skill's name is up to 64 lower-case letters, digits and hyphens: cut-release."
        )
    project = console.current_project()
    root = Path(project.root)
    path = str(installer.load(host).skills(root, "project").relative_to(root) / name / "SKILL.md")
    if (root / path).exists():
        raise Fault(f"{path} exists. Edit it, or choose another name.")
    content = skills.render(
        name,
        one_line(description or f"Follow the project's {name} procedure.", "--description"),
        [one_line(value, "--step") for value in step],
        redact.redact(template),
        [one_line(value, "--accept") for value in accept],
    )
    project.locations.named(path).write(content)
    console.say(f"Wrote {path}")


@skill.command("list")
@console.json_option
def list_skills(as_json: bool) -> None:
    """Show the project's skills.

    \b
    Example:
      memory-harness skill list --json
    """
    root = Path(console.current_project().root)
    rows = [
        {"name": s.name, "description": s.description, "path": str(s.path.relative_to(root))}
        for s in skills.in_project(root)
    ]
    if as_json:
        return console.say_json(rows)
    for row in rows:
        console.say(f"{row['path']}\n  {display.clip(row['description'], 200)}")
    return (
        None if rows else console.say("No skills. Write one with `memory-harness skill new NAME`.")
    )
