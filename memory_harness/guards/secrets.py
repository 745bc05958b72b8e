"""A secret in a memory file, caught before it is committed."""

from __future__ import annotations

from memory_harness import hosts, messages, redact
from memory_harness.errors import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.scene import Scene


def concerns(scene: Scene, paths: list[str]) -> list[str]:
    """For those of the paths that are memory files. The user is told as well."""
    if not scene.config.guards.secrets:
        return []
    project, found = scene.project, []
    work = set(project.work_among(paths))
    for path in [p for p in paths if p not in work and not p.startswith(hosts.SETTINGS)][:50]:
        try:
            lines = redact.secret_lines(project.read(path, masked=False))
        except Fault:
            continue
        if lines and scene.speaks_first("secret", f"{len(lines)} in {path}"):
            found.append(messages.secret(path, lines))
    scene.verdict.notices += [f"{messages.TAG} {line}" for line in found]
    return found


def flag(scene: Scene, paths: list[str]) -> None:
    scene.verdict.context += [f"{messages.TAG} {line}" for line in concerns(scene, paths)]
