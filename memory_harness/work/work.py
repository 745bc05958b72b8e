"""Which changes in the tree are this session's, and which of those a checkpoint covers."""

from __future__ import annotations

from memory_harness.calls.effects import ANYTHING
from memory_harness.project.locations import Locations
from memory_harness.project.record import Record
from memory_harness.session import session as sessions
from memory_harness.state.store import Store
from memory_harness.work.claims import (
    AGENT,
    CLEAN,
    KEPT_BACK,
    MIXED,
    NO_WORK,
    OTHERS,
    is_within,
)
from memory_harness.work.facts import ABSENT, Facts, Verdicts, in_stash
from memory_harness.work.note import UNENDED, Note
from memory_harness.work.tree import Tree

# The origin of a change that cannot be taken back by restoring the file: it is in a commit,
# or there is no git to compare with.
LASTING = "lasting"
_MOST_LITTER = 200


class Work(Record):
    """Kept apart from the session, because it can be large and a quiet step has no use for it."""

    STORED_AS = dict.fromkeys(("found", "just_committed", "head_before", "git_failed"))

    def __init__(self) -> None:
        self.tree = Tree()
        self.claims: dict[str, str] = {}  # Whose each uncommitted path is. See `claims`.
        # Path to its content when this session last changed it, latest last.
        self.touched: dict[str, str] = {}
        # Path to its origin, for changes since the last commit and the last checkpoint.
        self.uncommitted: dict[str, str] = {}
        self.unsealed: dict[str, str] = {}
        self.exact: list[str] = []  # Made with a file tool.
        self.turn_paths: list[str] = []  # Changed in this turn.
        self.did_work = False
        self.renamed: dict[str, str] = {}  # The old name by the new. They go into one commit.
        self.reformatted: list[str] = []  # The agent's, but changed by a command not naming them.
        self.staged_by_git: list[str] = []  # By a checkout, a merge or a pop of the agent's.
        self.to_untrack: list[str] = []  # To be removed from git, and to stay on disk.
        self.litter: list[str] = []  # What test runs have left, as .gitignore would name it.
        self.frozen: dict[str, str] = {}  # Frozen files that git ignores, as the turn began.

        # What has been said.
        self.declared: list[str] = []  # `Uncommitted` entries that this session wrote.
        self.announced: list[str] = []  # The paths that the user has been told stay uncommitted.
        self.owed: list[str] = []  # Named by the last refusal, and not committed since.
        self.passed_over: dict[str, str] = {}  # The content of paths that the gate lets be.

        # For the next look.
        self.notes_read = 0
        self.edits_read = 0  # Like `notes_read`, but it also moves on while git fails.
        self.background_since = 0.0
        self.unsettled: dict[str, str] = {}  # Claims from before the calls that are under way.
        self.unsettled_at: dict[str, str] = {}  # When each of those paths was seen to have changed.
        self.as_left: dict[str, str] = {}  # A digest of what the agent left, where that is lost.
        self.stash_claims: dict[str, str] = {}
        self.covered_in_stash: list[str] = []
        self.once_ignored: list[str] = []  # A folder ends with a slash.
        self.ignore_rules: dict[str, str] = {}
        self.machine_written: list[str] = []

        # Of the latest look.
        self.found: list[str] = []  # The session's own changes that it came upon.
        self.just_committed: list[str] = []
        self.head_before = ""  # HEAD as it was at the look before.
        self.git_failed = ""  # The reason, if it did. The tree is then as it was last seen.

    @staticmethod
    def load(store: Store, session_id: str) -> Work:
        stored = store.read(sessions.work_file(session_id))
        if stored and "claims" not in stored:
            from memory_harness.state.upgrade import old_work

            stored = old_work.with_claims(store, session_id, stored)
        return Work().restore(stored)

    def save(self, store: Store, session_id: str) -> None:
        store.write(sessions.work_file(session_id), self.stored())

    def outstanding(self, origins: dict[str, str]) -> list[str]:
        """The paths that are not back at their origin."""
        return sorted(
            path for path, origin in origins.items() if not self.tree.is_at_origin(path, origin)
        )

    @property
    def stale(self) -> list[str]:
        return self.outstanding(self.unsealed)

    @property
    def dirty(self) -> list[str]:
        """The uncommitted paths that this session has changed, or may have."""
        changed = self.outstanding(self.uncommitted)
        return [path for path in changed if self.claim(path) not in (CLEAN, OTHERS, *NO_WORK)]

    def claim(self, path: str) -> str:
        return self.claims.get(path, OTHERS) if path in self.tree.dirty else CLEAN

    def claimed(self, *kinds: str) -> list[str]:
        return sorted(path for path in self.claims if self.claim(path) in kinds)

    def was_passed_over(self, path: str) -> bool:
        return self.passed_over.get(path) == self.tree.dirty.get(path, "")

    def commit_before(self, path: str) -> str:
        """The commit that has the path as it was before the session changed it, if one has."""
        origin = self.uncommitted.get(path, "")
        return origin[1:] if origin.startswith("@") else ""

    def turn_work(self, locations: Locations) -> list[str]:
        return locations.work_among(self.turn_paths)

    def running_notes(self) -> list[Note]:
        """A command in the background has not ended with the note that told of it."""
        return [Note(self.background_since, UNENDED, ANYTHING)] if self.background_since else []

    def refused_for(self, dirty: list[str]) -> None:
        self.owed = dirty

    def pass_over(self, paths: list[str]) -> None:
        """The agent has been told of these, so the gate is not to ask while they stay the same."""
        self.passed_over |= {p: self.tree.dirty[p] for p in paths if p in self.tree.dirty}

    def give(self, paths: list[str]) -> None:
        """Outside a session, a person says what is theirs, and a removal that is staged counts."""
        self.claims = dict.fromkeys(paths, AGENT)
        self.to_untrack = sorted(self.tree.kept_on_disk.intersection(paths))

    def keep_back(self) -> None:
        """Under a commit ban, what is the agent's so far is committed only if it is named."""
        self.claims |= dict.fromkeys(self.claimed(AGENT), KEPT_BACK)
        self.unsettled |= {
            path: KEPT_BACK for path, claim in self.unsettled.items() if claim == AGENT
        }

    def turn_began(self, frozen: dict[str, str]) -> None:
        self.frozen = frozen
        if not self.dirty:  # What was left uncommitted has been dealt with.
            self.declared = []
            self.announced = []

    def mark_covered(self, declared: list[str]) -> None:
        self.unsealed = {}
        self.declared = declared

    def user_told_of(self, uncommitted: list[str]) -> None:
        self.announced = uncommitted

    def commands_ended(self) -> None:
        """From here until the next step, whatever changes is someone else's."""
        self.background_since = 0.0
        self.unsettled = {}

    def close_turn(self, *, commits_banned: bool) -> None:
        """Forget what is settled, so that the user's next edit of the same file is not ours."""
        self.uncommitted = {path: self.uncommitted[path] for path in self.dirty}
        self.unsealed = {path: self.unsealed[path] for path in self.stale}
        self.exact = [path for path in self.exact if path in self.uncommitted]
        self.turn_paths = []
        if commits_banned:
            self.keep_back()

    def notes_taken(self, position: int) -> None:
        self.notes_read = position
        self.edits_read = position

    def ignored_seen(self, once_ignored: list[str], rules: dict[str, str]) -> None:
        self.once_ignored = once_ignored
        self.ignore_rules = rules

    def take_edits(self, edits: list[str], code: list[str], position: int, trouble: str) -> None:
        """Without git, each file-tool edit counts as a change and nothing else is seen."""
        self.head_before = self.tree.head
        self.git_failed = trouble
        self.edits_read = position
        self._count_as_found(dict.fromkeys(edits, LASTING), edits, bool(code))
        self.unsealed |= dict.fromkeys(code, LASTING)

    def take(
        self,
        before: Tree,
        now: Tree,
        facts: Facts,
        verdicts: Verdicts,
        notes: list[Note],
    ) -> None:
        """Take on what a look has found."""
        self.head_before = self.tree.head
        self.git_failed = ""
        self.tree = now
        covered = self._take_stashes(facts, verdicts)
        self._take_changes(before, facts, verdicts, covered)
        self._carry_origins(before, facts)

        claims = facts.claims | verdicts.claims
        self.claims = {
            path: claim
            for path, claim in claims.items()
            if path in now.dirty
            and claim not in (CLEAN, OTHERS)
            and not self._is_undone(path, claim)
        }
        self._keep_unsettled(facts, verdicts)
        self._take_details(facts, verdicts, notes)

    def _take_details(self, facts: Facts, verdicts: Verdicts, notes: list[Note]) -> None:
        """Add what the look found beside the claims, and forget it for paths that have none."""
        unchanged = {p: left for p, left in self.as_left.items() if p not in facts.changes}
        as_left = (unchanged | verdicts.as_left).items()
        self.as_left = {p: left for p, left in as_left if p in self.claims and p not in facts.moved}
        by_git = {*self.staged_by_git, *facts.brought, *facts.unstashed}
        self.staged_by_git = sorted(by_git & self.claims.keys())
        self.reformatted = sorted({*self.reformatted, *verdicts.reformatted} & self.claims.keys())
        pairs = (self.renamed | verdicts.renamed).items()
        self.renamed = {new: old for new, old in pairs if self._is_pending_move(new, old)}
        places = [*self.to_untrack, *(place for note in notes for place in note.untracked)]
        self.to_untrack = sorted(
            path
            for path in self.tree.kept_on_disk
            if any(is_within(path, place) for place in places)
        )
        self.litter = sorted({*self.litter, *verdicts.litter})[:_MOST_LITTER]
        self.machine_written = sorted(facts.machine_written)
        self.just_committed = sorted(facts.committed_here)
        self.owed = [p for p in self.owed if p in self.claims and p not in facts.committed_here]
        self.passed_over = {p: c for p, c in self.passed_over.items() if p in self.claims}
        running = (note.start or note.end for note in notes if note.end >= UNENDED)
        self.background_since = min(running, default=0.0)

    def reopened_by(self, notes: list[Note]) -> dict[str, str]:
        """The earlier claims on the paths that were seen to change while one of these calls ran."""
        ended = (note for note in notes if not (note.provisional or note.commit_hooks))
        starts = [note.start for note in ended if note.reach and note.end < UNENDED]
        first = min(starts, default=UNENDED)
        return {
            path: claim
            for path, claim in self.unsettled.items()
            if first <= float(self.unsettled_at.get(path, 0))
        }

    def _keep_unsettled(self, facts: Facts, verdicts: Verdicts) -> None:
        earlier = {p: claim for p, claim in self.unsettled.items() if p not in verdicts.settled}
        still_open = (verdicts.unsettled | earlier) if facts.calls_under_way else {}
        self.unsettled = {p: claim for p, claim in still_open.items() if p in self.tree.dirty}
        now = str(self.tree.time)
        self.unsettled_at = {path: self.unsettled_at.get(path, now) for path in self.unsettled}

    def _is_pending_move(self, new: str, old: str) -> bool:
        if old.startswith(".."):
            return new in self.tree.dirty
        return self.tree.dirty.get(old) == ABSENT

    def _is_undone(self, path: str, claim: str) -> bool:
        """Whether the agent has taken its part back out of someone else's change."""
        return claim == MIXED and self.tree.is_at_origin(path, self.uncommitted.get(path, ""))

    def _take_stashes(self, facts: Facts, verdicts: Verdicts) -> set[str]:
        """What goes into a stash is still whose it was when it comes out, and as well covered.

        Returns the paths that have come out, and that a checkpoint had covered.
        """
        covered = {
            path
            for path in facts.unstashed_whole
            if in_stash(facts.unstashed[path][0], path) in self.covered_in_stash
        }
        for path, claim in verdicts.stashed.items():
            if claim in (CLEAN, OTHERS):
                continue
            key = in_stash(facts.stashed_in[path], path)
            self.stash_claims[key] = claim
            if path not in self.unsealed and facts.before.get(path) == facts.stashed[path]:
                self.covered_in_stash.append(key)
        stashes = tuple(self.tree.stashes)
        self.stash_claims = {k: c for k, c in self.stash_claims.items() if k.startswith(stashes)}
        self.covered_in_stash = [key for key in self.covered_in_stash if key in self.stash_claims]
        return covered

    def _take_changes(
        self, before: Tree, facts: Facts, verdicts: Verdicts, covered: set[str]
    ) -> None:
        contents = facts.now | facts.committed | facts.changes
        own = {path: contents[path] for path in verdicts.found if path in contents}
        code = own.keys() - facts.memory - facts.settings
        for path, content in own.items():
            origin = before.origin(path)
            if self.unsettled.get(path) == CLEAN:  # It was clean until the calls under way began.
                origin = f"@{before.head}"
            self.uncommitted.setdefault(path, origin)
            # A look in mid-step has counted it, and a checkpoint may have covered it since.
            counted = path in self.unsettled and self.touched.get(path) == content
            if path in code and path not in covered and not counted:
                self.unsealed.setdefault(path, LASTING if origin == content else origin)
        self._count_as_found(own, verdicts.edited, bool(code))

    def _count_as_found(self, own: dict[str, str], edits: list[str], is_work: bool) -> None:
        self.found = sorted(own)
        for path in self.found:
            self.touched.pop(path, None)
            self.touched[path] = own[path]
        self.exact = sorted({*self.exact, *(path for path in edits if path in own)})
        self.turn_paths = sorted({*self.turn_paths, *own})
        self.did_work |= is_work

    def _carry_origins(self, before: Tree, facts: Facts) -> None:
        old = f"@{before.head}"
        new = f"@{self.tree.head}"
        moved = facts.moved.keys() | facts.committed_here
        for origins in (self.uncommitted, self.unsealed):
            # A commit of other files leaves this one's origin as good as it was.
            origins |= {path: new for path in origins if origins[path] == old and path not in moved}
        in_submodules = facts.folders.intersection(self.found)
        for path in self.unsealed.keys() & (facts.committed_here | in_submodules):
            self.unsealed[path] = LASTING
