"""config."""

from __future__ import annotations

import click
import tomli_w

from memory_harness import config_schema
from memory_harness.cli import shell
from memory_harness.project import CONFIG


@click.command()
@shell.json_option
@click.option("--schema", is_flag=True, help="Print the JSON Schema of config.toml instead.")
def config(as_json: bool, schema: bool) -> None:
    """Show the settings in force. To change one, edit .agent-memory/config.toml.

    \b
    Example:
      memory-harness config --json
    """
    if schema:
        return shell.say_json(config_schema.Config.model_json_schema())
    content = shell.current_project().read(CONFIG, masked=False)
    values = config_schema.parse(content, CONFIG)[0].model_dump()
    return shell.say_json(values) if as_json else shell.say(tomli_w.dumps(values).rstrip())
