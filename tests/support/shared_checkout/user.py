"""The person whose checkout it is. No hook hears of any of these moves."""

import shlex

from tests.support.shared_checkout import git_hooks, git_moves
from tests.support.shared_checkout.checkout import (
    GENERATED,
    IGNORE,
    PATHS,
    PRIVATE,
    SOURCES,
    VERSION,
    lines,
    without_markers,
)
from tests.support.shared_checkout.ledger import USER

_GIT_MOVES = {
    git_moves.stage: 8,
    git_moves.commit: 3,
    git_moves.ignore: 1,
    git_moves.untrack: 1,
    git_moves.stash: 4,
    git_moves.switch: 3,
    git_moves.pull: 2,
}
_GIT_HOOKS = {"none": 8, "rewrites": 2, "bumps": 2, "adds all": 2, "fails": 1}


def move(world):
    if world.now.conflicted:
        weights = {_save: 2, resolve: 1}
    else:
        weights = {_save: 28, _remove: 4, _run_git: 22, _commit_all: 14, _change_git_hook: 8}
    world.weighted(weights)(world)


def _dirty(world):
    now = world.now
    return {path for path in PATHS if not now.is_clean(path)} - world.checkout.ignored(now)


def _save(world):
    agents = set().union(*(claims.plain for claims in world.claims.values() if not claims.gone))
    agents.discard(IGNORE)
    if agents and world.chance(0.25):
        path = world.pick(agents)
    else:
        path = world.pick([*SOURCES, *SOURCES, PRIVATE, PRIVATE, VERSION, GENERATED])
    line = world.ledger.new_line(USER)
    world.checkout.write(path, world.with_line(world.now.tree.get(path), line))
    world.log(USER, f"saves {line} in {path}")
    world.moved(USER, ran_git=False)


def _remove(world):
    path = world.pick(SOURCES)
    text = world.now.tree.get(path)
    if not lines(text):
        return
    if len(lines(text)) == 1 or world.chance(0.2):
        world.ledger.removed(USER, lines(text))
        world.sh(USER, shlex.join(["rm", path]))
    else:
        line = world.pick(lines(text))
        world.ledger.removed(USER, [line])
        rows = text.splitlines(keepends=True)
        world.checkout.write(path, "".join(row for row in rows if line not in lines(row)))
        world.log(USER, f"takes {line} out of {path}")
    world.moved(USER, ran_git=False)


def _run_git(world):
    command = world.weighted(_GIT_MOVES)(world, USER, _dirty(world) - {PRIVATE})
    if command:
        world.sh(USER, command)
        world.moved(USER, ran_git=True)


def _commit_all(world):
    """Without this every file would soon hold a draft, and no handoff could commit anything."""
    if PRIVATE in world.checkout.ignored(world.now) or PRIVATE not in world.now.tree:
        add = "git add -A"
    else:
        add = f"git add -A -- . ':!{PRIVATE}'"
    world.sh(USER, f"{add}; git commit -qn -m 'By {USER}'")
    world.moved(USER, ran_git=True)


def _change_git_hook(world):
    world.git_hook = world.weighted(_GIT_HOOKS)
    git_hooks.install(world.checkout, world.git_hook)
    world.log(USER, f"sets the pre-commit hook: {world.git_hook}")


def resolve(world):
    """Keeps both sides."""
    now = world.now
    commands = []
    for path in sorted(now.unmerged):
        if path in now.tree:
            world.checkout.write(path, without_markers(now.tree[path]))
        verb = "add -f" if path in PATHS else "checkout -q HEAD"
        commands.append(f"git {verb} -- {shlex.quote(path)}")
    commands.append("git commit -qn --no-edit" if now.merging else "git stash drop -q")
    world.log(USER, "resolves the conflict")
    world.sh(USER, "; ".join(commands))
    world.moved(USER, ran_git=True)
