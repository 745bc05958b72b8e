"""Which memory files a project has. `locations` names single files, and this lists them."""

import os

from memory_harness.errors import Fault
from memory_harness.project.file import File
from memory_harness.project.locations import (
    ARCHIVE,
    BOOT,
    BRANCH_FILES,
    CONFIG,
    FREEZE,
    PROGRESS,
    RULES,
    WORKING_MEMORY,
    Locations,
    distinct,
    record_number,
)
from memory_harness.system import platform

MOST_FILES = 2_000
_TEXT_FILES = (".md", ".markdown", ".txt", ".rst", ".log", ".json")


def user_preferences() -> File:
    """The only memory file that lies outside every project."""
    path = platform.user_config("preferences.md")
    return File(path, path, None, allowed=True)


def is_boot_name(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name[:2].isdecimal() and name[2:3] == "-"


def archive_of(locations: Locations, month: str) -> File:
    return locations.own(f"{ARCHIVE}/decisions-{month}.md")


def archived_decisions(locations: Locations) -> list[File]:
    archived = markdown_in(locations, ARCHIVE)
    return [file for file in archived if "/decisions-" in locations.plain(file.name)]


def decision_files(locations: Locations) -> list[File]:
    return [*archived_decisions(locations), *current_decisions(locations)]


def current_decisions(locations: Locations) -> list[File]:
    return [*records(locations), *locations.layers("decisions")]


def records(locations: Locations) -> list[File]:
    """The files in the project's folder of decision records, in order."""
    if not locations.records_folder:
        return []
    names = [name for name in locations.names_in(locations.records_folder) if record_number(name)]
    names.sort(key=lambda name: int(record_number(name)))
    return [locations.named(name) for name in names]


def decisions_name(locations: Locations) -> str:
    """What the boot bundle and the protocol call the decisions."""
    folder = locations.records_folder
    main = locations.main("decisions")
    if not folder:
        return main.name
    return f"{folder}/ and {main.name}" if main.stamp() else f"{folder}/"


def rules(locations: Locations) -> list[File]:
    return locations.layers("rules")


def _included(locations: Locations) -> list[File]:
    return [locations.named(name) for name in locations.included]


def standing(locations: Locations) -> list[File]:
    """The boot files in order, and any other files that the settings name."""
    boot = [file for file in markdown_in(locations, BOOT) if is_boot_name(file.name)]
    found = distinct([*boot, *_included(locations)])
    # These have sections of their own in the boot bundle.
    own_sections = (RULES, FREEZE, locations.paths.progress, locations.paths.decisions)
    elsewhere = [name.lower() for name in own_sections]
    return [file for file in found if locations.plain(file.name).lower() not in elsewhere]


def memory_files(locations: Locations) -> list[File]:
    """The files that make up the working memory, whether or not they exist."""
    found = [locations.file_for(role) for role in WORKING_MEMORY]
    found += [locations.own(CONFIG), locations.own(RULES), *rules(locations)]
    found += [*markdown_in(locations, BOOT), *_included(locations)]
    for role in BRANCH_FILES:
        if role != "progress":
            found += [file for file in locations.layers(role) if file.stamp()]
    return distinct(found)


def other_progress(locations: Locations) -> list[File]:
    """The progress files that are not in force."""
    found = [locations.shared("progress"), locations.main("progress")]
    found += [locations.named(f"{folder}/{PROGRESS}") for folder in locations.branch_folders()]
    in_force = locations.progress().name
    return [file for file in distinct(found) if file.name != in_force]


def markdown_in(locations: Locations, folder: str) -> list[File]:
    names = [name for place in locations.everywhere(folder) for name in locations.names_in(place)]
    return [locations.named(name) for name in names if name.lower().endswith(".md")]


def texts_under(locations: Locations, folder: str) -> list[File]:
    found: list[str] = []
    for top in filter(locations.relative, locations.everywhere(folder)):
        for place, subfolders, names in os.walk(os.path.join(locations.root, top)):
            subfolders.sort()
            shown = place.removeprefix(f"{locations.root}/")
            found += [f"{shown}/{name}" for name in sorted(names) if _is_text_file(name)]
            if len(found) > MOST_FILES:
                raise Fault(f"{top} has over {MOST_FILES:,} files. Merge or remove some.")
    return [locations.named(name) for name in found]


def _is_text_file(name: str) -> bool:
    return name.lower().endswith(_TEXT_FILES) and name.isprintable() and not name.startswith(".")
