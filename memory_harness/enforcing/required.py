"""Whether the commands that rules require have passed on the code as it is. We never run them."""

import time

from memory_harness.calls import matching, readers, shell, written
from memory_harness.calls.reading import Reading
from memory_harness.enforcing.hit import Hit
from memory_harness.events import Event, Finding
from memory_harness.messages import rule_messages
from memory_harness.project.project import Project
from memory_harness.rules import meeting
from memory_harness.rules.rule import REMIND, Rule
from memory_harness.session.session import Session
from memory_harness.system import files
from memory_harness.verification import evidence
from memory_harness.verification.runs import CheckRun
from memory_harness.work.tracker import Tracker
from memory_harness.work.work import Work

_FINDING = "rule"


def _file_of(required: str) -> str:
    return f"required/{files.digest(required)}.json"


def note_runs(
    project: Project, tracker: Tracker, event: Event, rules: list[Rule], step: list[Reading]
) -> None:
    """Store the tree on which each required command has just passed."""
    wanted = {required for rule in rules for required in rule.requires}
    for at, reading in enumerate(step):
        if not (reading.commands and reading.call.ran):
            continue
        line = matching.Line(reading.commands)
        for required in wanted:
            runs = line.matching(required)
            passed = runs and _has_passed(reading, runs[-1]) and not _edits(project, step[at + 1 :])
            if passed and not event.host.hid_failure(event, reading.call):
                run = CheckRun()
                run.began("", time.time())
                run.seen(0, tracker.look().tree, overtaken=False)
                project.store.write(_file_of(required), run.stored())
            elif runs and reading.call.failed and runs[-1] is reading.commands[-1]:
                project.store.remove(_file_of(required))


def _has_passed(reading: Reading, command: shell.Command) -> bool:

    commands = reading.commands
    place = commands.index(command)
    if written.paths(commands[place + 1 :]) and readers.may_change_code(commands[place + 1 :]):
        return False
    if reading.tests and reading.tests.command is command and reading.tests.outcome != "unclear":
        return reading.tests.outcome == "passed"
    call = reading.call
    if call.failed or call.exit_code:
        return False
    return _decides_for(commands, place, len(commands) - 1)


def _decides_for(commands: list[shell.Command], place: int, last: int) -> bool:
    """Whether the last command is reached, and the line succeeds, only if this one passes."""
    if {"--help", "--version"}.intersection(commands[place].words):
        return False
    earlier = commands[:place]
    if earlier and earlier[-1].then == "||":
        return False
    has_pipefail = any(one.program == "set" and "pipefail" in one.words for one in earlier)
    exits_early = any(
        one.program == "set" and "e" in shell.short_letters(one.words) for one in earlier
    )
    # A substitution's commands are listed before the command that has it, and end with a bracket.
    passing_on = {"&&", ")", ""}
    if has_pipefail:
        passing_on.add("|")
    if exits_early:
        passing_on.update((";", "\n"))
    if commands[last].then == "&":
        return False
    between = commands[place + 1 : last]
    if place < last and commands[place].then not in passing_on:
        return False
    return all(one.then in passing_on or _feeds_a_substitution(one) for one in between)


def _feeds_a_substitution(command: shell.Command) -> bool:
    """As in `git commit -m "$(cat <<EOF`, where a line break ends the `cat`."""
    return command.words == ["cat"] and command.then == "\n"


def _edits(project: Project, later: list[Reading]) -> bool:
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
    """The hits, less those of rules whose requirements have passed or run first in the line."""
    for hit in hits:
        hit.unmet = [one for one in unmet(project, work, hit.rule) if not _runs_first(one, hit)]
    return [hit for hit in hits if hit.unmet or not hit.rule.requires]


def _runs_first(required: str, hit: Hit) -> bool:
    """The required command itself is never turned back for want of a pass."""
    commands = hit.line
    places = [commands.index(command) for command in matching.Line(commands).matching(required)]
    if hit.at is None:
        return bool(places)
    last = commands.index(hit.at)
    return any(place <= last and _decides_for(commands, place, last) for place in places)


def may_be_asked_for(rules: list[Rule], line: str) -> bool:
    """No gate asks for a command that a rule forbids, or leaves to the user."""
    return all(rule.action == REMIND or rule.requires for rule in meeting.by_line(rules, line))


def at_stop(project: Project, session: Session, work: Work, rules: list[Rule]) -> list[Finding]:
    """Each is said once in a turn that has changed code."""
    if not work.turn_work(project.locations):
        return []
    findings = []
    for rule in rules:
        if rule.is_for_the_stop:
            missing = [one for one in unmet(project, work, rule) if may_be_asked_for(rules, one)]
            if missing:
                about = f"{rule.id} in turn {session.turn.number}"
                findings.append(Finding(_FINDING, about, rule_messages.at_stop(rule, missing)))
    return session.guard_notes.unsaid(findings)


def rules_behind(findings: list[Finding]) -> list[str]:
    return [finding.about.split()[0] for finding in findings if finding.guard == _FINDING]
