"""Which changes in the tree are this session's, and which of those a checkpoint covers."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.project.record import Record
from memory_harness.session import session as sessions
from memory_harness.system import platform
from memory_harness.system.git import ABSENT
from memory_harness.work import litter, shell_changes
from memory_harness.work.attribution import Interval
from memory_harness.work.tree import SEALED, Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.locations import Locations
    from memory_harness.project.project import Project
    from memory_harness.project.store import Store
    from memory_harness.session.turn import Turn
    from memory_harness.system.git import Repository

# The origin of a change that cannot be taken back by restoring the file: it is in a commit,
# or there is no git to compare with.
LASTING = "lasting"
_MOST_LITTER = 200


class Work(Record):
    """Kept apart from the session, because it can be large and a quiet step has no use for it."""

    STORED_AS = dict.fromkeys(("found", "head_before", "git_failed"))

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
        self.mixed: list[str] = []  # They held the user's edits before the session touched them.
        self.disowned: list[str] = []  # Changed by some command, and left out of a handoff.
        self.litter: list[str] = []  # What test runs have left, as it would be ignored.
        self.owed: list[str] = []  # Named by the last refusal, and not committed since.
        self.own_head = ""  # HEAD, while it is a commit that the agent made with git in this turn.
        self.brought: dict[str, str] = {}  # Left uncommitted by the agent's git commands.
        # Changes that the step under way may yet explain: what each path held before, and when.
        self.unclaimed: dict[str, str] = {}
        self.unclaimed_since = 0.0
        self.frozen: dict[str, str] = {}  # Frozen files that git ignores, as the turn began.
        self.stashed: dict[str, str] = {}
        self.stashed_work: list[str] = []
        self.turn_paths: list[str] = []
        self.did_work = False

        # Of the latest look.
        self.found: list[str] = []  # The session's own changes that it came upon.
        self.head_before = ""  # HEAD as it was at the look before.
        self.git_failed = ""  # If so, why. The tree is then as it was last seen.

    @staticmethod
    def load(store: Store, session_id: str) -> Work:
        return Work().restore(store.read(sessions.work_file(session_id)))

    def save(self, store: Store, session_id: str) -> None:
        store.write(sessions.work_file(session_id), self.stored())

    def outstanding(self, origins: dict[str, str]) -> list[str]:
        return sorted(path for path, origin in origins.items() if not self.tree.holds(path, origin))

    @property
    def stale(self) -> list[str]:
        return self.outstanding(self.unsealed)

    @property
    def dirty(self) -> list[str]:
        return [path for path in self.outstanding(self.uncommitted) if path in self.tree.dirty]

    def commit_before(self, path: str) -> str:
        """The commit that has the path as it was before the session changed it, if one has."""
        origin = self.uncommitted.get(path, "")
        return origin[1:] if origin.startswith("@") else ""

    @property
    def not_ours_to_commit(self) -> list[str]:
        apart = {*self.mixed, *self.disowned}
        return [path for path in self.dirty if path in apart]

    def refused_for(self, dirty: list[str]) -> None:
        self.owed = dirty

    def handed_off(self) -> None:
        self.own_head = ""

    def disown(self, paths: list[str]) -> None:
        self.disowned = sorted({*self.disowned, *paths})

    def user_edited(self, paths: list[str]) -> None:
        self.mixed = sorted({*self.mixed, *paths})

    def turn_work(self, locations: Locations) -> list[str]:
        return locations.work_among(self.turn_paths)

    def turn_began(self, frozen: dict[str, str]) -> None:
        self.frozen, self.own_head = frozen, ""
        if not self.dirty:  # What was left uncommitted has been dealt with.
            self.declared, self.announced = [], []

    def mark_covered(self, declared: list[str]) -> None:
        self.unsealed, self.declared = {}, declared

    def user_told_of(self, uncommitted: list[str]) -> None:
        self.announced = uncommitted

    def close_turn(self) -> None:
        """Forget what is settled, so that the user's next edit of the same file is not ours."""
        self.uncommitted = {path: self.uncommitted[path] for path in self.dirty}
        self.unsealed = {path: self.unsealed[path] for path in self.stale}
        self.exact = [path for path in self.exact if path in self.uncommitted]
        self.turn_paths, self.stashed = [], {}
        self.stashed_work = self.stashed_work if self.tree.stashes else []

    def examine(self, project: Project, session_id: str, turn: Turn) -> None:
        """Look at the tree, and take on the changes that the turn's notes explain."""
        self.head_before, self.git_failed = self.tree.head, ""
        try:
            if project.repository:
                return self._compare(project, project.repository, session_id, turn)
        except Fault as fault:
            self.git_failed = f"{fault} Until then only file-tool edits count as work."
        return self._from_edits_only(project, set(turn.edits))

    def _compare(
        self, project: Project, repository: Repository, session_id: str, turn: Turn
    ) -> None:
        before, now = self.tree, Tree().look(repository, project.store, self.tree)
        # Read only now: other hooks may have added to the turn's notes while git ran.
        edits, self.found = {*turn.edits, *turn.editing}, []
        if edits and platform.ignores_case(f"{repository.top}/.git"):
            folded = {path.lower() for path in edits}  # git may know a file by another spelling.
            edits |= {path for path in now.dirty if path.lower() in folded}
        if not before.time:
            # A first look in mid-turn: all is earlier dirt but what the file tools changed.
            before = now.with_dirty({p: blob for p, blob in now.dirty.items() if p not in edits})
        if self.unclaimed:
            before = before.rewound(self.unclaimed, self.unclaimed_since)
            self.unclaimed = {}
        if edits or turn.ran_shell or self.uncommitted or self.unsealed:
            interval = Interval(repository, before, now)
            own = self._own(project, session_id, turn, interval, edits)
            self.own_head = turn.committed if interval.committed else self.own_head
            self._note_mixed(project, session_id, own, interval)
            self._note_others(turn, interval, own)
            self._take(own, edits, before, project)
            self._carry_origins(interval, own, users_turn=not (turn.open or edits))
        self.tree = now

    def _own(
        self, project: Project, session_id: str, turn: Turn, interval: Interval, edits: set[str]
    ) -> dict[str, str]:
        before, changes = interval.before, interval.changes
        own = interval.by_file_tools(edits)
        if "stash" in turn.revisions:
            # What goes into a stash is unchanged when it comes out, and still whose it was.
            own |= {path: changes[path] for path in self.stashed_work if path in changes}
            self.stashed_work = sorted(
                {*self.stashed_work, *interval.stashed_unseen()} - own.keys()
            )
            self.stashed |= {path: before.dirty[path] for path in interval.cleaned()}
        elif turn.ran_shell:
            # Throwing away an earlier turn's work leaves its checkpoint wrong.
            earlier = self.uncommitted.keys() - set(self.turn_paths)
            own |= {
                p: changes[p]
                for p in project.locations.work_among(interval.cleaned())
                if p in earlier
            }
        if turn.ran_shell:
            own = self._by_shell(project, session_id, turn, interval, edits) | own
        return {path: content for path, content in own.items() if self.stashed.get(path) != content}

    def _by_shell(
        self, project: Project, session_id: str, turn: Turn, interval: Interval, edits: set[str]
    ) -> dict[str, str]:
        changes = interval.by_shell(turn.revisions)
        kinds = shell_changes.own(changes, project, session_id, turn, interval.before.time)
        loose = interval.now.untracked.intersection(kinds) - edits - self.uncommitted.keys()
        roots = {
            path: litter.root(path, left_by_tests=kinds[path] == "tests")
            for path in project.locations.work_among(loose)
        }
        # A server in the background writes little, and runs for as long as the user is at work.
        self.disown([p for p in kinds if kinds[p] == "background" and p not in edits])
        self.litter = sorted({*self.litter, *filter(None, roots.values())})[:_MOST_LITTER]
        return {path: changes[path] for path in kinds if not roots.get(path)}

    def _note_mixed(
        self, project: Project, session_id: str, own: dict[str, str], interval: Interval
    ) -> None:
        earlier = {p: c for p, c in interval.before.dirty.items() if self.brought.get(p) != c}
        dirt = {p: earlier[p] for p in own if p in earlier and p not in self.uncommitted}
        dirt = _users_among(dirt, project, session_id, interval.now) if dirt else {}
        dirt |= {path: earlier[path] for path in self.mixed if path in earlier}
        gone = {path: content for path, content in dirt.items() if own.get(path) == ABSENT}
        self.user_edited([*dirt, *interval.new_names(gone, own)])

    def _note_others(self, turn: Turn, interval: Interval, own: dict[str, str]) -> None:
        """The changes that are no work of the session's."""
        dirty = interval.now.dirty
        self.brought = {path: c for path, c in self.brought.items() if dirty.get(path) == c}
        if set(turn.revisions) - {"stash"}:
            brought = interval.brought([name for name in turn.revisions if name != "stash"])
            self.brought |= {path: dirty[path] for path in brought if path not in own}
        if turn.mid_step:
            others = interval.changes.keys() & dirty.keys() - own.keys()
            self.unclaimed = {path: interval.before.dirty.get(path, "") for path in others}
            self.unclaimed_since = interval.before.time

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
        # Once the user has committed a file, what is uncommitted in it is theirs.
        for path in {*interval.changes, *interval.moved} if users_turn else ():
            if path in interval.moved or path not in interval.now.dirty:
                self.uncommitted.pop(path, None)
            elif path in self.uncommitted:
                self.user_edited([path])
        # A stash takes edits away only for a while.
        pending = (
            self.uncommitted.keys() & {*interval.now.dirty, *self.stashed}
        ) - interval.committed.keys()
        self.mixed, self.disowned, self.owed = (
            [path for path in paths if path in pending]
            for paths in (self.mixed, self.disowned, self.owed)
        )

    def _from_edits_only(self, project: Project, edits: set[str]) -> None:
        """Without git, each file-tool edit counts as a change and nothing else is seen."""
        self._take(dict.fromkeys(edits, LASTING), edits, None, project)

    def _take(
        self,
        own: dict[str, str],
        edits: set[str],
        before: Tree | None,
        project: Project,
    ) -> None:
        work = set(project.locations.work_among(list(own)))
        self.found = sorted(own)
        for path in self.found:
            origin = before.origin(path) if before else LASTING
            self.touched.pop(path, None)
            self.touched[path] = own[path]
            if before:
                self.uncommitted.setdefault(path, origin)
            if path in work:
                self.unsealed.setdefault(path, origin)
        self.exact = sorted({*self.exact, *(edits & own.keys())})
        self.disowned = [path for path in self.disowned if path not in edits]
        self.turn_paths = sorted({*self.turn_paths, *own})
        self.did_work |= bool(work)


def _users_among(
    dirt: dict[str, str], project: Project, session_id: str, now: Tree
) -> dict[str, str]:
    """Earlier dirt is the user's, unless it is just as a session or a command of ours left it."""
    code, sealed = project.locations.work_among(dirt), project.store.read(SEALED)
    dirt = {
        path: content
        for path, content in dirt.items()
        if path in code or not (path in now.untracked or sealed.get(path) == content)
    }
    for other in sessions.recent(project.store) if dirt else ():
        if other.id != session_id and not (other.conversation.no_commit or other.is_live()):
            left = Work.load(project.store, other.id)
            theirs = set(left.dirty) - {*left.not_ours_to_commit, *left.announced}
            dirt = {p: c for p, c in dirt.items() if p not in theirs or left.touched.get(p) != c}
    return dirt
