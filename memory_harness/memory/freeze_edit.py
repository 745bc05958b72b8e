"""Adding an enforced item to the freeze list."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.memory import amendments, entries, freeze
from memory_harness.project.project import Project
from memory_harness.text import redact


def _is_glob(pattern: str) -> bool:
    return bool(set(pattern) & set("*?["))


def _pattern(project: Project, folder: str, given: str) -> str:
    """From the project's root, as the list has it."""
    if not given.strip():
        raise Fault("The path is empty. Name a file, a folder or a glob.")
    full = os.path.normpath(os.path.join(folder, given))
    if os.path.realpath(full) == project.root:
        raise Fault(f"{given} is the whole project. Name a file, a folder or a glob in it.")
    inside = full.startswith(f"{project.root}/")
    path = full[len(project.root) + 1 :] if inside else project.locations.relative(full)
    if not path:
        raise Fault(f"{given} is outside the project. Name a path under {project.root}.")
    if not path.isprintable() or set(path) & set("`\\") or path != path.strip():
        raise Fault(
            f"The list cannot hold {path!r}: it has a backtick, a backslash, a control character "
            "or a space at one end. Put ? in that character's place, and / between folders."
        )
    if os.path.lexists(full):
        path = path.replace("[", "?").replace("]", "?")  # As in app/[slug].tsx, they are no set.
    if os.path.isdir(full):
        return f"{path}/"
    # Without a slash, a glob would match at any depth.
    return f"/{path}" if _is_glob(path) and "/" in given.rstrip("/") and "/" not in path else path


def _existing(project: Project, pattern: str) -> str:
    frozen = freeze.FreezeList(project)
    if not _is_glob(pattern):
        return frozen.item_for(pattern)
    return next((item for known, item in frozen.items if known == pattern), "")


def add(project: Project, folder: str, given: str, why: str) -> list[str]:
    """`given` is a path or a glob from `folder`. Returns what to tell the user."""
    pattern = _pattern(project, folder, given)
    reason = entries.one_line(why, "--why")
    file = project.locations.of("freeze")
    with project.store.lock("memory", entries.WAIT_SECONDS):
        if item := _existing(project, pattern):
            return [f"Not added: {pattern} is already frozen by {item}"]
        content = file.read(masked=False)
        before = content.rstrip("\n")
        line = f"- `{pattern}`: {reason}"
        in_list = before.rpartition("\n")[2].startswith("- ")
        after = f"{before}\n{line}\n" if in_list else entries.appended(before, line, "Freeze list")
        # This runs without a prompt, so it must be certain to lift nothing.
        old, new = (freeze.items_in(redact.redact(text), project.root) for text in (content, after))
        if [known for known, _ in new] != [*(known for known, _ in old), pattern]:
            raise Fault(
                f"{pattern} would not be enforced as written. Close any open comment in "
                f"{file.name}, or use a glob if the name looks like a secret."
            )
        amendments.make(project, file, after)
    said = [f"Froze {pattern} in {file.name}"]
    if not (_is_glob(pattern) or os.path.lexists(f"{project.root}/{pattern}")):
        said.append("It does not exist, so the agent may not create it.")
    if freeze.FreezeList(project).item_for(progress := project.locations.progress().name):
        said.append(f"The list covers {progress}, which the agent has to update. Narrow it.")
    if not project.config.guards.frozen:
        said.append("It is not enforced until `memory-harness config set guards.frozen true`.")
    return said
