"""Everything that one hook run has to go on, and the verdict that it builds."""

from __future__ import annotations

from memory_harness import files
from memory_harness.errors import Fault
from memory_harness.events import Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event, Host
    from memory_harness.project import Project
    from memory_harness.state.session import Session
    from memory_harness.state.work import Work

_REMEMBERED = 300


class Scene:
    def __init__(self, project: Project, host: Host, event: Event, session: Session) -> None:
        self.project = project
        self.config = project.config
        self.host = host
        self.event = event
        self.session = session
        self.verdict = Verdict()
        self.faults: list[str] = []
        self.found: list[str] = []  # The session's own changes that this run came upon.
        self.head_before = ""  # HEAD as it was at the look before this one.
        self.blind = False  # git failed, so the tree is as it was last seen.
        self._work: Work | None = None

    @property
    def work(self) -> Work:
        """The session's work, brought up to date. The first use in a run costs a `git status`."""
        if self._work is None:
            from memory_harness.state.work import Work

            session = self.session
            self._work = Work.load(self.project.store, session.id)
            self.head_before = self._work.tree.head
            try:
                self.found = self._work.examine(self.project, session)
            except Fault as fault:
                self.faults.append(f"{fault} Until then only file-tool edits count as work.")
                self.found = self._work.take_on_trust(self.project, session)
                self.blind = True
            session.edits, session.revisions, session.unexamined = [], [], False
        return self._work

    def look(self) -> None:
        """Take a baseline, or account for the steps since the last one."""
        _ = self.work

    @property
    def turn_work(self) -> list[str]:
        return self.project.work_among(self.work.turn_paths)

    def inside(self, paths: list[str]) -> list[str]:
        """Those of a call's paths that are in the project, relative to it."""
        return [inside for path in paths if (inside := self.project.relative(path))]

    def log(self, verdict: str, reason: str = "") -> None:
        from memory_harness.state import log

        session, kind = self.session, self.event.kind
        try:
            log.append(self.project.store, session.id, kind, session.cycle.tokens, verdict, reason)
        except (OSError, Fault) as error:
            self.faults.append(state_fault(error))

    def first_time(self, topic: str) -> bool:
        key = files.digest(topic)
        if key in self.session.said:
            return False
        self.session.said = [*self.session.said[-_REMEMBERED:], key]
        return True

    def speaks_first(self, guard: str, about: str) -> bool:
        """Whether the guard has yet to speak of this. If so, it is logged as having spoken."""
        if first := self.first_time(f"{guard} {about}"):
            self.log(f"guard:{guard}", about)
        return first

    def snapshot(self, reason: str) -> None:
        from memory_harness.state import checkpoints

        try:
            checkpoints.snapshot(self.project, self.session, self.work, reason)
        except (OSError, Fault) as error:
            self.faults.append(state_fault(error))

    def save(self) -> None:
        store = self.project.store
        if self._work is not None:
            self.session.stale = bool(self._work.stale)
            self._work.save(store, self.session.id)
        self.session.save(store)


def state_fault(error: OSError | Fault) -> str:
    """One wording for one cause, whichever file met it, so that it is told once."""
    if isinstance(error, Fault):
        return f"{error} The gates are open until then."
    return (
        f".agent-memory/state cannot be written ({error.strerror or error}), so the gates are "
        "open. Free some space or correct its permissions; it is safe to delete."
    )
