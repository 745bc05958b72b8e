"""`doctor`'s checks of the memory itself."""

from __future__ import annotations

from collections.abc import Iterator

from memory_harness.checkpoints import formats, versions
from memory_harness.doctor import rules_checkup
from memory_harness.doctor.diagnosis import Diagnosis, fault, ok, warning
from memory_harness.errors import Fault
from memory_harness.memory import lessons, markdown, mentions
from memory_harness.memory.decisions import lookup, statuses
from memory_harness.memory.decisions import read as decisions
from memory_harness.memory.decisions import view as decision_view
from memory_harness.memory.progress.outline import Outline
from memory_harness.memory.tasks import read as tasks
from memory_harness.project import inventory
from memory_harness.project.file import File
from memory_harness.project.inventory import is_boot_name
from memory_harness.project.locations import BOOT, CONFIG, NOTES, RULES
from memory_harness.project.project import Project
from memory_harness.rules import places, reading
from memory_harness.text import decoding, display, redact, words

MOST_BOOT_FILES = 7
LARGEST_BOOT_FILE = 3_000
_DIARY_ENTRIES = 6
_LONGEST_PROGRESS = 8_000


def examine(project: Project) -> list[Diagnosis]:
    diagnoses: list[Diagnosis] = []
    of_files = (_files, _progress, _boot, _decisions, _not_understood, _duplicates, _tasks)
    for check in (*of_files, rules_checkup.examine):
        try:
            diagnoses += check(project)
        except Fault as error:
            diagnoses.append(_unreadable(error))
    # Several checks may fail on one unreadable file.
    distinct: dict[str, Diagnosis] = {}
    for diagnosis in diagnoses:
        distinct.setdefault(diagnosis.detail, diagnosis)
    return list(distinct.values()) or [ok("memory", "in order")]


def _unreadable(error: Fault) -> Diagnosis:
    return fault("memory", str(error), "Correct it, or run `memory-harness restore FILE`.")


def _files(project: Project) -> Iterator[Diagnosis]:
    locations = project.locations
    # These may rightly name paths that have gone, or that are yet to be made.
    about_other_times = [
        f.name for f in (*locations.layers("decisions"), *locations.layers("tasks"))
    ]
    about_other_times.append(locations.own(CONFIG).name)
    personal = [places.local(project), places.of_user()]
    about_other_times += [file.name for file in personal]
    of_rules = [file.name for file in inventory.rules(locations)]
    notes = inventory.texts_under(locations, NOTES)
    for file in (*inventory.memory_files(locations), *notes, *personal):
        name = file.name
        try:
            content = file.read(masked=False)
        except Fault as error:
            yield _unreadable(error)
            continue
        if lines := redact.secret_lines(content):
            where = ", ".join(map(str, lines[:10]))
            detail = f"{name} has a secret on line {where}"
            yield fault("secrets", detail, "Remove it and rotate it.")
        if conflict := decoding.conflict(content, name):
            yield fault("memory", conflict, "Keep what is true of both sides.")
        if name not in about_other_times:
            masked = redact.redact(content)
            prose = "\n".join(unit.text for unit in markdown.parse(masked))
            if name in of_rules:  # A trigger may well name a path that must never exist.
                prose = _words_of_rules(masked)
            if gone := mentions.missing(project, prose):
                detail = f"{name} names paths that do not exist: {display.path_list(gone, 6)}"
                yield warning("paths", detail, "Correct or remove them.")


def _words_of_rules(content: str) -> str:
    return "\n".join(rule.text for rule in reading.in_text(content, "").rules)


def _progress(project: Project) -> Iterator[Diagnosis]:
    file = project.locations.progress()
    name = file.name
    if not file.stamp() and _has_existed_here(project, file):
        fix = "Run `memory-harness restore`, or start it again with `memory-harness checkpoint`."
        yield warning("progress", f"{name} is missing", fix)
    content = file.read()
    starts = (unit.title or unit.lines[0][:24] for unit in markdown.parse(content))
    dated = len([start for start in starts if markdown.date_in(start)])
    adopted = project.locations.adopted_progress
    if not adopted and (dated >= _DIARY_ENTRIES or len(content) > _LONGEST_PROGRESS):
        detail = f"{name} has become a diary: {dated} dated entries, {len(content):,} characters"
        fix = f"Rewrite it to the present; move the history to {NOTES}/."
        yield warning("progress", detail, fix)


def _has_existed_here(project: Project, file: File) -> bool:
    """A new project has no progress file until its first checkpoint, and that is no loss.

    If that checkpoint was on another branch, this branch gets the file by a merge.
    """
    try:
        known = versions.earlier(project, file)
        was_committed = any(version.exact for version in known)
        if was_committed or project.repository is None:
            return bool(known)
        branches = {sealed.branch for sealed in formats.read_checkpoints(project.store)}
        only_elsewhere = bool(branches) and project.repository.branch() not in branches
    except Fault:
        return False  # Another check reports a git that fails.
    return bool(known) and not only_elsewhere


def _boot(project: Project) -> Iterator[Diagnosis]:
    loaded = [
        file.name
        for file in inventory.markdown_in(project.locations, BOOT)
        if is_boot_name(file.name)
    ]
    for name in project.locations.names_in(project.locations.own(BOOT).name):
        if name not in loaded:
            yield warning("boot", f"{name} is not loaded", "Name it NN-name.md, like 50-api.md.")
    if len(loaded) > MOST_BOOT_FILES:
        fix = f"Merge them to {MOST_BOOT_FILES} or fewer."
        yield warning("boot", f"{len(loaded)} boot files", fix)
    sizes = {name: len(project.locations.named(name).read()) for name in loaded}
    rules = project.locations.own(RULES)
    sizes[rules.name] = len(_words_of_rules(rules.read()))
    for name, size in sizes.items():
        if size > LARGEST_BOOT_FILE:
            detail = f"{name} is oversized, at {size:,} characters"
            fix = f"Keep it under {LARGEST_BOOT_FILE:,}; move detail to {NOTES}/."
            yield warning("boot", detail, fix)


def _decisions(project: Project) -> Iterator[Diagnosis]:
    file = project.locations.decisions()
    active = [d for d in decisions.parse(file.read(), "") if not d.status]
    if bare := [d.id for d in active if d.field("why") and not d.field("rejected")]:
        detail = f"decisions with nothing rejected: {display.path_list(bare, 5)}"
        yield warning("decisions", detail, "Add a `Rejected: OPTION: why not` line to each.")
    archived: set[object] = set()
    for archive in inventory.archived_decisions(project.locations):
        archived.update(d.identity for d in decisions.parse(archive.read(), archive.name))
    if back := [d.id for d in active if d.identity in archived]:
        detail = f"a merge brought back archived decisions: {display.path_list(back, 5)}"
        yield warning("duplicates", detail, "Run `memory-harness gc`.")
    first_lines: dict[str, int] = {}
    for decision in active:
        line = decision.start + 1
        title = " ".join(words.gist(decision.title))
        for key in (decision.id, title or decision.id):
            first = first_lines.setdefault(key, line)
            if first != line:
                fix = "Supersede one, or give it its own id and title."
                yield warning("duplicates", f"{file.name}:{line} duplicates line {first}", fix)


def _not_understood(project: Project) -> Iterator[Diagnosis]:
    if names := decision_view.unread_records(project):
        detail = f"not read as decision records: {display.path_list(names, 5)}"
        yield warning("decisions", detail, decision_view.NAME_RECORDS)
    if unclear := [d.id for d in lookup.all_decisions(project) if d.status == statuses.UNCLEAR]:
        detail = f"not guarded, as their status is not understood: {display.path_list(unclear, 5)}"
        yield warning("decisions", detail, "If one is in force, begin its status with Accepted.")


def _duplicates(project: Project) -> Iterator[Diagnosis]:
    for file in (project.locations.file_for("lessons"), project.locations.file_for("preferences")):
        # A near-duplicate adds few words, so it shares one of the other's first three.
        earlier: dict[str, list[tuple[int, list[str]]]] = {}
        for line, body in lessons.bodies(file.read()):
            gist = words.gist(body)
            candidates = (entry for word in gist[:3] for entry in earlier.get(word, [])[-200:])
            twins = (at for at, other in candidates if lessons.is_near_duplicate(gist, other))
            if twin := next(twins, 0):
                detail = f"{file.name}:{line} nearly duplicates line {twin}"
                yield warning("duplicates", detail, "If they say the same, remove one.")
            for word in gist[:3]:
                earlier.setdefault(word, []).append((line, gist))


def _tasks(project: Project) -> Iterator[Diagnosis]:
    file = project.locations.progress()
    outline = Outline(file.read())
    name = file.name
    ticked = [u.body for u in outline.units if u.lines[0].lstrip("-* ").lower().startswith("[x]")]
    finished = [g for g in outline.live("done") if "state" not in g.head.text.lower()]
    done = ticked + [line for group in finished for line in group.text.split("\n")]
    for task in tasks.everything(project):
        if task.status == "done" and _names_task(task, outline.next_step()[0]):
            detail = f"task {task.id} is closed, but {name} has it as the next step"
            yield warning("tasks", detail, "Update the next step, or reopen the task.")
        elif task.status != "done" and any(_names_task(task, line) for line in done):
            detail = f"task {task.id} is {task.status}, but {name} has it as done"
            fix = f"Run `memory-harness task done {task.id}`, or correct it."
            yield warning("tasks", detail, fix)


def _names_task(task: tasks.Task, content: str) -> bool:
    """It takes the id or the whole title: "Add login rate limiting" is not the task "Add login"."""
    by_id = not task.id.isdecimal() and task.id in content.replace(":", " ").split()
    lines = (words.gist(line.lstrip("-*[]x ")) for line in content.split("\n"))
    return by_id or words.gist(task.title) in lines
