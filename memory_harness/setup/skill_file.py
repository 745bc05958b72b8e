"""Reading and writing SKILL.md, the format that the hosts share."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from memory_harness.errors import Fault
from memory_harness.hosts.installer import Installer
from memory_harness.memory.writing import one_line
from memory_harness.project.project import Project
from memory_harness.setup import skills
from memory_harness.text import redact

_FRONT_MATTER = re.compile(r"(?ms)\s*---[ \t\r]*\n(.*?)^---")
_ENTRY = re.compile(r"(?m)^(description:(.*)(?:\n[ \t].*)*)")


@dataclass
class Skill:
    name: str
    description: str
    path: str


def listed(root: Path) -> list[Skill]:
    found = skills.in_project(root).items()
    return [Skill(Path(path).parent.name, _description(content), path) for path, content in found]


def _description(content: str) -> str:
    front = _FRONT_MATTER.match(content)
    entry = _ENTRY.search(front[1] if front else content)
    # Hosts accept front matter that is not YAML, so the entry is also tried without the others.
    for match in filter(None, (front, entry)):
        with contextlib.suppress(yaml.YAMLError, ValueError, OverflowError, RecursionError):
            values = yaml.load(match[1], yaml.BaseLoader)  # It reads numbers and dates as text.
            if isinstance(values, dict) and isinstance(values.get("description"), str):
                return str(values["description"]).strip()
    return entry[2].strip() if entry else ""


def create(
    project: Project,
    host: Installer,
    name: str,
    description: str | None,
    steps: Sequence[str],
    template: str,
    accept: Sequence[str],
) -> str:
    """Returns the new file's path in the project."""
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name) or len(name) > 64:
        raise Fault(
            "A skill's name is up to 64 lower-case letters, digits and hyphens: cut-release."
        )
    root = Path(project.root)
    path = str(host.skills(root, "project").relative_to(root) / name / "SKILL.md")
    if (root / path).exists():
        raise Fault(f"{path} exists. Edit it, or choose another name.")
    content = _render(
        name,
        one_line(description or f"Follow the project's {name} procedure.", "--description"),
        [one_line(value, "--step") for value in steps],
        redact.redact(template),
        [one_line(value, "--accept") for value in accept],
    )
    project.locations.named(path).write(content)
    return path


def _render(
    name: str, description: str, steps: list[str], template: str, criteria: list[str]
) -> str:
    numbered = [f"{number}. {step}" for number, step in enumerate(steps, 1)]
    sections = {
        "Steps": numbered or ["<!-- List the steps in order. -->"],
        "Template": [template or "<!-- Show the shape of the result. -->"],
        "Acceptance": [f"- {c}" for c in criteria] or ["<!-- Say how to tell that it is done. -->"],
    }
    quoted = json.dumps(description, ensure_ascii=False)  # JSON strings are valid YAML.
    lines = ["---", f"name: {name}", f"description: {quoted}", "---"]
    for title, body in sections.items():
        lines += ["", f"## {title}", "", *body]
    return "\n".join(lines) + "\n"
