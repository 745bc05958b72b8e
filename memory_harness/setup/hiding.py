"""Keeping paths out of git's sight, and asking git whether that works."""

from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from memory_harness.errors import Fault
from memory_harness.setup.merge_setup import in_gits_folder
from memory_harness.system import git

_MARK = "# Memory Harness"


def _rule_for(repository: git.Repository, name: str) -> str:
    return "/" + re.sub(r"([][*?\\])", r"\\\1", repository.prefix + name)


def _with_rules(repository: git.Repository, names: Iterable[str]) -> str:
    """The text of info/exclude, with a rule for each of the names."""
    content = in_gits_folder(repository, "exclude").read(masked=False)
    for name in names:
        line = _rule_for(repository, name)
        if f"\n{line}\n" not in f"\n{content}\n":
            if content and not content.endswith("\n"):
                content += "\n"
            content += f"{_MARK}\n{line}\n"
    return content


def hide(repository: git.Repository, names: Iterable[str]) -> None:
    """Hide the names from git, in every worktree. A folder's name ends with a slash."""
    in_gits_folder(repository, "exclude").amend(_with_rules(repository, names))


def unhide(repository: git.Repository) -> None:
    file = in_gits_folder(repository, "exclude")
    prefix = re.escape(repository.prefix)
    # The rule for a host's local settings stays, as those are never shared.
    ours = rf"(?m)^{_MARK}\n/{prefix}\..*(?<!\.local\.json)\n"
    file.amend(re.sub(ours, "", file.read(masked=False)))


def show(repository: git.Repository, name: str) -> None:
    """Take back our rule for one file."""
    file = in_gits_folder(repository, "exclude")
    content = file.read(masked=False)
    rule = f"{_MARK}\n{_rule_for(repository, name)}\n"
    if rule in content:
        file.amend(content.replace(rule, ""))


def shield(repository: git.Repository, folder: Path) -> None:
    """Make the folder a repository, which `git clean` leaves alone unless given -f twice."""
    repository.run("init", "--quiet", "--template=", str(folder), required=True)


def rehearse(repository: git.Repository, names: list[str]) -> None:
    """Refuse if git would show any of the names though they were hidden.

    A .gitignore outranks info/exclude. So `git status` is asked, in a scratch repository with
    the same rules, before anything is written to this one.
    """
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch).resolve()
        shield(repository, top)
        trial = git.Repository(str(top), str(top / repository.prefix))
        in_gits_folder(trial, "exclude").write(_with_rules(repository, names))
        for name in names:
            path = Path(repository.prefix + name)
            (top / path).parent.mkdir(parents=True, exist_ok=True)
            for folder in path.parents:
                rules = Path(repository.top, folder, ".gitignore")
                if rules.is_file() and not rules.is_symlink():
                    shutil.copyfile(rules, top / folder / ".gitignore")
            if name.endswith("/"):
                shield(repository, top / path)
            else:
                (top / path).touch()
        if cause := why_shown(trial, names):
            raise Fault(f"Nothing was changed, as git would show {cause}")


def why_shown(repository: git.Repository, names: list[str]) -> str:
    """The first of the names that `git status` shows, with the cause and the fix, if any."""
    status = repository.status([name.rstrip("/") for name in names])
    if not status.dirty:
        return ""
    path = status.dirty[0]
    if path not in status.untracked:
        return f"{path}, which it tracks. Take it out of git with `git rm --cached`."
    name = next(name for name in names if f"{path}/".startswith(name))
    asking = ("--no-literal-pathspecs", "check-ignore", "--no-index", "--verbose", "--")
    answer = "".join(repository.lines(*asking, f"./{repository.prefix}{name.rstrip('/')}"))
    if rule := answer.partition("\t")[0]:
        return (
            f"{name}: the rule {rule} lets it in, and outranks ours in .git/info/exclude. "
            "Ignore it on a later line of that file, or do without --private."
        )
    return f"{name}: no rule hides it. Run `memory-harness install --private`."
