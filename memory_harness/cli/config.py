"""The `config` command."""

from __future__ import annotations

import click
import tomli_w

from memory_harness.cli import console
from memory_harness.project import config_schema
from memory_harness.project.locations import CONFIG
from memory_harness.setup import settings


@click.group(invoke_without_command=True)
@console.json_option
@click.option("--schema", is_flag=True, help="Print the JSON Schema of config.toml instead.")
@click.pass_context
def config(context: click.Context, as_json: bool, schema: bool) -> None:
    """Show the settings in force, or change one in .agent-memory/config.toml.

    \b
    Example:
      memory-harness config --json
    """
    if context.invoked_subcommand:
        if as_json or schema:
            raise click.UsageError("--json and --schema only show. Leave them out to change a key.")
        return
    if schema:
        console.say_json(config_schema.Config.model_json_schema())
        return
    content = console.current_project().locations.own(CONFIG).read(masked=False)
    in_force, _ = config_schema.parse(content, CONFIG)
    if as_json:
        console.say_json(in_force.model_dump())
    else:
        console.say(tomli_w.dumps(in_force.model_dump()).rstrip())


# A value may begin with a dash.
@config.command("set", context_settings={"allow_interspersed_args": False})
@click.argument("key")
@click.argument("words", nargs=-1, required=True, metavar="VALUE")
def set_key(key: str, words: tuple[str, ...]) -> None:
    """Change a setting. The value is checked first, and the file's comments are kept.

    A switch takes true, false, on or off, and a list takes commas or TOML.

    \b
    Example:
      memory-harness config set stop.dirty off
    """
    if len(words) > 1:
        raise click.UsageError('Give one value, in quotes if it has spaces: "pytest -q".')
    console.say_lines(settings.assign(console.current_project(check_config=False), key, words[0]))


@config.command()
@click.argument("key")
def unset(key: str) -> None:
    """Give a setting its default again, or remove a key that is no setting.

    \b
    Example:
      memory-harness config unset stop.dirty
    """
    console.say_lines(settings.unset(console.current_project(check_config=False), key))
