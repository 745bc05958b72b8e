"""Letters of either width, and a Python whose SQLite cannot search."""

import contextlib
import sqlite3
from unittest import mock

import pytest
from mcp.server.mcpserver.exceptions import ToolError

from memory_harness.mcp_server import Tools
from memory_harness.recall import index, terms
from tests.support.sandbox import QuickAgent

WIDE = "".join(chr(ord(letter) + 0xFEE0) for letter in "OAuth")


@pytest.mark.parametrize(
    ("written", "asked"),
    [(WIDE, "OAuth"), ("OAuth", WIDE), (WIDE, WIDE), ("ログイン", "ﾛｸﾞｲﾝ"), ("ﾛｸﾞｲﾝ", "ログイン")],
)
def test_a_word_is_found_in_either_width_and_shown_as_written(box, written, asked):
    box.cli("decide", f"{written}認証", "--why", "w", "--rejected", "r")
    assert f"{written}認証" in box.cli("recall", asked)


def test_an_index_from_before_widths_were_folded_is_rebuilt(box):
    box.cli("decide", WIDE, "--why", "w", "--rejected", "r")
    with mock.patch.object(terms, "indexed", str):
        assert "Nothing matches" in box.cli("recall", "OAuth")
    with contextlib.closing(sqlite3.connect(box.project.store.path(index.NAME))) as database:
        database.execute("PRAGMA user_version = 1")
    assert WIDE in box.cli("recall", "OAuth")


@pytest.mark.parametrize("has_index", [False, True])
def test_without_fts5_every_way_in_gives_the_cause_and_the_fix(box, monkeypatch, has_index):
    if has_index:
        box.cli("recall", "shop")
    connect = sqlite3.connect

    class WithoutFts5(sqlite3.Connection):
        def execute(self, sql, *values):
            if "fts5" in sql or " words" in sql:
                raise sqlite3.OperationalError("no such module: fts5")
            return super().execute(sql, *values)

        def executescript(self, sql):
            return super().executescript(sql.replace("fts5", "absent"))

    monkeypatch.setattr(sqlite3, "connect", lambda path: connect(path, factory=WithoutFts5))
    agent = QuickAgent(box)
    agent.start()
    with pytest.raises(ToolError) as refused:
        Tools(lambda: box.project).recall("shop")
    (finding,) = (f for f in box.json("doctor", status=1)["findings"] if f["check"] == "recall")
    for said in (
        box.cli("recall", "shop", status=1),
        str(refused.value),
        agent.prompt("Ship the shop.").notice,
        finding["detail"] + finding["fix"],
    ):
        assert "SQLite lacks FTS5" in said and "another Python" in said
    assert agent.prompt("Ship the shop.").notice == ""
