"""Opening a project: its settings, its repository and its state."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.project import branch
from memory_harness.project.branch import Branch
from memory_harness.project.locations import (
    BRANCHES,
    CONFIG,
    Locations,
    own_file,
    private_home,
    vault,
)
from memory_harness.project.store import Store
from memory_harness.system import files, git, package, platform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.project.config_schema import Config
    from memory_harness.project.file import File


class _Table:
    def __init__(self, values: dict[str, Any]) -> None:
        vars(self).update({k: _Table(v) if isinstance(v, dict) else v for k, v in values.items()})


class Project:
    def __init__(self, root: str, *, as_shared: bool = False) -> None:
        """`as_shared`: as it would be without its private memory."""
        self.root = root
        self.store = Store(root)
        top = git.checkout_top(root)
        self.repository = git.Repository(top, root) if top else None
        if self.repository:
            self.store.refuse_if_committed(self.repository)
        private = "" if as_shared else private_home(self.repository)
        if self.repository and private and not os.path.isdir(os.path.join(root, private)):
            raise Fault(
                f"The private memory in {private} is gone. `memory-harness install --private` "
                f"brings it back; to do without it, delete {vault(self.repository)}."
            )
        file = own_file(root, private, CONFIG)
        sources = [file.path, f"{package.FOLDER}/project/config_schema.py"]
        checked = self.store.cached("config", sources, lambda: self._check_config(file))
        self.config_problems: list[str] = checked["problems"]
        # The validated copy has the model's shape, so it is typed as the model.
        settings: Any = _Table(checked["values"])
        self.config: Config = settings
        self._branch: Branch | None = None
        self.locations = Locations(
            root, self.config, private, self._current_branch, self.is_ignored
        )

    def is_ignored(self, path: str) -> bool:
        """Where git cannot say, its last answer holds; with none, the file counts as ignored."""
        folder = os.path.dirname(f"{self.root}/{path}")
        repository = self.repository
        if not (repository and (top := git.checkout_top(folder))):
            return False
        # The file may lie in a submodule, which has rules of its own.
        owner = repository if top == repository.top else git.Repository(top, top)
        rules = [f"{place}/.gitignore" for place in platform.upwards(folder)]
        sources = [owner.index, f"{owner.common_folder()}/info/exclude", *rules]
        sources.append(f"{self.root}/{path}")  # For rules kept elsewhere: new words, new answer.
        inner = os.path.relpath(f"{self.root}/{path}", owner.root)
        name = f"ignored-{files.digest(path)}"
        try:
            ignored = self.store.cached(name, sources, lambda: owner.ignores(inner))
        except Fault:
            ignored = self.store.read(f"cache/{name}.json").get("value") is not False
        nested = owner is not repository
        return ignored or (nested and self.is_ignored(os.path.relpath(top, self.root)))

    def _current_branch(self) -> Branch:
        private = self.locations.private
        settings = self.config.memory
        if not (self.repository and (private or settings.per_branch)):
            return Branch()
        if self._branch is None:
            parent = self.locations.everywhere(BRANCHES)[-1]
            self._branch = branch.current(
                self.repository, self.store, settings.default_branch, parent, hidden=bool(private)
            )
        return self._branch

    def _check_config(self, file: File) -> dict[str, Any]:
        package.reach_libraries()
        from memory_harness.project import config_schema

        try:
            config, problems = config_schema.parse(file.read(masked=False), file.name)
        except Fault as fault:
            config = config_schema.Config()
            problems = [str(fault)]
        return {"values": config.model_dump(), "problems": problems}
