"""After each step. A quiet one only takes notes: it runs no git and imports next to nothing."""

from __future__ import annotations

from memory_harness.guards.step import after_step
from memory_harness.lifecycle import gauge, request, sealing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.scene import Scene

_BRINGS_FILES = ("stash", "checkout", "restore", "cherry-pick", "merge", "reset")
_MOST_REVISIONS = 8
_LOGGED_TOKENS = 4_000


def handle(scene: Scene) -> None:
    event = scene.event
    written = [call for call in event.calls if call.kind == "edit" and not call.failed]
    edits = [path for call in written for path in scene.inside(call.paths)]
    commands = [call.command for call in event.calls if call.kind in ("shell", "external")]
    _take_notes(scene, edits, commands)
    edited = bool(edits) and scene.project.relative(scene.project.progress) in edits
    sealing.notice_rewrite(scene, edited=edited, commands=commands or None)
    after_step(scene, edits)
    if not event.subagent:
        _follow_context(scene)


def _follow_context(scene: Scene) -> None:
    event, session = scene.event, scene.session
    session.cycle.steps += 1
    session.cycle.earlier_tokens = session.cycle.tokens
    session.last_calls = [call.id for call in event.calls if call.id]
    session.last_result_characters = sum(len(call.result) for call in event.calls)
    requested = sum(len(call.request) for call in event.calls)
    usage = gauge.read(scene, session.last_result_characters + requested)
    cycle = session.cycle
    if session.owed_bundle:
        from memory_harness.lifecycle import bundle

        bundle.give(scene, session.owed_bundle)
    if usage.tokens == 0:
        from memory_harness import messages

        scene.faults.append(messages.usage_estimated())
    if abs(cycle.tokens - cycle.logged_tokens) >= _LOGGED_TOKENS:
        cycle.logged_tokens = cycle.tokens
        scene.log("gauge")
    if cycle.awaiting_checkpoint and (session.stale or session.unexamined) and not session.planning:
        cycle.ignored_steps += 1
    if cycle.denied_this_step:
        from memory_harness.lifecycle import pre_tool

        pre_tool.count_paused_step(scene)
    request.consider(scene, session.last_result_characters)


def _take_notes(scene: Scene, edits: list[str], commands: list[str]) -> None:
    session = scene.session
    session.turn_open = True
    session.edits = list(dict.fromkeys(session.edits + edits))
    tried = [p for call in scene.event.calls if call.kind == "edit" for p in call.paths]
    if scene.event.subagent:
        session.editing = [p for p in session.editing if p not in scene.inside(tried)]
    else:
        session.editing = []
    session.ran_shell |= bool(commands)
    session.unexamined |= bool(edits or commands)
    for command in commands:
        named = dict.fromkeys(session.revisions + revisions_named(command))
        session.revisions = list(named)[-_MOST_REVISIONS:]


def revisions_named(command: str) -> list[str]:
    """Where a git command may have brought files from, which makes those files no work."""
    if "git " not in command:
        return []
    named = []
    for part in command[:10_000].replace("&&", "\n").replace(";", "\n").split("\n"):
        words = part.replace("--source=", " ").split()
        verb = next((word for word in words[:6] if word in _BRINGS_FILES), "")
        if verb and "git" in words[:3]:
            given = [w.strip("'\"") for w in words[words.index(verb) + 1 :] if w[0] != "-"]
            if verb != "stash":
                named += [word for word in given[:1] if word.isascii()]
            elif given[:1] not in (["list"], ["show"]):
                named.append("stash")
    return [word for word in named if word.isprintable() and word not in ("", ".", "HEAD")]
