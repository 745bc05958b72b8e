"""Which changes in the tree are this session's, and which of those a checkpoint covers."""

from __future__ import annotations

from memory_harness.state import session as sessions
from memory_harness.state.attribution import Interval
from memory_harness.state.record import Record
from memory_harness.state.tree import Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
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
        self.stashed: dict[str, str] = {}
        self.stashed_work: list[str] = []
        self.turn_paths: list[str] = []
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
        self.turn_paths, self.stashed = [], {}
        self.stashed_work = self.stashed_work if self.tree.stashes else []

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
        if edits or session.ran_shell or self.uncommitted or self.unsealed:
            interval = Interval(repository, before, now)
            own = self._own(project, session, interval, edits)
            self._take(own, edits, before, project)
            self._carry_origins(interval, own, users_turn=not (session.turn_open or edits))
        self.tree = now
        return sorted(own)

    def _own(
        self, project: Project, session: Session, interval: Interval, edits: set[str]
    ) -> dict[str, str]:
        before, changes = interval.before, interval.changes
        own = interval.by_file_tools(edits)
        if "stash" in session.revisions:
            # What goes into a stash is unchanged when it comes out, and still whose it was.
            own |= {path: changes[path] for path in self.stashed_work if path in changes}
            self.stashed_work = sorted(
                {*self.stashed_work, *interval.stashed_unseen()} - own.keys()
            )
            self.stashed |= {path: before.dirty[path] for path in interval.cleaned()}
        elif session.ran_shell:
            # Throwing away an earlier turn's work leaves its checkpoint wrong.
            earlier = self.uncommitted.keys() - set(self.turn_paths)
            own |= {p: changes[p] for p in project.work_among(interval.cleaned()) if p in earlier}
        if session.ran_shell:
            own = _unclaimed(interval.by_shell(session), project, session, before.time) | own
        return {path: content for path, content in own.items() if self.stashed.get(path) != content}

    def _carry_origins(self, interval: Interval, own: dict[str, str], *, users_turn: bool) -> None:
        old, new = f"@{interval.before.head}", f"@{interval.now.head}"
        for origins in (self.uncommitted, self.unsealed):
            # A commit of other files leaves this one's origin as good as it was.
            unmoved = (
                p for p in origins if p not in interval.moved and p not in interval.committed
            )
            origins |= {path: new for path in unmoved if origins[path] == old}
        in_submodules = (path for path, content in own.items() if content == "folder")
        for path in self.unsealed.keys() & {*interval.committed, *in_submodules}:
            self.unsealed[path] = LASTING
        # Once the user has committed or changed a file, what is uncommitted in it is theirs.
        for path in {*interval.changes, *interval.moved} if users_turn else ():
            self.uncommitted.pop(path, None)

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
        self.turn_paths = sorted({*self.turn_paths, *own})
        self.did_work |= bool(work)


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
