"""Adding an enforced item to the freeze list."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.memory import amendments, freeze, freeze_items, writing
from memory_harness.project.project import Project
from memory_harness.text import redact


def _is_glob(pattern: str) -> bool:
    return bool(set(pattern) & set("*?["))


def _pattern(project: Project, folder: str, given: str) -> str:
    """What was given, as the list spells it: from the project's root."""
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
        # The brackets in a real name, such as app/[slug].tsx, must not be read as a set.
        path = path.replace("[", "?").replace("]", "?")
    if os.path.isdir(full):
        return f"{path}/"
    lost_its_slash = "/" in given.rstrip("/") and "/" not in path
    if _is_glob(path) and lost_its_slash:
        return f"/{path}"  # Without a slash, a glob would match at any depth.
    return path


def _patterns_in(content: str, root: str) -> list[str]:
    """As a hook will read them, which is with secrets masked."""
    return [pattern for pattern, _ in freeze_items.in_text(redact.redact(content), root)]


def _existing(project: Project, pattern: str) -> str:
    frozen = freeze.FreezeList(project)
    if not _is_glob(pattern):
        return frozen.item_for(pattern)
    return next((item for known, item in frozen.items if known == pattern), "")


def add(project: Project, folder: str, given: str, why: str) -> list[str]:
    """`given` is a path or a glob from `folder`. Returns what to tell the user."""
    pattern = _pattern(project, folder, given)
    reason = writing.one_line(why, "--why")
    file = project.locations.file_for("freeze")
    with project.store.lock("memory", writing.WAIT_SECONDS):
        if item := _existing(project, pattern):
            return [f"Not added: {pattern} is already frozen by {item}"]
        content = file.read(masked=False)
        after = writing.with_item(content, f"- `{pattern}`: {reason}", "Freeze list")
        # The command needs no approval from the user, so it must be certain to lift nothing.
        if _patterns_in(after, project.root) != [*_patterns_in(content, project.root), pattern]:
            raise Fault(
                f"{pattern} would not be enforced as written. Close any open comment in "
                f"{file.name}, or use a glob if the name looks like a secret."
            )
        amendments.make(project, file, after)
    notices = [f"Froze {pattern} in {file.name}"]
    if not (_is_glob(pattern) or os.path.lexists(f"{project.root}/{pattern}")):
        notices.append("It does not exist, so the agent may not create it.")
    progress = project.locations.progress().name
    if freeze.FreezeList(project).item_for(progress):
        notices.append(f"The list covers {progress}, which the agent has to update. Narrow it.")
    if not project.config.guards.frozen:
        notices.append("It is not enforced until `memory-harness config set guards.frozen true`.")
    return notices
