"""What can be recalled. A source is read and cut only when its stamp has changed."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from memory_harness.memory.decisions import cache as decided
from memory_harness.project import inventory
from memory_harness.project.file import File
from memory_harness.project.inventory import user_preferences
from memory_harness.project.locations import NOTES
from memory_harness.project.project import Project
from memory_harness.recall import chunks
from memory_harness.recall.chunks import Chunk
from memory_harness.system import files

Cutter = Callable[[str, str], Iterator[Chunk]]


class Source(NamedTuple):
    name: str
    stamp: str
    cut: Callable[[], Iterator[Chunk]]


def of_file(file: File, cut: Cutter, depends_on: str = "") -> Source:
    stamp = file.stamp() + files.digest(depends_on)
    return Source(file.name, stamp, lambda: cut(file.name, file.read()))


def offered(project: Project) -> list[Source]:
    """What may be put to the model unasked. Finding these needs no git."""
    locations = project.locations
    replaced = decided.replaced(project)
    listed = [*locations.layers("lessons"), *locations.layers("preferences"), user_preferences()]

    def of_decisions(file: File) -> Source:
        return Source(
            file.name,
            file.stamp() + files.digest(str(replaced)),
            lambda: chunks.of_decisions(file.name, decided.contents(project, file, replaced)),
        )

    return [
        *map(of_decisions, inventory.decision_files(locations)),
        *(of_file(file, chunks.of_list) for file in listed),
        *(of_file(file, chunks.of_note) for file in inventory.texts_under(locations, NOTES)),
    ]
