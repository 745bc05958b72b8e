"""What release 3977f78 made public, against the present code.

fixtures/release-2 is a record of that release. It is never regenerated.
"""

import asyncio
import json
import shlex
import subprocess
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

from memory_harness.system import package
from tests.test_release_1 import (
    NEW_MODEL,
    broken_promises,
    command_line,
    config_keys,
    json_keys,
    shape,
)

RELEASE = Path(__file__).parent / "fixtures/release-2"


def released(name):
    return json.loads((RELEASE / f"{name}.json").read_text())


def test_every_released_command_flag_and_argument_is_taken_as_before():
    assert broken_promises(released("commands"), command_line()) == []


def test_every_released_config_key_keeps_its_default_and_its_values(box):
    assert broken_promises(released("config"), config_keys(box)) == NEW_MODEL


def test_every_released_json_key_is_there_with_its_type(box):
    found = json_keys(box)
    (decision,) = box.json("decisions")
    outputs = {name: box.json(*name.split()) for name in ("decisions", "decisions list", "journal")}
    outputs["decisions show"] = box.json("decisions", "show", decision["id"])
    for name, value in outputs.items():
        for path, kind in shape(value, f"{name}: $"):
            types = found.get(path, {"types": []})["types"]
            found[path] = {"types": sorted({*types, kind})}
    assert broken_promises(released("json-keys"), found) == []


def test_every_released_mcp_tool_takes_its_arguments_as_before(box):
    arguments = ["-I", "-m", "memory_harness", "mcp"]
    server = StdioServerParameters(
        command=sys.executable, args=arguments, env=box.env, cwd=box.root
    )

    async def list_tools():
        async with Client(server) as client:
            return (await client.list_tools()).tools

    found = {}
    for tool in asyncio.run(list_tools()):
        found[tool.name] = {}
        required = tool.input_schema.get("required", [])
        for name, facts in tool.input_schema.get("properties", {}).items():
            found[f"{tool.name} {name}"] = facts | {"required": name in required}
    assert broken_promises(released("mcp-tools"), found) == []


def test_the_released_executables_and_settings_start_a_session(box):
    values = {"python": sys.executable, "packages": str(Path(package.FOLDER).parent)}
    for source in (RELEASE / "hooks").iterdir():
        script = source.read_text()
        for name, value in values.items():
            script = script.replace(f"\n{name}=\n", f"\n{name}={shlex.quote(value)}\n")
        folder = "bin" if source.name == "memory-harness" else "hooks"
        path = box.home / ".local/share/memory-harness" / folder / source.name
        path.write_text(script)
        path.chmod(0o755)
    payload = json.dumps({"session_id": "one", "cwd": str(box.root), "source": "startup"})
    said = ""
    for group in released("settings/claude")["hooks"]["SessionStart"]:
        for hook in group["hooks"]:
            command = ["/bin/sh", "-c", hook["command"]]
            said += subprocess.check_output(command, input=payload, env=box.env, text=True)
    assert "Write the cart." in said
