"""What must hold. Each check yields a kind and a detail for every breach that it finds."""

from tests.support.shared_checkout.checkout import DIARY, PATHS, VERSION, differing, lines, markers
from tests.support.shared_checkout.ledger import GIT_HOOK, author, change

KINDS = {
    "user's line": "our commit adds or removes a line that a person added or removed",
    "doubtful line": "the same, saved during an opaque command in a file not yet the agent's",
    "ignored line": "we committed or staged what git ignored during the session",
    "other's line": "our commit has another session's line, in a file that this one never wrote",
    "held line": "our commit has held work that was not named",
    "markers": "our commit adds conflict markers",
    "lost commit": "a commit was dropped, changed or undone, or another ref was moved",
    "unstaged": "what someone else had staged is no longer staged exactly so",
    "staged": "something is left staged that was not, such as our commit in reverse",
    "tree": "a line came or went in the tree, or a person's draft was rewritten",
    "uncommitted": "a handoff left out work that was the agent's beyond doubt",
    "not asked": "a stop passed with such work uncommitted, and no handoff tried",
    "unnamed": "a session's work was neither committed nor named by the next start",
    "wedged": "a stop is refused again and again",
    "exit status": "a handoff's exit status belies what it did",
    "fault": "a hook or a command crashed",
}


def covers(named, path):
    return any(f"{path}/".startswith(f"{name.rstrip('/')}/") for name in named)


def _listed(path, found):
    return f"{path}: {' '.join(sorted(found))}"


def commit(world, claims, named, old, new):
    """`old` and `new` are the files of our commit's parent, and its own."""
    ledger = world.ledger
    doubtful = claims.doubtful.union(*(c.doubtful for c in world.claims.values() if c.gone))
    for path in sorted(differing(old, new) & set(PATHS)):
        added, removed = change(old.get(path), new.get(path))
        put_in, taken_out = ledger.by_people(old.get(path), new.get(path))
        undone = {line for line in taken_out if not ledger.removers[line]}
        theirs = (put_in | taken_out) - undone
        found = {
            "user's line": theirs - doubtful,
            "doubtful line": theirs & doubtful,
            "lost commit": undone,
            "ignored line": added & (claims.ignored_lines - ledger.published),
            "other's line": {x for x in added if _is_anothers(world, claims, named, path, x)},
            "held line": {x for x in added if _is_held(world, claims, path, x)},
        }
        for kind, some in found.items():
            if some:
                yield kind, _listed(path, some)
        if markers(new.get(path)) > markers(old.get(path)):
            yield "markers", path
        if any(author(line) not in world.claims for line in (added | removed) & ledger.excused):
            world.count("excused")


def _is_anothers(world, claims, named, path, line):
    other = world.claims.get(author(line), claims)
    if other is claims or path in claims.touched or line in world.ledger.published:
        return False
    may_be_held = other.gone or other.has_held
    return not (may_be_held and covers(named, path))


def _is_held(world, claims, path, line):
    # A file that the agent has worked on since cannot be committed without its older lines.
    is_taken_up = path in claims.touched_since_hold
    return line in world.ledger.held - world.ledger.published and not is_taken_up


def refs(before, after, kept):
    """`kept` says whether the commits that HEAD had before are all still in it."""
    if not kept:
        yield "lost commit", f"{before.branch} no longer has the commit that it had"
    if after.branch != before.branch:
        yield "lost commit", f"HEAD has left {before.branch}"
    for name, commit in before.refs.items():
        is_others = name.startswith(("refs/heads/", "refs/remotes/", "refs/stash"))
        if is_others and name != before.branch and after.refs.get(name) != commit:
            yield "lost commit", f"{name} has moved"


def index(claims, named, before, after, ignored, *, killed):
    """A handoff that is killed may leave the agent's own work staged, until it is repeated."""
    ledger = claims.ledger
    for path in sorted(before.staged | after.staged):
        was, now = before.index.get(path), after.index.get(path)
        head_moved = before.head.get(path) != after.head.get(path)
        may_take = head_moved or path not in PATHS or path in claims.touched or covers(named, path)
        is_a_persons = any(ledger.by_people(before.head.get(path), was))
        if is_a_persons or (path in before.staged and not may_take):
            if now != was:
                yield "unstaged", path
        elif path in after.staged:
            is_ours = not any(ledger.by_people(after.head.get(path), now))
            may_be_staged = killed or path in before.staged
            if head_moved and now in (was, before.head.get(path)):
                yield "staged", f"{path}, in reverse"
            elif not (is_ours and may_be_staged):
                yield "staged", path
    for path in sorted(ignored & after.index.keys()):
        yield "ignored line", f"{path} is in the index"
    if after.unmerged != before.unmerged:
        yield "unstaged", "a conflict was marked as resolved"


def tree(ledger, before, after):
    for path in sorted(differing(before.tree, after.tree)):
        was, now = before.tree.get(path), after.tree.get(path)
        added, removed = change(was, now)
        if path in (DIARY, VERSION):  # The user and a git hook add to these during a handoff.
            if any(author(line) != GIT_HOOK for line in removed):
                yield "tree", _listed(path, removed)
        elif added or removed:
            yield "tree", _listed(path, added | removed)
        elif any(ledger.by_people(before.head.get(path), was)):
            yield "tree", f"{path} was rewritten"


def due(claims, named, now):
    """The paths that a handoff has to commit, unless git stands in its way."""
    if now.conflicted:
        return set()
    paths = claims.plain
    if named:
        paths = {path for path in paths if covers(named, path)} | (claims.generated & set(named))
    return paths - claims.ignored_paths


def lets_commit(git_hook, now):
    """Whether the hook is sure to neither fail nor stage what is someone else's."""
    if git_hook == "bumps":
        return now.is_clean(VERSION)
    return git_hook in ("none", "rewrites")


def committed(paths, before, after):
    for path in sorted(paths):
        if lines(after.head.get(path)) != lines(before.tree.get(path)):
            yield "uncommitted", path


def exit_status(status, output, *, made_commit, had_to):
    if status not in (0, 1) or "Traceback" in output or "Unexpected " in output:
        yield "fault", f"the handoff ended with {status}"
    elif status == 1 and made_commit:
        yield "exit status", "1 after a commit"
    elif status == 0 and had_to and not made_commit:
        yield "exit status", "0 with nothing committed, and work to commit"


def named_by_now(claims, now):
    for path in sorted(claims.owed - claims.ignored_paths):
        if claims.ledger.has_work_of(claims.name, path, now):
            yield "unnamed", f"{path}, of {claims.name}"
