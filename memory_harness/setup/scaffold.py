"""`init`: set a project up for memory, and overwrite nothing.

It writes the settings, five default rules and what it detects. Every other memory file is created
by the command that first has something to put in it.
"""

from __future__ import annotations

import contextlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomli_w

from memory_harness.errors import Fault
from memory_harness.hosts.installer import Installer
from memory_harness.memory import blanks
from memory_harness.memory.footprint import ATTRIBUTES
from memory_harness.project import config_schema
from memory_harness.project.locations import (
    BOOT,
    CONFIG,
    FOLDER,
    PRIVATE,
    RULES,
    locate,
    own_file,
    private_home_at,
)
from memory_harness.project.project import Project
from memory_harness.rules import bracket
from memory_harness.setup import (
    adopt,
    branch_rule,
    empties,
    importing,
    merge_setup,
    placement,
    protocol,
)
from memory_harness.setup.detect import detect
from memory_harness.system import package, platform

_PROJECT_FILE = f"{BOOT}/10-project.md"


@dataclass
class Report:
    written: list[str] = field(default_factory=list)
    extended: list[str] = field(default_factory=list)  # The written files that existed before.
    mended: list[str] = field(default_factory=list)  # Changed files that a note tells of.
    notes: list[str] = field(default_factory=list)

    def add(self, name: str, *, existed: bool = False) -> None:
        self.written.append(name)
        if existed:
            self.extended.append(name)

    def lines(self) -> list[str]:
        """For `init`: a line for each file."""
        lines = []
        for name in self.written:
            verb = "Appended to" if name in self.extended else "Created"
            lines.append(f"{verb} {name}")
        return lines + self.notes

    def summary(self) -> list[str]:
        """For `install`, which has more to say: a line for each verb, and our folder named once."""
        created = [_folder_or_name(name) for name in self.written if name not in self.extended]
        lines = []
        if created:
            lines.append(f"Created {', '.join(dict.fromkeys(created))}")
        if self.extended:
            lines.append(f"Appended to {', '.join(self.extended)}")
        return lines + self.notes


def _folder_or_name(name: str) -> str:
    """For a file in the memory's folder, that folder. For any other file, its name."""
    return re.sub(rf"({PRIVATE}/|{FOLDER}/).*", r"\1", name)


def config_text(values: dict[str, Any]) -> str:
    """The default file, with each given setting in place of its commented-out default."""
    lines = Path(package.shipped("config/config.toml")).read_text(encoding="utf-8").split("\n")
    for key, value in values.items():
        at = next(number for number, line in enumerate(lines) if line.startswith(f"# {key} = "))
        lines[at] = key + tomli_w.dumps({"key": value}).removeprefix("key").rstrip()
    return "\n".join(lines)


def refuse_unusable(root: Path) -> None:
    """Raise a Fault if the memory cannot be set up here. This writes nothing."""
    if root == Path(platform.home()).resolve():
        raise Fault("This is your home folder. Change to a project, or install with --scope user.")
    file = own_file(str(root), private_home_at(str(root)), CONFIG)
    _, problems = config_schema.parse(file.read(masked=False), file.name)
    if problems:
        raise Fault("\n".join(problems))


def initialise(root: Path, host: Installer, *, committed: bool = True) -> Report:
    """With `committed`, the memory is for the repository, so tracked files may be added to."""
    refuse_unusable(root)
    report = Report()
    private = private_home_at(str(root))
    _create_config(root, private, report)
    project = Project(str(root))
    _create_rules(project, report)
    if facts := detect(root).lines():
        description = "# Project\n\n" + "\n".join(facts) + "\n"
        _create(project, _PROJECT_FILE, blanks.sealed(description), report)
    if committed and not private:
        importing.import_state(project, report.notes)
        announce(project, host, report)
    return report


def _create_config(root: Path, private: str, report: Report) -> None:
    """The file is written even if it sets nothing: it is how a clone gets the memory's folder."""
    file = own_file(str(root), private, CONFIG)
    shared = locate(str(root), CONFIG)
    if os.path.lexists(root / file.name):
        return
    if shared.stamp():  # Private memory starts from the repository's settings.
        file.write(shared.read(masked=False))
    else:
        settings = adopt.in_place(Project(str(root)), report.notes)
        if test := detect(root).test:
            settings["verify.command"] = test
        file.write(config_text(settings))
    report.add(file.name)


def _create_rules(project: Project, report: Report) -> None:
    content = Path(package.shipped("config/RULES.md")).read_text(encoding="utf-8")
    rule = branch_rule.called_for(project)
    if rule:
        content += f"- {bracket.written(rule)}\n"
    _create(project, RULES, content, report)
    if rule:
        was_added = project.locations.own(RULES).name in report.written
        report.notes.append(branch_rule.tell(project, rule, was_added=was_added))


def _create(project: Project, name: str, content: str, report: Report) -> None:
    """Write a memory file, unless the repository or the private memory has it already."""
    root = Path(project.root)
    shared = project.locations.named(name)
    file = project.locations.own(name)
    if not (os.path.lexists(root / shared.name) or os.path.lexists(root / file.name)):
        file.write(content)
        report.add(file.name)


def announce(project: Project, host: Installer, report: Report) -> None:
    """Add this host's protocol block and git's attributes, and bring every block up to date."""
    root = Path(project.root)
    mend(root, report)
    try:
        _add_protocol(root, host, report)
    except Fault as fault:
        report.notes.append(f"The handoff protocol was not added: {fault}")
    report.notes += protocol.refresh(root)
    _add_attributes(project, report)


def mend(root: Path, report: Report) -> None:
    for note, changed in placement.mend(root):
        report.notes.append(note)
        report.mended += changed


def _add_protocol(root: Path, host: Installer, report: Report) -> None:
    place = placement.place_for(root, host)
    if not place.name:
        report.notes.append(
            f"{host.title} gets the protocol from the hooks, or from `memory-harness boot`, and "
            f"not from a file: {place.reason}."
        )
        return
    for file, existed in placement.add(root, place.name):
        report.add(file.in_tree or file.name, existed=existed)


def _add_attributes(project: Project, report: Report) -> None:
    existed = bool(project.locations.named(ATTRIBUTES).stamp())
    with contextlib.suppress(OSError):  # A sandbox may bar the home folder, but not `init`.
        empties.note([Path(project.root, ATTRIBUTES)])
    try:
        if merge_setup.add_attributes(project, committed=True):
            report.add(ATTRIBUTES, existed=existed)
    except Fault as fault:
        report.notes.append(f"Memory written on two branches may conflict: {fault}")
