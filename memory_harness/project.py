"""Finding a project, its settings and its memory files, without ever leaving it."""

from __future__ import annotations

import os
from types import SimpleNamespace

from memory_harness import files, hosts, places
from memory_harness.errors import Fault
from memory_harness.store import FOLDER as STATE
from memory_harness.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.config_schema import Config
    from memory_harness.git import Repository

FOLDER = ".agent-memory"
CONFIG = f"{FOLDER}/config.toml"
RULES = f"{FOLDER}/RULES.md"
BOOT = f"{FOLDER}/boot"
FREEZE = f"{BOOT}/90-freeze.md"
NOTES = f"{FOLDER}/notes"
ARCHIVE = f"{FOLDER}/archive"
USER_PREFERENCES = "preferences.md"

MAX_BYTES = 8 * 1024 * 1024
MAX_LINES = 100_000


def _upwards(folder: str) -> list[str]:
    """The folder and its parents, as far as the top of its checkout."""
    chain = [os.path.realpath(folder)]
    while chain[-1] != "/" and not os.path.lexists(f"{chain[-1]}/.git"):
        chain.append(os.path.dirname(chain[-1]))
    return chain


def checkout_top(folder: str) -> str | None:
    top = _upwards(folder)[-1]
    return top if os.path.lexists(f"{top}/.git") else None


def find_root(folder: str) -> str | None:
    return next((f for f in _upwards(folder) if os.path.isdir(f"{f}/{FOLDER}")), None)


class Project:
    def __init__(self, root: str) -> None:
        self.root = root
        self.store = Store(root)
        self._repository: Repository | None = None
        sources = [f"{root}/{CONFIG}", f"{places.PACKAGE}/config_schema.py"]
        checked = self.store.cached("config", sources, self._check_config)
        self.config_problems: list[str] = checked["problems"]
        # The validated copy has the model's shape, so it is typed as the model.
        settings: Any = SimpleNamespace(
            **{k: SimpleNamespace(**v) for k, v in checked["values"].items() if k != "version"}
        )
        self.config: Config = settings

    def _check_config(self) -> dict[str, Any]:
        places.reach_libraries()
        from memory_harness import config_schema

        self._refuse_committed_state()
        try:
            config, problems = config_schema.parse(self.read(CONFIG, masked=False), CONFIG)
        except Fault as fault:
            config, problems = config_schema.Config(), [str(fault)]
        return {"values": config.model_dump(), "problems": problems}

    def _refuse_committed_state(self) -> None:
        """Writing to tracked state would change what git sees. A clone's cache never matches."""
        try:
            committed = self.repository.tracked(STATE) if self.repository else []
        except Fault:
            return  # The first use of git that matters reports it.
        if any(os.path.lexists(f"{self.root}/{name}") for name in committed):
            self.store.refusal = f"{STATE} is committed. Run `git rm -r {STATE}` and commit that."

    @property
    def repository(self) -> Repository | None:
        if self._repository is None and (top := checkout_top(self.root)):
            from memory_harness.git import Repository

            self._repository = Repository(top, self.root)
        return self._repository

    def relative(self, path: str) -> str | None:
        """Where a path really is in the project, however it is spelled; None if it is outside."""
        try:
            real = os.path.realpath(os.path.join(self.root, path))
        except ValueError:
            return None
        return real[len(self.root) + 1 :] if real.startswith(self.root + "/") else None

    def spelling(self, name: str) -> str:
        """`name` as it is on disk, which may differ in case."""
        if os.path.isabs(name) or os.path.lexists(f"{self.root}/{name}"):
            return name
        folder, base = os.path.split(name)
        matches = (n for n in files.names(f"{self.root}/{folder}") if n.lower() == base.lower())
        return os.path.join(folder, next(matches, base))

    @property
    def progress(self) -> str:
        return self.spelling(self.config.paths.progress)

    @property
    def decisions(self) -> str:
        return self.spelling(self.config.paths.decisions)

    def path(self, name: str) -> str:
        """The real place of a memory file. Only the user's preferences lie outside the project."""
        if name == places.user_config(USER_PREFERENCES):
            return name
        inside = self.relative(self.spelling(name))
        if inside is None or ".git" in inside.split("/"):
            raise Fault(f"{name} links to a place outside the project. Make it a real file.")
        return f"{self.root}/{inside}"

    def read(self, name: str, *, masked: bool = True) -> str:
        """A memory file's text, by default without its secrets; empty if there is no file."""
        from memory_harness import redact, text

        try:
            content = text.decode(files.read(self.path(name), most=MAX_BYTES) or b"", name)
        except OSError as error:
            raise Fault(f"{name} cannot be read ({error}). Make it a readable file.") from None
        if content.count("\n") > MAX_LINES:
            raise Fault(f"{name} is over the limit of {MAX_LINES:,} lines. Split or shorten it.")
        return redact.redact(content) if masked else content

    def write(self, name: str, content: str) -> None:
        """For commands only: hooks never write the user's files."""
        from memory_harness import text

        path = self.path(name)
        files.rewrite(path, text.encode_like(files.read(path) or b"", content))

    def markdown_in(self, folder: str) -> list[str]:
        if self.relative(folder) is None:
            return []
        names = files.names(f"{self.root}/{folder}")
        return [f"{folder}/{n}" for n in names if n.lower().endswith(".md") and n[0] != "."]

    def archived_decisions(self) -> list[str]:
        return [name for name in self.markdown_in(ARCHIVE) if "/decisions-" in name]

    def decision_files(self) -> list[str]:
        return [*self.archived_decisions(), self.decisions]

    def stamped(self, names: list[str]) -> list[str]:
        """The paths to watch for a cache that is made from these files."""
        return [os.path.join(self.root, self.spelling(name)) for name in names]

    def memory_files(self) -> list[str]:
        """The files that make up the working memory, whether or not they exist."""
        paths = self.config.paths
        names = [paths.progress, paths.decisions, paths.lessons, paths.preferences, paths.tasks]
        names += [CONFIG, RULES, *self.markdown_in(BOOT), *self.config.bundle.include]
        return list(dict.fromkeys(map(self.spelling, names)))

    def memory_names(self) -> set[str]:
        """The memory files outside .agent-memory, in lower case, with what they link to."""
        paths = self.config.paths
        names = [paths.progress, paths.decisions, paths.lessons, paths.preferences, paths.tasks]
        names += [paths.features, *self.config.bundle.include]
        return {n.lower() for name in names for n in (name, self.relative(name) or name)}

    def work_among(self, paths: list[str]) -> list[str]:
        """Those of the paths that are neither memory files nor a host's settings."""
        memory, apart = self.memory_names(), (FOLDER + "/", *hosts.SETTINGS)
        return [p for p in paths if p.lower() not in memory and not p.startswith(apart)]
