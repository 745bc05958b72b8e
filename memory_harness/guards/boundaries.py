"""Files that the agent may not change (frozen), or not without the user's word (protected)."""

from __future__ import annotations

from memory_harness import files
from memory_harness.errors import Fault
from memory_harness.guards.freeze import FreezeList
from memory_harness.project import BOOT, CONFIG, FOLDER, RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project import Project
    from memory_harness.scene import Scene

_THE_AGENTS_OWN = (f"{BOOT}/30-", f"{BOOT}/40-")
_MOST_NAMED = 5


def refuse_frozen(scene: Scene) -> bool:
    """Deny a file tool on a frozen path. Nothing needs that edit to end, so there is no limit."""
    paths = [path for call in scene.event.calls if call.kind == "edit" for path in call.paths]
    if not (paths and scene.config.guards.frozen):
        return False
    frozen = FreezeList(scene.project)
    for path in paths:
        if item := frozen.item_for(path):
            from memory_harness import messages

            shown = scene.project.relative(path) or path
            scene.verdict.refusal, scene.verdict.counted = messages.frozen(shown, item), False
            scene.log("guard:frozen", shown)
            return True
    return False


def _content(project: Project, name: str) -> str:
    try:
        data = files.read(project.path(name))
    except (OSError, Fault):
        return "unreadable"
    return "" if data is None else files.digest(data)


def watch_frozen(scene: Scene) -> None:
    """git cannot say whether a file that it ignores has changed, and `.env` is often frozen.

    Ignored folders are left out: running programs write to those all the time.
    """
    project, frozen = scene.project, FreezeList(scene.project)
    ignored: list[str] = []
    if frozen.items and scene.config.guards.frozen and project.repository and not scene.blind:
        ignored = [path for path in project.repository.ignored()[:1_000] if path[-1] != "/"]
    scene.work.frozen = {path: _content(project, path) for path in ignored if frozen.item_for(path)}


def frozen_changes(scene: Scene) -> list[str]:
    """Frozen paths that changed while this session's shell ran, and are not as they were."""
    project, work, frozen = scene.project, scene.work, FreezeList(scene.project)
    if not (frozen.items and scene.config.guards.frozen):
        return []
    changed = set(work.outstanding(work.uncommitted)) & set(work.turn_paths) - set(work.exact)
    found = [p for p in sorted(changed)[:2_000] if frozen.item_for(p)]
    found = [path for path in found[:50] if not _committed_back(scene, path)] + found[50:]
    watched = work.frozen.items() if scene.session.ran_shell else ()
    return found + [path for path, content in watched if _content(project, path) != content]


def _committed_back(scene: Scene, path: str) -> bool:
    from memory_harness.git import ABSENT

    origin, tree, repository = (
        scene.work.uncommitted[path],
        scene.work.tree,
        scene.project.repository,
    )
    if not (repository and origin.startswith("@") and origin[1:]) or scene.blind:
        return False
    now = tree.dirty.get(path) or repository.blobs(tree.head, [path]).get(path, ABSENT)
    return now == repository.blobs(origin[1:], [path]).get(path, ABSENT)


def frozen_concerns(scene: Scene, changed: list[str]) -> list[str]:
    from memory_harness import messages

    frozen, turn = FreezeList(scene.project), scene.session.turns
    new = [p for p in changed[:_MOST_NAMED] if scene.speaks_first("frozen", f"{p} in turn {turn}")]
    return [messages.frozen_changed(p, frozen.item_for(p), _undo(scene, p)) for p in new]


def _undo(scene: Scene, path: str) -> str:
    """A command that destroys nothing, since the change may after all be the user's."""
    from memory_harness.text import quoted

    origin, tree = scene.work.uncommitted.get(path, ""), scene.work.tree
    if not (origin.startswith("@") and origin[1:] and path.isprintable()):
        return ""
    root = scene.project.root
    place = quoted(path if scene.event.cwd == root else f"{root}/{path}")
    steps = [f"stash push -u -- {place}"] if path in tree.dirty else []
    if origin[1:] != tree.head:
        steps.append(f"restore --source={quoted(origin[1:13])} -SW -- {place}")
    literal = " --literal-pathspecs" * bool(set(place) & set("*?[:"))
    return " && ".join(f"git{literal} {step}" for step in steps)


def is_protected(project: Project, path: str) -> bool:
    named = path.lower()
    in_boot = named.startswith(f"{BOOT}/") and not named.startswith(_THE_AGENTS_OWN)
    fixed = named in (RULES.lower(), CONFIG)
    return (in_boot or fixed) and named != project.config.paths.progress.lower()


def ask_if_protected(scene: Scene, paths: list[str]) -> None:
    for path in paths if scene.config.guards.protected and scene.host.asks_user else ():
        if path.startswith(FOLDER) and is_protected(scene.project, path):
            from memory_harness import messages

            scene.verdict.question = messages.protected_edit(path)
            scene.log("guard:protected", f"asked about {path}")


def _protected_now(project: Project) -> dict[str, str]:
    names = [project.spelling(RULES), CONFIG, *project.markdown_in(BOOT)[:50]]
    return {name: _content(project, name) for name in names if is_protected(project, name)}


def watch_protected(scene: Scene) -> None:
    scene.session.protected = _protected_now(scene.project) if scene.config.guards.protected else {}


def accept_approved(scene: Scene, edits: list[str]) -> None:
    """Where the user could not be asked, the edit is left to be reported afterwards."""
    for path in edits if scene.host.asks_user else ():
        if scene.session.protected and is_protected(scene.project, path):
            scene.session.protected[path] = _content(scene.project, path)


def report_protected(scene: Scene) -> None:
    """This goes by the switch as it stood before the change, which may have been to turn it off."""
    project, before = scene.project, scene.session.protected
    now = _protected_now(project) if before else {}
    changed = sorted(n for n in before.keys() | now.keys() if before.get(n, "") != now.get(n, ""))
    for name in changed[:_MOST_NAMED]:
        from memory_harness import messages
        from memory_harness.text import quoted

        work, repository = scene.work, project.repository
        committed = repository and not scene.blind and name not in work.tree.dirty
        if repository and committed and name not in work.uncommitted and repository.tracked(name):
            continue  # A pull or a branch switch brought it, or the user committed it.
        restore = f"memory-harness restore {quoted(name)}" if before.get(name) else ""
        scene.verdict.notices.append(messages.protected_changed(name, restore))
        scene.log("guard:protected", f"{name} changed")
    scene.session.protected = now if now and scene.config.guards.protected else {}
    if not before:
        watch_protected(scene)
