"""Claims that the tests pass, and the runs that would support them."""

from __future__ import annotations

import os

from memory_harness import messages, places
from memory_harness.state.runs import Run
from memory_harness.verification import approval

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.scene import Scene

_START_SECONDS = 100
_PROSE = (".md", ".rst", ".txt", ".adoc")
_CUES = ("pass", "green", "succe", "通过", "全绿", "跑通", "全过", "过了")

_CLAIM = (
    r"\b(?:tests?|specs?|test ?suite|suite|pytest|jest|vitest)\b`?"
    r"(?: (?:run|suite|cases|are|is|all|now|still|have|has|both|also|were|continue to))*"
    r":? (?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?)\b(?! (?:an?|the|it|them|through|`))"
    r"|\bpass(?:es|ed|ing) (?:all|every|the)(?: \w+){0,3} (?:tests?|suite)\b"
    r"|\btests?\b.{0,30}\b(?:all|they|everything)(?: \w+)? pass(?:ed|es)?\b"
    r"|(?:测试|单测|用例|pytest)[\s\d个项条套件用例现在已经也都全部均可以能顺利运行]*"
    r"(?:通过(?![率的])|全绿|跑通|全过|过了)|通过了?(?:所有|全部)的?(?:单元)?测试"
)
_HEDGE = (
    r"\b(?:not|no(?! (?:failures|errors|regressions|warnings))|never|cannot|unable|if|once|when"
    r"|whether|until|unless|should|would|will|could|may|might|must|hope\w*|expect\w*|ensure|sure"
    r"|need\w*|want\w*|next|going to|to (?:make|get|verify|confirm|check|see)|please|before|earlier"
    r"|previously|assum\w*|likely|probably|said|says|only|except|fail(?:s|ing)?|[1-9]\d* failed)\b"
    r"|n[’']t|[’']ll|[?？]|\[ \]|[不未没]|无法|是否|如果|确保|需要"
    r"|应该|应当|将|下一步|接下来|之前|以便|请|吗|可能|通过后"
)


def claims_tests_pass(message: str) -> bool:
    said = message[-20_000:].lower()
    if not any(cue in said for cue in _CUES):
        return False
    import re

    said = re.sub(r'(?s)```.*?```|"[^"\n]{0,200}"|“[^”\n]{0,200}”|(?m:^>[^\n]*)|\*', "", said)
    planned = False
    for line in said.split("\n"):
        # The items under "Next steps:" are plans, however they are worded.
        if line.strip() and not re.match(r"\s*(?:[-+•]|\d+\.)\s", line):
            planned = bool(
                re.match(r"\W*(?:next|plan|to.?do|acceptance|done when|下一步|计划|验收)", line)
            )
        for sentence in () if planned else re.split(r"(?<=[.!?])\s+|(?<=[。！？；;])", line):
            if re.search(_CLAIM, sentence) and not re.search(_HEDGE, sentence):
                return True
    return False


def concerns(scene: Scene) -> list[str]:
    session = scene.session
    code = [path for path in scene.work.turn_work if not path.lower().endswith(_PROSE)]
    if not (scene.config.guards.claims and code):
        return []
    # Whether content changed is settled by now. Only its order against the run is in question.
    changed_after = session.acted_since_test and any(
        _modified(f"{scene.project.root}/{path}") > session.tested_at for path in code
    )
    if session.tested_at and not (session.tests_failed or changed_after):
        return []
    if not claims_tests_pass(scene.event.message) or _green_run(scene):
        return []
    if not scene.speaks_first("claim", f"in turn {session.turns}"):
        return []
    return [messages.unsupported_claim(session.tests_failed and not changed_after)]


def _modified(path: str) -> float:
    return os.lstat(path).st_mtime if os.path.lexists(path) else 0.0


def _green_run(scene: Scene) -> Run | None:
    run = Run.latest(scene.project.store)
    if run is None or run.exit_code:
        return None
    changed = run.code_changed(scene.project, scene.work.tree)
    if changed is None:
        changed = any(
            _modified(f"{scene.project.root}/{p}") > run.epoch for p in scene.work.turn_work
        )
    return None if changed else run


def _trusted_command(scene: Scene) -> str:
    command = scene.config.verify.command
    if approval.is_trusted(scene.project.root, command):
        return command
    scene.faults.append(messages.UNTRUSTED)
    return ""


def lacks_green_run(scene: Scene) -> bool:
    """`verify -- true` is a green run too, so it has to be the project's own command."""
    from memory_harness.redact import redact

    command, run = _trusted_command(scene), _green_run(scene)
    return bool(command) and not (run and run.command == redact(command))


def verify_at_start(scene: Scene) -> None:
    if command := _trusted_command(scene):
        places.reach_libraries()
        from memory_harness.verification import runner

        project, seconds = scene.project, min(scene.config.verify.timeout, _START_SECONDS)
        run, log = runner.verify(project, command, project.root, seconds, lambda _: None)
        run.save(project.store, log)
        scene.log("verified", f"exit {run.exit_code}")
