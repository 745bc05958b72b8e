"""Where Claude Code keeps a project's transcripts and its own memory.

Both are in projects/SLUG/. The slug of /a/b-c is also that of /a/b/c, so it only narrows the
search. The folder that a transcript names first says whose it is.
"""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterator

from memory_harness.hosts import saved
from memory_harness.hosts.claude import saved_words
from memory_harness.hosts.claude.window import managed_files, user_folder
from memory_harness.hosts.common import read_settings, usable_path
from memory_harness.hosts.saved import Heard, Holdings, SavedSession, Whereabouts
from memory_harness.system import files, platform

_LONGEST_SLUG = 200  # A longer one is cut here, and a hash is added.
_SUFFIX = ".jsonl"


def _slugs(folder: str) -> set[str]:
    """The client replaces UTF-16 units, so an emoji makes two dashes. It may compose accents."""
    spellings = {folder, unicodedata.normalize("NFC", folder)}
    in_units = (re.sub("[\U00010000-\U0010ffff]", "--", spelling) for spelling in spellings)
    return {re.sub("[^a-zA-Z0-9]", "-", spelling)[:_LONGEST_SLUG] for spelling in in_units}


def _transcripts(folder: str) -> Iterator[tuple[str, str]]:
    """Each with its session's id. Early clients kept a subagent's beside them."""
    for name in files.names(folder):
        if name.endswith(_SUFFIX) and not name.startswith("agent-"):
            yield name.removesuffix(_SUFFIX), f"{folder}/{name}"


def _launch_folder(transcript: str) -> str:
    named = (usable_path(row.get("cwd")) for row in saved.rows(transcript, b'"cwd"'))
    return next(filter(None, named), "")


def _markdown_in(folder: str) -> list[str]:
    paths = (f"{folder}/{name}" for name in files.names(folder) if name.endswith(".md"))
    return [path for path in paths if os.path.isfile(path) and not os.path.islink(path)]


def _configured_memory(project: Whereabouts, notices: list[str]) -> str:
    """The setting can name any folder, so it counts only in a file that is the user's own."""
    in_project = (f"{project.root}/.claude/settings{scope}.json" for scope in (".local", ""))
    for path in (*managed_files(), *in_project, f"{user_folder()}/settings.json"):
        folder = platform.expand(usable_path(read_settings(path).get("autoMemoryDirectory")))
        if not os.path.isabs(folder):  # The client ignores it too.
            continue
        if not project.came_with_the_clone(path):
            return folder
        notices.append(
            f"autoMemoryDirectory in {path} was not followed, because that file may have come "
            "with the repository. Set it in a .claude/settings.local.json that git does not track."
        )
    return ""


def _default_memory(project: Whereabouts, launches: dict[str, set[str]], notices: list[str]) -> str:
    """All worktrees share the main checkout's. `launches` has the launch folders in each slug's."""
    slugs = _slugs(project.main_checkout)
    for folder, launched_in in launches.items():
        name = os.path.basename(folder)
        others = {place for place in launched_in if not _is_same(place, project.main_checkout)}
        is_hashed_name = name[:_LONGEST_SLUG] in slugs and len(name) > _LONGEST_SLUG
        if name in slugs or (is_hashed_name and launched_in - others):
            if not others:
                return f"{folder}/memory"
            if _markdown_in(f"{folder}/memory"):
                notices.append(f"{folder}/memory was not read, because another project shares it.")
    return ""


def _is_same(folder: str, other: str) -> bool:
    return platform.real_path(folder) == platform.real_path(other)


class ClaudeReader:
    title = "Claude Code"

    def holdings(self, project: Whereabouts) -> Holdings:
        top = f"{user_folder()}/projects"
        if project.came_with_the_clone(top):
            return saved.planted(top)
        found = Holdings()
        places = (*project.roots, project.main_checkout)
        openings = tuple(f"{slug}-" for place in places for slug in _slugs(place))
        launches: dict[str, set[str]] = {}
        for name in files.names(top):
            folder = f"{top}/{name}"
            may_be_ours = f"{name}-".startswith(openings)
            if may_be_ours:
                launches[folder] = set()
            for session_id, path in _transcripts(folder):
                if not (may_be_ours or session_id in project.with_journals):
                    continue
                try:
                    launch_folder = _launch_folder(path)
                except OSError as error:
                    found.notices.append(saved.unreadable(path, error))
                    continue
                # `/cd` moves a transcript to the slug of a folder that it was not launched in.
                if may_be_ours and name[:_LONGEST_SLUG] in _slugs(launch_folder):
                    launches[folder].add(launch_folder)
                if project.owns(session_id, launch_folder):
                    found.sessions.append(SavedSession(session_id, [path]))
        memory = _configured_memory(project, found.notices)
        memory = memory or _default_memory(project, launches, found.notices)
        found.memory = _markdown_in(memory) if memory else []
        return found

    def conversation(self, session: SavedSession) -> list[Heard]:
        (transcript,) = session.transcripts
        heard = saved_words.in_transcript(transcript)
        subagents = f"{transcript.removesuffix(_SUFFIX)}/subagents"
        for name in files.names(subagents):
            if name.endswith(_SUFFIX):
                for rejection in saved_words.to_subagent(f"{subagents}/{name}"):
                    earlier = (at for at, part in enumerate(heard) if part.time <= rejection.time)
                    heard.insert(max(earlier, default=-1) + 1, rejection)
        return heard


READER = ClaudeReader()
