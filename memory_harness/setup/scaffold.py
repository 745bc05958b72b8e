"""`init`: create the memory files that are missing, and overwrite nothing."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomli_w

from memory_harness.errors import Fault
from memory_harness.hosts.installer import Installer
from memory_harness.memory import blanks
from memory_harness.memory.footprint import ATTRIBUTES
from memory_harness.project.locations import ARCHIVE, BOOT, CONFIG, FOLDER, RULES
from memory_harness.project.project import Project
from memory_harness.setup import adopt, protocol
from memory_harness.setup.detect import detect
from memory_harness.system import files, package, platform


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
        folded = dict.fromkeys(f"{FOLDER}/" if n.startswith(f"{FOLDER}/") else n for n in created)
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


def initialise(root: Path, host: Installer) -> Report:
    if root == Path(platform.home()).resolve():
        raise Fault("This is your home folder. Change to a project, or install with --scope user.")
    report = Report()
    if not (root / CONFIG).resolve().is_relative_to(root):
        raise Fault(f"{CONFIG} links to a place outside the project. Make it a real file.")
    if not os.path.lexists(root / CONFIG):
        settings = adopt.in_place(root, report.notes)
        if test := detect(root).test:
            settings["verify.command"] = test
        files.rewrite(str(root / CONFIG), config_text(settings).encode())
        report.written.append(CONFIG)
    project = Project(str(root))
    if project.config_problems:
        raise Fault("\n".join(project.config_problems))

    of = project.locations.of
    templates = {
        of("progress").name: "PROGRESS.md",
        of("decisions").name: "DECISIONS.md",
        RULES: "RULES.md",
        **{
            f"{BOOT}/{n}": f"boot/{n}"
            for n in files.names(package.shipped("config/templates/boot"))
        },
        of("preferences").name: "preferences.md",
        of("lessons").name: "lessons.md",
    }
    for name, template in templates.items():
        if not os.path.lexists(root / (file := project.locations.named(name)).name):
            content = shipped_text(f"templates/{template}")
            if template == "boot/10-project.md" and (facts := detect(root).lines()):
                content = blanks.sealed(content + "\n" + "\n".join(facts) + "\n")
            file.write(content)
            report.written.append(name)
    adopt.import_state(project, report.notes)
    add_protocol(project, host, report)
    _merge_by_union(project, report)
    return report


def _merge_by_union(project: Project, report: Report) -> None:
    """Two branches that each append an entry then merge without a conflict."""
    of = project.locations.of
    names = [of("decisions").name, of("lessons").name, of("preferences").name]
    names.append(f"{ARCHIVE}/decisions-*.md")
    patterns = [f'"/{name}"' if " " in name else f"/{name}" for name in names]
    try:
        content = project.locations.named(ATTRIBUTES).read(masked=False)
    except Fault as fault:
        report.notes.append(f"Decisions made on two branches may conflict: {fault}")
        return
    lines = [f"{pattern} merge=union\n" for pattern in patterns if f"{pattern} " not in content]
    if lines:
        gap = "\n" * bool(content and not content.endswith("\n"))
        project.locations.named(ATTRIBUTES).write(content + gap + "".join(lines))
        report.written.append(ATTRIBUTES)
        report.extended += [ATTRIBUTES] * bool(content)


def add_protocol(project: Project, host: Installer, report: Report) -> None:
    """Add the block for this host, and bring every host's up to date."""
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
