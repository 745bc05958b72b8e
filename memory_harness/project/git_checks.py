"""What git has to say before a project's files may be read or written."""

import os

from memory_harness.errors import Fault
from memory_harness.project.locations import STATE
from memory_harness.state.store import Store
from memory_harness.system import files, git, git_files, platform


def refuse_committed_state(repository: git.Repository, store: Store) -> None:
    """Writing to a state/ that git tracks would change what git sees."""
    try:
        tracked = repository.tracked(STATE)
    except Fault:
        return  # The first use of git that matters reports it.
    if any(os.path.lexists(f"{repository.root}/{name}") for name in tracked):
        store.refuse_all(f"{STATE} is committed. Run `git rm -r {STATE}` and commit that.")


def is_ignored(repository: git.Repository, store: Store, path: str) -> bool:
    """If git cannot say, its last answer stands. If it never gave one, the file is ignored."""
    full_path = f"{repository.root}/{path}"
    folder = os.path.dirname(full_path)
    top = git_files.checkout_top(folder)
    if not top:
        return False
    in_submodule = top != repository.top
    owner = git.Repository(top, top) if in_submodule else repository
    sources = [owner.index, f"{owner.common_folder()}/info/exclude"]
    sources += [f"{place}/.gitignore" for place in platform.upwards(folder)]
    # git may have rules in yet other places, so it is asked again whenever the file changes.
    sources.append(full_path)
    inner_path = os.path.relpath(full_path, owner.root)
    name = f"ignored-{files.digest(path)}"
    try:
        ignored = store.cached(name, sources, lambda: owner.ignores(inner_path))
    except Fault:
        ignored = store.read(f"cache/{name}.json").get("value") is not False
    if ignored or not in_submodule:
        return ignored
    return is_ignored(repository, store, os.path.relpath(top, repository.root))
