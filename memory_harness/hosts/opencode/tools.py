"""The tools of OpenCode's two versions, as calls."""

from __future__ import annotations

from memory_harness.hosts import bridge, common
from memory_harness.text.fastjson import table, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.events import Call, CallKind

_PATCH_TOOLS = ("apply_patch", "patch")
EDIT_TOOLS = ("write", "edit", *_PATCH_TOOLS, "experimental_image_generate")
_IN_BOTH: dict[str, CallKind] = {
    **dict.fromkeys(EDIT_TOOLS, "edit"),
    **dict.fromkeys(("glob", "grep", "webfetch", "websearch", "skill"), "other"),
    **dict.fromkeys(("todowrite", "question"), "other"),
    "bash": "shell",
    "read": "read",
}
VERSION_1 = common.Tools(
    {
        **_IN_BOTH,
        **dict.fromkeys(("list", "lsp", "task", "plan_enter", "plan_exit", "invalid"), "other"),
    },
    path=("filePath",),
    added=("content", "newString"),
    removed=("oldString",),
    folder=("workdir",),
)
VERSION_2 = common.Tools(
    # Each tool that the code in an `execute` uses is reported as a call of its own.
    {**_IN_BOTH, "shell": "shell", "subagent": "other", "execute": "other"},
    path=("path",),
    added=VERSION_1.added,
    removed=VERSION_1.removed,
    folder=VERSION_1.folder,
    expands_home=True,
)


def calls(raw: dict[str, Any], tools: common.Tools, cwd: str) -> list[Call]:
    """Version 1 never reports a tool that fails, but it does report a command that does."""
    call = bridge.call_from(raw, tools, cwd)
    call.failed = raw.get("failed") is True
    given = table(raw.get("input"))
    if raw.get("name") in _PATCH_TOOLS:
        return _edits(call, text(given.get("patchText")), tools, cwd)
    if call.kind == "external":  # An MCP tool is named SERVER_TOOL.
        call.tools += common.mcp_names(call.tools[0], "_")
    if call.kind == "shell" and "details" in raw:
        _add_ending(call, table(raw["details"]))
    if raw.get("name") == "opencode_schedule_create" and "details" not in raw:
        return [call, *_scheduled_commands(given, tools, cwd)]
    return [call]


def _edits(call: Call, patch: str, tools: common.Tools, cwd: str) -> list[Call]:
    from memory_harness.hosts import patches

    edits = patches.edits(patch, cwd, expands_home=tools.expands_home)
    for edit in edits:
        edit.tools = list(_PATCH_TOOLS)
        edit.failed = call.failed
    if edits:
        edits[0].request = call.request
        edits[0].result = call.result
    return edits


def _add_ending(call: Call, details: dict[str, Any]) -> None:
    if details.get("status") == "running":
        call.ran = False
        call.in_background = True
        return
    code = details.get("exit")  # None after a timeout or an abort.
    call.exit_code = code if isinstance(code, int) else None
    call.failed = code != 0


def _scheduled_commands(given: dict[str, Any], tools: common.Tools, cwd: str) -> list[Call]:
    """No hook runs before a schedule's checks, so the rules meet them when it is made."""
    commands = (text(table(given.get(key)).get("run")) for key in ("if", "until"))
    return [
        tools.call("shell", {"command": command}, cwd, is_external=False)
        for command in commands
        if command
    ]
