"""OpenCode's tools, prompts and limits, as plugin.js passes them on."""

from __future__ import annotations

import os

from memory_harness.events import Heard, Window
from memory_harness.hosts import bridge, common
from memory_harness.text.fastjson import count, table, tables, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.events import Cache, Call, CallKind, Event, Host

EVENTS = {
    "session-start": "the first chat.message",
    "prompt": "chat.message",
    "subagent-start": "a subagent's chat.message",
    "pre-tool": "tool.execute.before",
    "step": "tool.execute.after",
    "pre-compact": "experimental.session.compacting",
    "stop": "message.updated",
    "interrupt": "session.idle",
    "session-end": "dispose",
}
EDIT_TOOLS = ("write", "edit", "apply_patch")
_KINDS: dict[str, CallKind] = {
    **dict.fromkeys(EDIT_TOOLS, "edit"),
    **dict.fromkeys(("glob", "grep", "list", "lsp", "webfetch", "websearch", "skill"), "other"),
    **dict.fromkeys(("task", "todowrite", "question", "plan_enter", "plan_exit"), "other"),
    "invalid": "other",
    "bash": "shell",
    "read": "read",
}
# How 1.19.5 words a refusal at the prompt, and one by a rule.
_REFUSALS = ("The user rejected permission", "The user has specified a rule")
_WITH_FEEDBACK = (
    "The user rejected permission to use this specific tool call with the following feedback: "
)
_ASSUMED_TRIGGER = 168_000
_MOST_OUTPUT = 32_000
_MOST_RESERVED = 20_000


def _calls(raw: dict[str, Any], cwd: str) -> list[Call]:
    """A tool that fails is never reported, but a command that does is."""
    call = bridge.call_from(raw, _KINDS)
    given = table(raw.get("input"))
    if raw.get("name") == "apply_patch":
        edits = common.patch_edits(text(given.get("patchText")), cwd)
        for edit in edits[:1]:
            edit.request = call.request
            edit.result = call.result
        return edits
    if path := common.usable_path(given.get("filePath")):
        call.paths = [os.path.join(cwd, path)]
    call.added = text(given.get("content") or given.get("newString"))
    call.removed = text(given.get("oldString"))
    if call.kind == "shell" and "details" in raw:
        code = table(raw["details"]).get("exit")  # None after a timeout or an abort.
        call.exit_code = code if isinstance(code, int) else None
        call.failed = code != 0
    return [call]


def _heard_in_call(raw: dict[str, Any]) -> list[Heard]:
    given = table(raw.get("input"))
    answers = table(raw.get("details")).get("answers")
    if raw.get("name") == "todowrite":
        return common.todo_list(given.get("todos"), "content")
    if raw.get("name") != "question" or not isinstance(answers, list):
        return []
    pairs = zip(answers, tables(given.get("questions")), strict=False)
    return [Heard("answer", common.flatten(a), text(asked.get("question"))) for a, asked in pairs]


def _declined(payload: dict[str, Any]) -> list[str]:
    failed = tables(payload.get("failed_commands"))
    refused = (call for call in failed if text(call.get("error")).startswith(_REFUSALS))
    return [command for call in refused if (command := text(call.get("command")))]


def _typed(payload: dict[str, Any]) -> str:
    """A command's parts hold its template, and synthetic ones a file or a plugin's words."""
    own = (part for part in tables(payload.get("parts")) if not part.get("synthetic"))
    words = (text(payload.get("command")) or "\n".join(text(p.get("text")) for p in own)).strip()
    # `opencode run` puts quotes around an argument that has a space.
    inside = words[1:-1]
    quoted = words == f'"{inside}"' and " " in inside and '"' not in inside.replace('\\"', "")
    return inside.replace('\\"', '"') if quoted else words


def _corrections(payload: dict[str, Any]) -> list[Heard]:
    """Earlier prompts that were undone, or that another plugin stopped or changed."""
    found = []
    for prompt in tables(payload.get("corrections")):
        turn = bridge.turn_of(prompt)
        if turn and "sent" in prompt:
            sent = _typed(prompt | {"parts": prompt["sent"]})
            found += common.reworded(_typed(prompt), sent, turn)
        elif turn:
            # One that was typed in mid-turn is found by its words. The others are by their turn.
            found.append(Heard("rewound", _typed(prompt), turn))
    return found


def _rejections(payload: dict[str, Any]) -> list[Heard]:
    found = []
    for call in tables(payload.get("failed_commands")):
        error = text(call.get("error"))
        if error.startswith(_WITH_FEEDBACK):
            about = f"{text(call.get('tool'))} {text(call.get('command') or call.get('path'))}"
            found.append(Heard("rejection", error.removeprefix(_WITH_FEEDBACK), about.strip()))
    return found


def _source(payload: dict[str, Any]) -> str:
    """`/new` is not announced. It shows as a fresh session beside others that are all idle."""
    if payload.get("history"):
        return "resume"
    others = tables(payload.get("others"))
    return "clear" if others and not any(other.get("busy") for other in others) else "startup"


def _trigger(payload: dict[str, Any]) -> int:
    """The count at which the client compacts, or 0 if it does not know the model's limits."""
    limit = table(payload.get("limit"))
    reserved = payload.get("reserved")
    output = min(count(limit.get("output")), _MOST_OUTPUT) or _MOST_OUTPUT
    if count(limit.get("input")):
        kept = min(_MOST_RESERVED, output) if reserved is None else count(reserved)
        return max(limit["input"] - kept, 0)
    return max(count(limit.get("context")) - output, 0)


class OpenCode(bridge.Bridged):
    name = "opencode"
    session_variable = "OPENCODE_SESSION_ID"  # plugin.js sets it.
    blocks_compaction = reports_every_call = False

    def parse(self, kind: str, payload: dict[str, Any]) -> Event | None:
        event = bridge.event_from(self, kind, payload)
        if event is None:
            return None
        raw_calls = tables(payload.get("calls"))
        event.calls = [call for raw in raw_calls for call in _calls(raw, event.cwd)]
        event.declined = _declined(payload)
        event.planning = payload.get("agent") == "plan"
        event.model_window = _trigger(payload)
        if kind == "session-start":
            event.source = event.source or _source(payload)
            event.bundle_lost = event.source == "resume"  # It was never stored with the messages.
        elif kind == "prompt":
            event.prompt = "\n".join(text(p.get("text")) for p in tables(payload.get("parts")))
            bridge.prompted(event, _typed(payload), queued=bool(payload.get("queued")))
        elif kind == "step":
            event.heard = [said for raw in raw_calls for said in _heard_in_call(raw)]
        event.heard[:0] = _corrections(payload) + _rejections(payload)
        return event

    def window(self, model: str, model_window: int, root: str, cached: Cache) -> Window:
        """`hard_stop` stays 0: the only switch that defers makes an overflow end the turn."""
        if model_window < 1_000:
            return Window(_ASSUMED_TRIGGER, _ASSUMED_TRIGGER, "assumed")
        return Window(model_window, model_window, "the model's limit, less room for its answer")

    def commit_denial(self, root: str, pid: int) -> str:
        from memory_harness.hosts.opencode import deny_rules

        return deny_rules.commit_denial(root)

    def parent_of(self, event: Event) -> str:
        return event.forked_from

    def saves_session(self, event: Event) -> bool:
        return os.environ.get("OPENCODE_DB") != ":memory:"


HOST: Host = OpenCode()
