"""Whether the commands that rules require have passed on the code as it is. We never run them."""

import os
import time

from memory_harness.calls import chains, matching, shell, written
from memory_harness.calls.git_words import Git
from memory_harness.calls.reading import Reading
from memory_harness.enforcing import calls
from memory_harness.enforcing.hit import Hit
from memory_harness.events import Event, Finding
from memory_harness.messages import rule_messages
from memory_harness.project.locations import find_root
from memory_harness.project.project import Project
from memory_harness.rules import meeting
from memory_harness.rules.rule import REMIND, Rule
from memory_harness.session.session import Session
from memory_harness.system import files, platform
from memory_harness.verification import evidence
from memory_harness.verification.runs import CheckRun
from memory_harness.work.tracker import Tracker, peek
from memory_harness.work.work import Work


class Line:
    """A call's commands, with the folder that each runs in."""

    def __init__(self, project: Project, commands: list[shell.Command], cwd: str) -> None:
        self._project = project
        self.commands = commands
        self._matcher = matching.Line(commands)
        self._folders = {
            command: os.path.join(cwd, platform.expand(folder))
            for command, folder in written.in_folders(commands)
        }

    def places_of(self, required: str) -> list[int]:
        return [self.commands.index(command) for command in self._matcher.matching(required)]

    def project_at(self, place: int) -> Project:
        """The other worktree that the command runs in, or else the session's own."""
        root = find_root(self._folders.get(self.commands[place], self._project.root))
        if root and root in self._project.other_worktrees():
            return Project(root)
        return self._project

    def writes_code(self, start: int, end: int) -> bool:
        paths: list[str] = []
        for command in self.commands[start:end]:
            if Git(matching.innermost(command)).replaces_files:
                return True
            if command in self._folders:
                made, removed = written.by(command, self._folders[command])
                paths += map(platform.expand, made + removed)
        work = self._project.locations.work_among(calls.in_any_worktree(self._project, paths))
        return not all(map(self._project.is_ignored, work))


def _file_of(required: str) -> str:
    return f"required/{files.digest(required)}.json"


def note_runs(
    project: Project, tracker: Tracker, event: Event, rules: list[Rule], step: list[Reading]
) -> None:
    """Store the tree on which each required command has just passed."""
    wanted = {required for rule in rules for required in rule.requires}
    if project.repository is None and _edits_code(project, step):
        for required in wanted:  # Without git, a later session could not tell that they are old.
            project.store.remove(_file_of(required))
    for at, reading in enumerate(step):
        if not (reading.commands and reading.call.ran):
            continue
        line = Line(project, reading.commands, calls.folder_of(event, reading.call))
        for required in wanted:
            for place in line.places_of(required)[-1:]:
                tracker.end_batch()
                where = line.project_at(place)
                passed = _has_passed(event, reading, line, place)
                if passed and not _edits_code(project, step[at + 1 :]):
                    work = tracker.look() if where is project else peek(where, None)
                    run = CheckRun()
                    run.began("", time.time())
                    run.seen(0, work.tree, overtaken=False)
                    where.store.write(_file_of(required), run.stored())
                elif reading.call.failed and place == len(line.commands) - 1:
                    where.store.remove(_file_of(required))


def _has_passed(event: Event, reading: Reading, line: Line, place: int) -> bool:
    commands = line.commands
    call = reading.call
    tests = reading.tests
    if line.writes_code(place + 1, len(commands)):
        return False
    if tests and tests.command is commands[place] and tests.outcome != "unclear":
        shows_a_pass = tests.outcome == "passed"
    else:
        has_failed = call.failed or call.exit_code
        shows_a_pass = not has_failed and chains.depends_on(commands, len(commands) - 1, place)
    return shows_a_pass and not event.host.hid_failure(event, call)


def _edits_code(project: Project, later: list[Reading]) -> bool:
    paths = [path for one in later if one.call.kind == "edit" for path in one.call.paths]
    return bool(project.locations.work_among(project.locations.inside(paths)))


def unmet(project: Project, work: Work, rule: Rule) -> list[str]:
    return [required for required in rule.requires if not _still_holds(project, work, required)]


def _still_holds(project: Project, work: Work, required: str) -> bool:
    stored = project.store.read(_file_of(required))
    if not stored:
        return False
    run = CheckRun().restore(stored)
    changed = run.code_changed(project, work.tree)
    if changed is None:
        touched = project.locations.work_among(work.touched)
        changed = evidence.changed_after(project, touched, run.epoch)
    return not changed


def still_standing(project: Project, work: Work, hits: list[Hit]) -> list[Hit]:
    """The hits, less those of rules whose requirements have passed."""
    for hit in hits:
        hit.unmet = unmet(project, work, hit.rule)
    return [hit for hit in hits if hit.unmet or not hit.rule.requires]


def unmet_in_line(project: Project, session: Session, line: Line, hit: Hit) -> list[str]:
    """A requirement may also run earlier in the line, and the line may change the code first."""
    if hit.at is None:  # The rule covers the whole call, which may be the required command.
        missing = unmet(project, peek(project, session), hit.rule)
        return [required for required in missing if not line.places_of(required)]
    last = line.commands.index(hit.at)
    missing = hit.rule.requires
    if not line.writes_code(0, last):
        where = line.project_at(last)
        missing = unmet(where, peek(where, session if where is project else None), hit.rule)

    def runs_first(place: int) -> bool:
        is_needed = place <= last and chains.depends_on(line.commands, last, place)
        return is_needed and not line.writes_code(place + 1, last)

    return [one for one in missing if not any(map(runs_first, line.places_of(one)))]


def may_be_asked_for(rules: list[Rule], line: str) -> bool:
    """No gate asks for a command that a rule forbids, or leaves to the user."""
    met = meeting.by_line(rules, line)
    if not line.startswith("memory-harness"):
        met += meeting.by_tool(rules, [meeting.SHELL])
    return all(rule.action == REMIND or line in rule.requires for rule in met)


def at_stop(
    project: Project, session: Session, work: Work, rules: list[Rule]
) -> dict[str, Finding]:
    """By the rule's id. Each is said once in a turn that has changed code."""
    findings = {}
    for rule in rules if work.turn_work(project.locations) else ():
        about = f"{rule.id} in turn {session.turn.number}"
        if rule.is_for_the_stop and not session.guard_notes.has_said("rule", about):
            missing = [one for one in unmet(project, work, rule) if may_be_asked_for(rules, one)]
            if missing:
                findings[rule.id] = Finding("rule", about, rule_messages.at_stop(rule, missing))
    return findings
