"""config."""

from __future__ import annotations

import click
import tomli_w

from memory_harness.cli import console
from memory_harness.project import config_schema
from memory_harness.project.locations import CONFIG


@click.command()
@console.json_option
@click.option("--schema", is_flag=True, help="Print the JSON Schema of config.toml instead.")
def config(as_json: bool, schema: bool) -> None:
    """Show the settings in force. To change one, edit .agent-memory/config.toml.

    \b
    Example:
      memory-harness config --json
    """
    if schema:
        return console.say_json(config_schema.Config.model_json_schema())
    content = console.current_project().locations.named(CONFIG).read(masked=False)
    values = config_schema.parse(content, CONFIG)[0].model_dump()
    return console.say_json(values) if as_json else console.say(tomli_w.dumps(values).rstrip())
