"""The search index. It is a cache: it follows edits by itself, and is rebuilt when damaged."""

from __future__ import annotations

import contextlib
import math
import os
import sqlite3
import time
from collections.abc import Callable
from typing import TypeVar

from memory_harness import __version__
from memory_harness.errors import Fault
from memory_harness.recall import terms
from memory_harness.recall.chunks import Chunk
from memory_harness.recall.sources import Source
from memory_harness.state.store import Store
from memory_harness.system import files
from memory_harness.text import display

T = TypeVar("T")

NO_FTS5 = "This Python's SQLite lacks FTS5, so the memory cannot be searched"
NO_FTS5_FIX = "Install Memory Harness with another Python, such as uv's."
NAME = "index.sqlite"
_KEEP_EVERY_SECONDS = 0.1
_FORMAT = 4  # Raise it when the tables, or the way that sources are cut, change.
_TOKENIZE = "tokenize = 'porter unicode61 remove_diacritics 2'"
_SCHEMA = f"""
BEGIN;
CREATE TABLE sources (name TEXT PRIMARY KEY, stamp TEXT, offered INT, problem TEXT);
CREATE TABLE chunks (
    id INTEGER PRIMARY KEY, source TEXT, key TEXT, line INT, place INT, path TEXT, text TEXT,
    offer TEXT, head TEXT, keywords TEXT, label TEXT, command TEXT, date TEXT, standing INT);
CREATE INDEX by_source ON chunks (source, place);
CREATE TABLE vectors (key TEXT, model TEXT, vector BLOB, PRIMARY KEY (key, model));
CREATE VIRTUAL TABLE words USING fts5 (head, body, {_TOKENIZE});
PRAGMA user_version = {_FORMAT};
COMMIT;
"""
_HIT = "id, path, line, text, offer, chunks.head, keywords, label, command, date, standing"
_BM25 = "-bm25(words, 0.6, 1.0)"


class Hit:
    """A chunk that a search has found. Ranking may change its score."""

    def __init__(
        self, row: tuple[int, str, int, str, str, str, str, str, str, str, int], score: float
    ) -> None:
        self.id, self.path, self.line, self.body, self.offer, head, keywords = row[:7]
        label, self.command, self.date, self.standing = row[7:]
        self.text = f"{label} {self.body}" if label else self.body
        self.title, *self.rejected = head.split("\n")
        self.keywords = keywords.split(",")
        self.score = score

    @property
    def place(self) -> str:
        """What to open, or what to run, to read more."""
        return self.command or f"{display.path_name(self.path)}:{self.line}"


def has_fts5() -> bool:
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute("CREATE VIRTUAL TABLE probe USING fts5 (words)")
        except sqlite3.OperationalError:
            return False
    return True


def using(store: Store, action: Callable[[Index], T], seconds: float) -> T:
    """Run `action` on the index, building that afresh if it turns out to be damaged."""
    path = store.writable(NAME)
    with store.lock("index", seconds):
        for leftover in (path, f"{path}-journal"):
            if os.path.islink(leftover) or not os.path.isfile(leftover):
                files.remove(leftover)
        try:
            return _at_private(path, action)
        except sqlite3.Error:
            files.remove(path)
            files.remove(f"{path}-journal")
        try:
            return _at_private(path, action)
        except sqlite3.Error as error:
            raise Fault(
                f"The search index cannot be built ({error}). Check the free space."
            ) from None


def _at_private(path: str, action: Callable[[Index], T]) -> T:
    """The index holds the journal's words. SQLite gives its side files the database's mode."""
    files.keep_private(path)
    return at(path, action)


def at(path: str, action: Callable[[Index], T]) -> T:
    database = sqlite3.connect(path)
    try:
        database.executescript("PRAGMA synchronous = OFF; PRAGMA trusted_schema = OFF;")
        if database.execute("PRAGMA user_version").fetchone()[0] != _FORMAT:
            database.executescript(_SCHEMA)  # Another format's tables fail this, as damage would.
        return action(Index(database))
    except sqlite3.Error:
        if has_fts5():
            raise
        raise Fault(f"{NO_FTS5}. {NO_FTS5_FIX}") from None
    finally:
        database.close()


def _contents(chunk: Chunk) -> tuple[str | int, ...]:
    """In the order of their columns."""
    searched = (chunk.path, chunk.text, chunk.offer, chunk.head, chunk.keywords)
    return *searched, chunk.label, chunk.command, chunk.date, chunk.standing


def _any_of(wanted: list[str]) -> str:
    return " OR ".join(f'"{term}"' for term in wanted)


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self._kept_at = time.monotonic()

    def _keep_progress(self) -> None:
        """Commit now and then, so that a hook which is cut off leaves less for the next."""
        if time.monotonic() > self._kept_at + _KEEP_EVERY_SECONDS:
            self.database.commit()
            self._kept_at = time.monotonic()

    def follow(self, sources: list[Source], offered: set[str], *, complete: bool) -> list[str]:
        """Bring the index up to date. Returns what could not be read.

        Unless the list is `complete`, sources that are never offered are left as they are.
        """
        run = self.database.execute
        known = run("SELECT name, stamp, offered FROM sources").fetchall()
        stamps = {name: stamp for name, stamp, _ in known}
        names = {source.name for source in sources}
        with self.database:
            for source in sources:
                stamp = f"{__version__} {source.stamp}"
                if stamps.get(source.name) != stamp:
                    self._update_source(source, stamp, is_offered=source.name in offered)
            for name, _, was_offered in known:
                if name not in names and (complete or was_offered):
                    self._drop_source(name)
        return [problem for (problem,) in run("SELECT problem FROM sources WHERE problem != ''")]

    def _update_source(self, source: Source, stamp: str, *, is_offered: bool) -> None:
        """The stamp is written last, so a source whose loading is cut off is taken up again."""
        run = self.database.execute
        run("REPLACE INTO sources VALUES (?, '', ?, '')", (source.name, is_offered))
        problem = self._load(source)
        update = "UPDATE sources SET stamp = ?, problem = ? WHERE name = ?"
        run(update, (stamp, problem, source.name))
        self._keep_progress()

    def _drop_source(self, name: str) -> None:
        run = self.database.execute
        self._drop([number for (number,) in run("SELECT id FROM chunks WHERE source = ?", (name,))])
        run("DELETE FROM sources WHERE name = ?", (name,))

    def _load(self, source: Source) -> str:
        """Returns why the source could not be read, if it could not.

        Only new chunks are tokenised, so appending to a large file stays quick.
        """
        run = self.database.execute
        unmatched: dict[str, list[tuple[int, int, int | None]]] = {}  # By key: id, line and place.
        query = "SELECT key, id, line, place FROM chunks WHERE source = ?"
        for key, number, line, place in run(query, (source.name,)):
            unmatched.setdefault(key, []).append((number, line, place))
        problem = ""
        try:
            for chunk in source.cut():
                key = files.digest(" ".join(map(str, [__version__, *_contents(chunk)])))
                if not unmatched.get(key):
                    self._add(source.name, key, chunk)
                    continue
                number, line, place = unmatched[key].pop(0)
                if (line, place) != (chunk.line, chunk.place):
                    move = "UPDATE chunks SET line = ?, place = ? WHERE id = ?"
                    run(move, (chunk.line, chunk.place, number))
        except Fault as fault:
            problem = str(fault)
        self._drop([number for rows in unmatched.values() for number, _, _ in rows])
        return problem

    def _add(self, source: str, key: str, chunk: Chunk) -> None:
        run = self.database.execute
        row = (source, key, chunk.line, chunk.place, *_contents(chunk))
        number = run(f"INSERT INTO chunks VALUES (NULL{', ?' * len(row)})", row).lastrowid
        head = terms.indexed(f"{chunk.head} {chunk.keywords}")
        body = terms.indexed(chunk.text)
        run("INSERT INTO words (rowid, head, body) VALUES (?, ?, ?)", (number, head, body))
        self._keep_progress()

    def _drop(self, ids: list[int]) -> None:
        rows = [(number,) for number in ids]
        self.database.executemany("DELETE FROM chunks WHERE id = ?", rows)
        self.database.executemany("DELETE FROM words WHERE rowid = ?", rows)

    def size(self) -> int:
        return int(self.database.execute("SELECT count(*) FROM chunks").fetchone()[0])

    def frequency(self, term: str) -> int:
        query = "SELECT count(*) FROM words WHERE words MATCH ?"
        return int(self.database.execute(query, (f'"{term}"',)).fetchone()[0])

    def containing(self, term: str, ids: list[int], column: str = "") -> set[int]:
        """Those of the chunks that have the term."""
        among = ",".join(map(str, ids))
        query = f"SELECT rowid FROM words WHERE words MATCH ? AND +rowid IN ({among})"
        wanted = f'{column}: "{term}"' if column else f'"{term}"'
        return {number for (number,) in self.database.execute(query, (wanted,))}

    def offerable(self, wanted: list[str], most: int) -> list[Hit]:
        """The best by BM25 of the chunks that may be offered."""
        if not wanted:
            return []
        query = f"""
            SELECT {_HIT}, {_BM25} AS score FROM words JOIN chunks ON id = words.rowid
            WHERE words MATCH ? AND offer != '' ORDER BY score DESC, id DESC LIMIT ?"""
        rows = self.database.execute(query, (_any_of(wanted), most))
        return [Hit(row[:-1], row[-1]) for row in rows]

    def strengths(self, term: str, size: int) -> dict[int, float]:
        """BM25 without its IDF, for each chunk that has the term: about 1 for one mention.

        FTS5's own IDF is next to nothing once half the chunks have a term, as in a new memory.
        """
        query = f"SELECT rowid, {_BM25} FROM words WHERE words MATCH ?"
        rows = self.database.execute(query, (f'"{term}"',)).fetchall()
        idf = math.log((size - len(rows) + 0.5) / (len(rows) + 0.5))
        if idf <= 0:
            idf = 1e-6  # As FTS5 has it.
        return {number: score / idf for number, score in rows}

    def layout(self) -> list[tuple[int, str, int | None, int, str]]:
        """Each chunk's id, source, place, standing and date."""
        query = "SELECT id, source, place, standing, date FROM chunks"
        return self.database.execute(query).fetchall()

    def hit(self, number: int, score: float) -> Hit:
        query = f"SELECT {_HIT} FROM chunks WHERE id = ?"
        return Hit(self.database.execute(query, (number,)).fetchone(), score)
