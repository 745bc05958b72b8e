"""`init`: create the memory files that are missing, and overwrite nothing."""

from __future__ import annotations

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
    BRANCH_FILES,
    CONFIG,
    FOLDER,
    PRIVATE,
    RULES,
    locate,
    own_file,
    private_home_at,
)
from memory_harness.project.project import Project
from memory_harness.setup import adopt, merge_setup, protocol
from memory_harness.setup.detect import detect
from memory_harness.system import files, package, platform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.locations import Role


@dataclass
class Report:
    written: list[str] = field(default_factory=list)
    extended: list[str] = field(default_factory=list)  # Those of them that were there before.
    notes: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        done = [f"{'Appended to' if n in self.extended else 'Created'} {n}" for n in self.written]
        return done + self.notes

    def summary(self) -> list[str]:
        """For `install`, which has more to say: a line for each verb, and our folder as one."""
        created = (name for name in self.written if name not in self.extended)
        folded = dict.fromkeys(re.sub(rf"({PRIVATE}/|{FOLDER}/).*", r"\1", n) for n in created)
        done = {"Created": list(folded), "Appended to": self.extended}
        return [f"{verb} {', '.join(names)}" for verb, names in done.items() if names] + self.notes


def shipped_text(name: str) -> str:
    return Path(package.shipped(f"config/{name}")).read_text(encoding="utf-8")


def config_text(values: dict[str, Any]) -> str:
    """The default file, with each given setting in place of its commented-out default."""
    lines = shipped_text("config.toml").split("\n")
    for key, value in values.items():
        at = next(number for number, line in enumerate(lines) if line.startswith(f"# {key} = "))
        lines[at] = key + tomli_w.dumps({"key": value}).removeprefix("key").rstrip()
    return "\n".join(lines)


def refuse_unusable(root: Path) -> None:
    """What keeps the memory from being set up here. This writes nothing."""
    if root == Path(platform.home()).resolve():
        raise Fault("This is your home folder. Change to a project, or install with --scope user.")
    file = own_file(str(root), private_home_at(str(root)), CONFIG)
    if problems := config_schema.parse(file.read(masked=False), file.name)[1]:
        raise Fault("\n".join(problems))


def initialise(root: Path, host: Installer, *, committed: bool = True) -> Report:
    """`committed`: the memory is for the repository, so its tracked files may be added to."""
    refuse_unusable(root)
    report = Report()
    private = private_home_at(str(root))
    _create_config(root, private, report)
    project = Project(str(root))
    locations = project.locations
    # Empty ones too: git calls no driver for a file that one side of a merge lacks.
    roles: tuple[Role, ...] = ("progress", "decisions", "preferences", "lessons", "tasks")
    templates = [
        (BRANCH_FILES[role], locations.shared(role), locations.main(role))
        for role in roles
        if not (role == "decisions" and locations.records_folder)
    ]
    boot = (f"{BOOT}/{name}" for name in files.names(package.shipped("config/templates/boot")))
    templates += [
        (name[len(FOLDER) + 1 :], locations.named(name), locations.own(name))
        for name in (RULES, *boot)
    ]
    for template, shared, file in templates:
        if not any(os.path.lexists(root / there.name) for there in (shared, file)):
            content = shipped_text(f"templates/{template}")
            if template == "boot/10-project.md" and (facts := detect(root).lines()):
                content = blanks.sealed(content + "\n" + "\n".join(facts) + "\n")
            file.write(content)
            report.written.append(file.name)
    if committed and not private:
        adopt.import_state(project, report.notes)
        announce(project, host, report)
    return report


def _create_config(root: Path, private: str, report: Report) -> None:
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
    report.written.append(file.name)


def add_attributes(project: Project, report: Report) -> None:
    existed = bool(project.locations.named(ATTRIBUTES).stamp())
    try:
        if merge_setup.add_attributes(project, committed=True):
            report.written.append(ATTRIBUTES)
            report.extended += [ATTRIBUTES] * existed
    except Fault as fault:
        report.notes.append(f"Memory written on two branches may conflict: {fault}")


def announce(project: Project, host: Installer, report: Report) -> None:
    """Add this host's protocol block and git's attributes, and bring every block up to date."""
    root = Path(project.root)
    file = project.locations.named(host.instructions(root))
    existed = bool(file.stamp())
    try:
        if protocol.add(root, file):
            report.written.append(file.in_tree or file.name)
            report.extended += [report.written[-1]] * existed
    except Fault as fault:
        report.notes.append(f"The handoff protocol was not added: {fault}")
    report.notes += protocol.refresh(root)
    add_attributes(project, report)
