"""The `mcp` command."""

from __future__ import annotations

import click

from memory_harness.cli import console
from memory_harness.errors import Fault


@click.command()
@click.option(
    "--project",
    "folder",
    type=click.Path(exists=True, file_okay=False, resolve_path=True),
    help="The project, for a client that starts the server in another folder.",
)
def mcp(folder: str | None) -> None:
    """Serve the memory over MCP, on standard input and output.

    For an agent with neither hooks nor a shell. The tools are boot, recall, checkpoint, decide,
    remember, rule_add, rule_list and rule_drop. None commits or runs a command.

    \b
    Example:
      memory-harness mcp --project ~/code/shop
    """
    try:
        from memory_harness import mcp_server  # Its library may not be installed.
    except ImportError as error:
        raise Fault(
            f"This needs the mcp extra ({error}). In the clone, run `./install.sh --mcp`, or "
            "`pipx install --force '.[mcp]'`."
        ) from None
    place = folder or console.here()
    mcp_server.serve(lambda: console.project_at(place))
