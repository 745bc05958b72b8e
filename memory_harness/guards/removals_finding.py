"""For the removals guard: which definitions a file has lost, and who still uses them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from memory_harness.errors import Fault
from memory_harness.events import Finding
from memory_harness.guards.readers import definitions
from memory_harness.messages import guard_messages
from memory_harness.project.project import Project
from memory_harness.system.git import Repository

_MOST_USERS = 5


class Search:
    """A search of the tracked files with the given endings. Each file is read once."""

    def __init__(
        self, project: Project, repository: Repository, endings: tuple[str, ...], changed: list[str]
    ) -> None:
        self._project = project
        self._repository = repository
        self._endings = endings
        self._sources: dict[str, bytes | None] = {}
        self._changed_by_module: dict[str, list[str]] = {}
        for path in changed:
            self._changed_by_module.setdefault(definitions.module(path), []).append(path)

    def still_used(self, suspects: dict[str, str]) -> Iterator[Finding]:
        """`suspects` gives, for each file, the commit to compare it with."""
        importers = self._importers(sorted(set(map(definitions.module, suspects))))
        for path, commit in suspects.items():
            yield from self._lost_from(path, commit, importers[definitions.module(path)])

    def _source(self, path: str) -> bytes | None:
        """None if it cannot be read, which is not the same as its being empty or gone."""
        if path not in self._sources:
            try:
                self._sources[path] = self._project.locations.named(path).read_bytes() or b""
            except Fault:
                self._sources[path] = None
        return self._sources[path]

    def _importers(self, modules: list[str]) -> dict[str, dict[str, set[str]]]:
        """For each module, the files that import it, each with the names that it may take."""
        importers: dict[str, dict[str, set[str]]] = {module: {} for module in modules}
        # Whatever takes a name from a module names that module, so one search finds every user.
        for path in self._repository.files_containing(modules, self._endings):
            for module, taken in definitions.imports(path, self._source(path) or b"").items():
                if module in importers:
                    importers[module][path] = taken
        return importers

    def _lost_from(
        self, path: str, commit: str, importers: dict[str, set[str]]
    ) -> Iterator[Finding]:
        now = self._source(path)
        if now is None or not (now or importers):
            return
        may_use: dict[str, set[str]] = {}
        for name in definitions.lost(path, self._repository.show(commit, path) or b"", now):
            files = {importer for importer, taken in importers.items() if name in taken}
            if name.encode() in now:
                files.add(path)
            if files:
                may_use[name] = files
        if not may_use:
            return
        moved = self._defined_by_namesakes(path, list(may_use))
        for name, files in may_use.items():
            if name not in moved and (users := self._users(name, path, files)):
                words = guard_messages.still_used(name, path, users)
                yield Finding("removal", f"{name} from {path}", words)

    def _defined_by_namesakes(self, path: str, names: list[str]) -> set[str]:
        """What other modules of the same name define. This one may only have changed folders."""
        module = definitions.module(path)
        namesakes = set(self._changed_by_module[module])
        for other in self._repository.files_containing(names, self._endings):
            if definitions.module(other) == module:
                namesakes.add(other)
        defined: set[str] = set()
        for other in namesakes - {path}:
            defined.update(definitions.defined(other, self._source(other) or b""))
        return defined

    def _users(self, name: str, path: str, files: set[str]) -> list[str]:
        def uses_it(file: str) -> bool:
            return definitions.uses(file, self._source(file) or b"", name, path)

        return list(islice(filter(uses_it, sorted(files)), _MOST_USERS))
