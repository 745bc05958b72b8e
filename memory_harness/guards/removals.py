"""A top-level definition that this session removed and that tracked files still use."""

from __future__ import annotations

from memory_harness.errors import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.git import Repository
    from memory_harness.scene import Scene

SOURCES = (".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts")
_OPENERS = (
    "def ",
    "async ",
    "class ",
    "function",
    "export ",
    "const ",
    "interface ",
    "type ",
    "enum ",
)
_MOST_FILES = 30
_MOST_NAMES = 10


def concerns(scene: Scene) -> list[str]:
    work, repository = scene.work, scene.project.repository
    if not (scene.config.guards.removals and repository) or scene.blind:
        return []
    # A file that was dirty before may have lost the definition at the user's hand.
    by_commit: dict[str, list[str]] = {}
    for path in [p for p in scene.turn_work if p.endswith(SOURCES)][:_MOST_FILES]:
        origin = work.uncommitted.get(path, "")
        if origin.startswith("@") and origin[1:]:
            by_commit.setdefault(origin[1:], []).append(path)
    try:
        return [
            line
            for commit, paths in by_commit.items()
            for line in _check(scene, repository, commit, paths)
        ]
    except Fault:
        return []


def _check(scene: Scene, repository: Repository, commit: str, paths: list[str]) -> list[str]:
    removed = repository.removed_lines(commit, paths)
    if not any(
        line.startswith(_OPENERS) or (line[:1].isupper() and "=" in line) for line in removed
    ):
        return []
    from memory_harness import messages
    from memory_harness.guards import definitions

    def read(path: str) -> str:
        try:
            return scene.project.read(path, masked=False)
        except Fault:
            return ""

    lines = []
    for path in paths:
        before = (repository.show(commit, path) or b"").decode("utf-8", "replace")
        for name in definitions.lost(path, before, read(path))[:_MOST_NAMES]:
            holders = {p: read(p) for p, _ in repository.grep(name)[:300] if p.endswith(SOURCES)}
            # The module may only have moved to another folder.
            twins = [
                p
                for p in {*holders, *scene.turn_work}
                if p != path and definitions.module(p) == definitions.module(path)
            ]
            if any(name in definitions.defined(twin, read(twin)) for twin in twins):
                continue
            users = sorted(
                p for p, code in holders.items() if definitions.uses(p, code, name, path)
            )
            if users and scene.speaks_first("removal", f"{name} from {path}"):
                lines.append(messages.still_used(name, path, users))
    return lines
