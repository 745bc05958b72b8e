"""The git commands that the user and the agents both run. Each returns a shell line, or ""."""

import shlex

from tests.support.shared_checkout.checkout import IGNORE, SOURCES, lines
from tests.support.shared_checkout.ledger import TEAMMATE

BRANCHES = ("main", "old", "topic")


def stage(world, who, paths):
    if not paths:
        return ""
    return shlex.join(["git", "add", "--", world.pick(paths)])


def commit(world, who, paths):
    """It skips the git hooks, so that all that they do is done under a handoff."""
    if not paths:
        return ""
    listed = shlex.join(sorted(paths))
    return f"git add -- {listed}; git commit -qn -m 'By {who}' -- {listed}"


def ignore(world, who, paths):
    now = world.now
    untracked = (now.tree.keys() - now.index.keys()) & set(SOURCES)
    if not untracked:
        return ""
    return _ignoring(world, who, world.pick(untracked))


def untrack(world, who, paths):
    now = world.now
    tracked = [path for path in SOURCES if path in now.head and now.is_clean(path)]
    if not tracked:
        return ""
    path = world.pick(tracked)
    world.ledger.removed(who, lines(now.head[path]))
    return f"git rm -q --cached {shlex.quote(path)} && {_ignoring(world, who, path)}"


def _ignoring(world, who, path):
    # A pattern cannot be unique, so the comment above it says whose it is.
    return f"printf '%s\\n' '# {world.ledger.new_line(who)}' '/{path}' >> {IGNORE}"


def stash(world, who, paths):
    if "refs/stash" in world.now.refs and world.chance(0.8):
        return "git stash pop -q"
    return world.pick(["git stash -q", "git stash -q -u"])


def switch(world, who, paths):
    others = [name for name in BRANCHES if f"refs/heads/{name}" != world.now.branch]
    return f"git switch -q {world.pick(others)}"


def pull(world, who, paths):
    theirs = world.checkout.folder / "teammate"
    file = world.pick(theirs.glob("*/*.txt"))
    line = world.ledger.new_line(TEAMMATE)
    file.write_text(world.with_line(file.read_text(), line))
    world.checkout.git("-C", str(theirs), "commit", "-qam", line)
    world.log(TEAMMATE, f"pushes {line} in {file.relative_to(theirs)}")
    autostash = world.pick(["--autostash", "--no-autostash"])
    command = f"git pull -q --no-rebase --no-edit {autostash} origin main"
    # When a merge cannot begin, git 2.39 keeps the autostash for the next commit to apply.
    return f"{command} || test -e .git/MERGE_HEAD || git merge --quit"
