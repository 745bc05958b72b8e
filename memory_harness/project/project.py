"""Opening a project: its settings, its repository and its state."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.project.locations import (
    BRANCHES,
    CONFIG,
    FOLDER,
    Branch,
    Locations,
    journals_folder,
    own_file,
    private_home,
    vault,
)
from memory_harness.state.store import Store
from memory_harness.system import git_files, package

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.project.config_schema import Config
    from memory_harness.project.file import File
    from memory_harness.system.git import Repository


class _Table:
    """The cached settings as attributes, which is how the model in `config_schema` has them."""

    def __init__(self, values: dict[str, Any]) -> None:
        for name, value in values.items():
            setattr(self, name, _Table(value) if isinstance(value, dict) else value)


class Project:
    def __init__(self, root: str, *, as_shared: bool = False) -> None:
        """`as_shared`: as it would be without its private memory."""
        self.root = root
        self.store = Store(root)
        top = git_files.checkout_top(root)
        self.checkout = git_files.Checkout(top, root) if top else None
        self._repository: Repository | None = None
        self._branch: Branch | None = None
        self._journals: Store | None = None

        private = ""
        if self.checkout:
            # A cache that came with a clone never matches, so git is asked in that case too.
            self.store.cached("untracked", [self.checkout.index], self._refuse_committed_state)
            if not as_shared:
                private = _existing_private_home(self.checkout)

        file = own_file(root, private, CONFIG)
        sources = [file.path, f"{package.FOLDER}/project/config_schema.py"]
        checked = self.store.cached("config", sources, lambda: _check_config(file))
        self.config_problems: list[str] = checked["problems"]
        settings: Any = _Table(checked["values"])
        self.config: Config = settings
        self.locations = Locations(
            root, self.config, private, self._current_branch, self.is_ignored
        )

    @property
    def repository(self) -> Repository | None:
        """For running git. What can be read from git's files needs only `checkout`."""
        if self.checkout and not self._repository:
            from memory_harness.system.git import Repository

            self._repository = Repository(self.checkout.top, self.root)
        return self._repository

    @property
    def journals(self) -> Store:
        """Without git, they lie in `store`."""
        if self._journals is None:
            folder = journals_folder(self.root, self.checkout)
            self._journals = Store(self.root, folder) if self.checkout else self.store
        return self._journals

    def other_worktrees(self) -> list[str]:
        """The project's folder in each other worktree that has the memory. This runs no git."""
        checkout = self.checkout
        if not (checkout and checkout.has_other_worktrees()):
            return []
        tops = checkout.all_tops()
        roots = {os.path.realpath(f"{top}/{checkout.prefix}") for top in tops} - {self.root}
        return sorted(root for root in roots if os.path.isdir(f"{root}/{FOLDER}"))

    def stores(self) -> dict[str, Store]:
        """The state of this project in each of the clone's worktrees, by its root."""
        return {self.root: self.store} | {root: Store(root) for root in self.other_worktrees()}

    def _refuse_committed_state(self) -> None:
        from memory_harness.project import git_checks

        if self.repository:
            git_checks.refuse_committed_state(self.repository, self.store)

    def is_ignored(self, path: str) -> bool:
        from memory_harness.project import git_checks

        repository = self.repository
        return repository is not None and git_checks.is_ignored(repository, self.store, path)

    def _current_branch(self) -> Branch:
        private = bool(self.locations.private)
        settings = self.config.memory
        if not (private or settings.per_branch):
            return Branch()
        if self._branch is None:
            parent = self.locations.everywhere(BRANCHES)[-1]
            self._branch = self.find_branch(settings.default_branch, parent, hidden=private)
        return self._branch

    def find_branch(self, default: str, parent: str, *, hidden: bool) -> Branch:
        """`parent` holds the branches' folders, which are `hidden` if git knows nothing of them."""
        if not self.checkout:
            return Branch()

        def ask_git() -> tuple[str, str, str]:
            from memory_harness.project import branch_folders

            assert self.repository
            return branch_folders.ask_git(self.repository, default, parent, hidden=hidden)

        sources = [
            f"{self.checkout.folder}/HEAD",
            f"{self.checkout.folder}/reftable/tables.list",
            os.path.join(self.root, parent),
            f"/default {default}",  # There is no such file. It puts the setting into the key.
        ]
        try:
            return Branch(*self.store.cached("branch", sources, ask_git))
        except Fault:
            return Branch()  # The next look at the tree reports a git that fails.


def _existing_private_home(checkout: git_files.Checkout) -> str:
    private = private_home(checkout)
    if private and not os.path.isdir(os.path.join(checkout.root, private)):
        raise Fault(
            f"The private memory in {private} is gone. `memory-harness install --private` "
            f"brings it back; to do without it, delete {vault(checkout)}."
        )
    return private


def _check_config(file: File) -> dict[str, Any]:
    package.reach_libraries()
    from memory_harness.project import config_schema

    try:
        config, problems = config_schema.parse(file.read(masked=False), file.name)
    except Fault as fault:
        config = config_schema.Config()
        problems = [str(fault)]
    return {"values": config.model_dump(), "problems": problems}
