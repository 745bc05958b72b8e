"""restore."""

from __future__ import annotations

import click

from memory_harness.checkpoints import versions
from memory_harness.cli import console, layout
from memory_harness.memory import file_choice
from memory_harness.project.project import Project
from memory_harness.text import display


@click.command()
@click.argument("file", required=False)
@click.option("--from", "wanted", metavar="ID", help="A version from --list, or a git revision.")
@click.option("--list", "only_list", is_flag=True, help="Show the known versions; change nothing.")
def restore(file: str | None, wanted: str | None, only_list: bool) -> None:
    """Bring back a memory file from a checkpoint or git.

    FILE is PROGRESS.md by default. Takes the newest version that differs from the file, and
    keeps what it replaces.

    \b
    Example:
      memory-harness restore DECISIONS.md --list
    """
    project = Project(str(console.project_root()))  # All of .agent-memory may be what was lost.
    chosen = file_choice.meant(project, file)
    name = chosen.name
    if only_list:
        known = versions.earlier(project, chosen)
        for version in known:
            size = version.content.count("\n")
            label = f"{version.id:27} {display.timestamp(version.time)}  "
            layout.row(label, f"{version.source}, {size} lines")
        return None if known else console.say(f"No earlier version of {name} is known.")
    version = versions.choose(project, chosen, wanted)
    said = versions.put_back(project, chosen, version)
    console.say(
        f"Restored {name} from {version.id} ({version.source}, {display.age(version.time)})."
    )
    for line in said:
        console.say(line)
    return None
