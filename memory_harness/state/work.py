"""Which changes in the tree are this session's, and which of those a checkpoint covers."""

from __future__ import annotations

from memory_harness import hosts
from memory_harness.state import session as sessions
from memory_harness.state.record import Record
from memory_harness.state.tree import Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.git import Repository
    from memory_harness.project import Project
    from memory_harness.state.session import Session
    from memory_harness.store import Store

# The origin of a change that cannot be taken back by restoring the file: it is in a commit,
# or there is no git to compare with.
LASTING = "lasting"


class Work(Record):
    """Kept apart from the session, because it can be large and a quiet step has no use for it."""

    def __init__(self) -> None:
        self.tree = Tree()
        # Path to its content when this session last changed it, latest last.
        self.touched: dict[str, str] = {}
        # Path to its origin, for changes since the last commit and the last checkpoint.
        self.uncommitted: dict[str, str] = {}
        self.unsealed: dict[str, str] = {}
        self.exact: list[str] = []  # Made with a file tool, so certainly this session's.
        self.declared: list[str] = []  # `Uncommitted` entries that this session wrote.
        self.announced: list[str] = []  # The paths that the user has been told stay uncommitted.
        self.frozen: dict[str, str] = {}  # Frozen files that git ignores, as the turn began.
        self.turn_changed = False
        self.turn_work: list[str] = []
        self.did_work = False

    @staticmethod
    def load(store: Store, session_id: str) -> Work:
        stored = store.read(f"sessions/{session_id}.work.json")
        work = Work().restore(stored)
        work.tree.restore(stored.get("tree"))
        return work

    def save(self, store: Store, session_id: str) -> None:
        stored = self.stored() | {"tree": self.tree.stored()}
        store.write(f"sessions/{session_id}.work.json", stored)

    def outstanding(self, origins: dict[str, str]) -> list[str]:
        return sorted(path for path, origin in origins.items() if not self.tree.holds(path, origin))

    @property
    def stale(self) -> list[str]:
        return self.outstanding(self.unsealed)

    @property
    def dirty(self) -> list[str]:
        return [path for path in self.outstanding(self.uncommitted) if path in self.tree.dirty]

    def close_turn(self) -> None:
        """Forget what is settled, so that the user's next edit of the same file is not ours."""
        self.uncommitted = {path: self.uncommitted[path] for path in self.dirty}
        self.unsealed = {path: self.unsealed[path] for path in self.stale}
        self.exact = [path for path in self.exact if path in self.uncommitted]
        self.turn_changed, self.turn_work = False, []

    def examine(self, project: Project, session: Session) -> list[str]:
        """Look at the tree, and take on the changes that the session explains. Returns them."""
        repository = project.repository
        if repository is None:
            return self.take_on_trust(project, session)
        before, now = self.tree, Tree.look(repository, self.tree)
        edits = {*session.edits, *session.editing}
        if not before.time:
            # A first look in mid-turn: all is earlier dirt but what the file tools changed.
            before = Tree().restore(now.stored())
            before.dirty = {path: blob for path, blob in now.dirty.items() if path not in edits}
        own: dict[str, str] = {}
        committed: dict[str, str] = {}
        if edits or (session.turn_open and session.ran_shell):
            changes = now.changes_since(before, repository)
            own = {path: changes[path] for path in changes if _is_edited(path, edits, now)}
            if (now.reflog_length, now.head) != (before.reflog_length, before.head):
                committed = repository.committed(before.reflog_length, before.head, before.time)
            for path, blob in committed.items():
                # Committing earlier dirt as it stood changes nothing.
                if path not in before.dirty or (path in changes and before.dirty[path] != blob):
                    changes.setdefault(path, blob)
            if session.ran_shell:
                loose = {
                    path: content
                    for path, content in changes.items()
                    if (path in now.dirty or path in committed)
                    and not path.startswith(hosts.SETTINGS)
                }
                # A branch named in a command may hold the session's own commits.
                brought = _brought(loose, repository, session, before) - committed.keys()
                loose = {path: loose[path] for path in loose.keys() - brought}
                own = _unclaimed(loose, project, session, before.time) | own
        lasting = committed.keys() & (own.keys() | self.unsealed.keys())
        self._take(own, edits, before, project)
        self.unsealed |= {path: LASTING for path in lasting if path in self.unsealed}
        self.tree = now
        return sorted(own)

    def take_on_trust(self, project: Project, session: Session) -> list[str]:
        """Without git, each file-tool edit counts as a change and nothing else is seen."""
        edits = set(session.edits)
        self._take(dict.fromkeys(edits, LASTING), edits, None, project)
        return sorted(edits)

    def _take(
        self,
        own: dict[str, str],
        edits: set[str],
        before: Tree | None,
        project: Project,
    ) -> None:
        work = set(project.work_among(list(own)))
        for path in sorted(own):
            origin = before.origin(path) if before else LASTING
            self.touched.pop(path, None)
            self.touched[path] = own[path]
            if before:
                self.uncommitted.setdefault(path, origin)
            if path in work:
                self.unsealed.setdefault(path, origin)
        self.exact = sorted({*self.exact, *(edits & own.keys())})
        self.turn_changed |= bool(own)
        self.turn_work = sorted({*self.turn_work, *work})
        self.did_work |= bool(work)


def _is_edited(path: str, edits: set[str], now: Tree) -> bool:
    """git shows an edit inside a submodule as a change of its folder."""
    if now.dirty.get(path) == "folder":
        return any(edit.startswith(path + "/") for edit in edits)
    return path in edits


def _brought(
    changes: dict[str, str], repository: Repository, session: Session, before: Tree
) -> set[str]:
    """The paths that now hold what a stash or a revision named in a git command holds."""
    stashes = [s + part for s in before.stashes for part in ("", "^3")]  # ^3: untracked files.
    named = [r for word in session.revisions for r in (stashes if word == "stash" else [word])]
    brought: set[str] = set()
    for revision in named if changes else ():
        blobs = repository.blobs(revision, list(changes) if len(changes) < 200 else None)
        brought.update(path for path, content in changes.items() if blobs.get(path) == content)
    return brought


def _unclaimed(
    changes: dict[str, str], project: Project, session: Session, since: float
) -> dict[str, str]:
    """Less what another session is editing, or has itself left just as it is now."""
    for other in sessions.recent(project.store, since - 2) if changes else ():
        if other.id != session.id:
            seen = Work.load(project.store, other.id).touched
            editing = {*other.edits, *other.editing}
            changes = {
                p: now for p, now in changes.items() if p not in editing and seen.get(p) != now
            }
    return changes
