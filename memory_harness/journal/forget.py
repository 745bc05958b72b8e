"""Taking words out of the journals, and out of every copy under state/."""

from __future__ import annotations

import re

from memory_harness.journal import choice, current, entries, sentences
from memory_harness.journal.entries import USERS_WORDS
from memory_harness.project.locations import NOTES
from memory_harness.session import expiry
from memory_harness.session import session as sessions
from memory_harness.session.session import Session
from memory_harness.text import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.journal.entries import Entry
    from memory_harness.project.project import Project


MARK = "[forgotten]"
_DISTINCTIVE = (
    20  # A shorter line, such as "yes", may stand in a checkpoint for reasons of its own.
)
# The fields of stored objects that hold free text.
_WORDS = frozenset(
    "progress goal next blockers reason command reviewed_goal held_notices declared".split()
)


class Forgetting:
    """What is to go: one session's journal, the sentences that hold a text, or everything."""

    def __init__(self, project: Project, session_id: str = "", text: str = "") -> None:
        self._project, self._store, self._session_id = project, project.store, session_id
        self._wanted = _pattern([text]) if text else None
        self._doomed = [
            e for i in self._ids() for e in current.read(self._store, i) if self._is_doomed(i, e)
        ]
        said = [entry for entry in self._doomed if entry.kind in (*USERS_WORDS, "plan", "reply")]
        lines = {s.text for e in said for s in sentences.cut(e.text) if len(s.text) >= _DISTINCTIVE}
        run = (entry.text for entry in self._doomed if entry.kind in ("test", "failed"))
        lines |= {line for line in run if any(word[0] != "-" for word in line.split()[1:])}
        self._texts = [text] if text else sorted(lines, key=len, reverse=True)
        self.count = len(self._doomed)

    def _ids(self) -> list[str]:
        names = self._store.names("sessions")
        return sorted({n.partition(".")[0] for n in names if n.endswith((".json", entries.SUFFIX))})

    def _is_doomed(self, session_id: str, entry: Entry) -> bool:
        if self._wanted:
            return bool(self._wanted.search(entry.text) or self._wanted.search(entry.about))
        return self._session_id in ("", session_id, entry.origin)

    def carry_out(self) -> list[str]:
        """Returns the memory files that hold the text too. Those are the user's to edit."""
        store = self._store
        for session_id in self._ids():
            with sessions.lock(store, session_id, seconds=30):
                self._in_session(session_id)
                store.remove(f"sessions/{session_id}.shown.json")
                for suffix in (".json", ".work.json"):
                    self._in_copy(f"sessions/{session_id}{suffix}")
        with store.lock("index", seconds=30):
            for name in store.everything():
                if (
                    name in expiry.QUOTE_JOURNALS
                    or name.startswith("cache/")
                    or name.endswith(".tmp")
                ):
                    store.remove(name)
                elif not name.startswith("sessions/") and not name.endswith(
                    (".lock", ".gitignore")
                ):
                    self._in_copy(name)
        memory = self._project.locations.memory_files() + self._project.locations.texts_under(NOTES)
        held = ((file, (file.read_bytes() or b"").decode("utf-8", "replace")) for file in memory)
        return [file.name for file, content in held if self._scrubbed(content) != content]

    def _in_session(self, session_id: str) -> None:
        kept = []
        for entry in current.read(self._store, session_id):
            if not self._is_doomed(session_id, entry):
                kept.append(entry)
            elif self._wanted:
                about = self._wanted.sub(MARK, entry.about)
                kept.append(entry.changed(text=_without(entry.text, self._wanted), about=about))
        # Written anew in any case: a damaged line, which no reader shows, may hold the text.
        if kept:
            entries.replace(self._store, session_id, kept)
        else:
            self._store.remove(entries.name_of(session_id))
        if session := Session.load(self._store, session_id):
            session.conversation.requests_forgotten()
            session.save(self._store)

    def _scrubbed(self, content: str) -> str:
        flat = " ".join(content.lower().split())
        present = [text for text in self._texts if " ".join(text.lower().split()) in flat]
        return _pattern(present).sub(MARK, content) if present else content

    def _in_copy(self, name: str) -> None:
        content = (self._store.read_bytes(name) or b"").decode("utf-8", "surrogateescape")
        if name.endswith((".json", ".jsonl")):
            new = "\n".join(map(self._in_row, content.split("\n")))
        else:
            new = self._scrubbed(content)
        if new != content:
            self._store.write_bytes(name, new.encode("utf-8", "surrogateescape"))

    def _in_row(self, line: str) -> str:
        def walk(value: Any, is_words: bool) -> Any:
            if isinstance(value, dict):
                return {key: walk(inner, key in _WORDS) for key, inner in value.items()}
            if isinstance(value, list):
                return [walk(inner, is_words) for inner in value]
            return self._scrubbed(value) if is_words and isinstance(value, str) else value

        row = fastjson.load_object(line.encode("utf-8", "replace"))
        if row is None:
            return self._scrubbed(line)
        return line if (new := walk(row, False)) == row else fastjson.dumps(new)


def _pattern(texts: list[str]) -> re.Pattern[str]:
    """In any case, and however the lines were wrapped."""
    return re.compile("|".join(r"\s+".join(map(re.escape, t.split())) for t in texts), re.I)


def _without(text: str, wanted: re.Pattern[str]) -> str:
    """Whole sentences go: half a rule may say the opposite of the whole."""
    hits = [hit.span() for hit in wanted.finditer(text)]
    kept = [s for s in sentences.cut(text) if not any(a < s.end and s.start < b for a, b in hits)]
    return choice.joined(text, kept) if hits else text
