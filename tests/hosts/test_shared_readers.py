import json

import pytest

from memory_harness.events import Bookmark
from memory_harness.hosts import commit_rules, common, flags, patches, transcripts, words
from memory_harness.hosts.claude import rows


@pytest.mark.parametrize("chunk", [1, 2, 3, 7, 1_000])
@pytest.mark.parametrize(
    ("content", "position", "lines", "next_position"),
    [
        (b"one\ntwo\n\nthree\n", 0, [b"three", b"two", b"one"], 15),
        (b"one\ntwo\nunfinished", 4, [b"unfinished", b"two"], 8),
        (b"one\nunfinished", 4, [b"unfinished"], 4),
        (b"one\n", 4, [], 4),
        (b"cut\n", 90, [b"cut"], 4),
    ],
)
def test_new_lines_are_read_newest_first(
    tmp_path, monkeypatch, chunk, content, position, lines, next_position
):
    monkeypatch.setattr(transcripts, "_CHUNK", chunk)
    (tmp_path / "t").write_bytes(content)
    file = transcripts.Transcript(str(tmp_path / "t"), position)
    assert [line for line in file.lines() if line] == lines
    assert file.position == next_position


def result_row(decision, source, **more):
    return {"permissionDecision": {"decision": decision, "source": source}, **more}


@pytest.mark.parametrize(
    ("row", "has_start", "has_decision"),
    [
        (result_row("accept", "config", toolUseResult={"type": "text"}), False, False),
        (result_row("accept", "user_temporary"), False, False),
        (result_row("accept", "user_temporary", content=[{"type": "text"}]), False, True),
        (result_row("reject", "config"), False, True),
        ({"operation": "popAll"}, False, True),
        ({"promptSource": "typed"}, True, False),
        ({"subtype": "compact_boundary"}, True, False),
    ],
)
def test_which_of_claudes_rows_need_a_closer_reading(tmp_path, row, has_start, has_decision):
    (tmp_path / "t").write_text(json.dumps(row, separators=(",", ":")) + "\n{}\n")
    assert rows.news(Bookmark(str(tmp_path / "t"), 0, [])) == (has_start, has_decision)


@pytest.mark.parametrize(
    ("name", "given", "is_external", "expected"),
    [
        ("sh", {"command": "ls"}, True, ("shell", "ls", [], "")),
        ("put", {"file": "a", "text": "", "new": "x"}, False, ("edit", "", ["/p/a"], "x")),
        ("put", {"file": "a\0", "text": 5}, False, ("edit", "", [], "")),
        ("new", {"command": "ls", "file": "~/a"}, False, ("other", "", ["/p/~/a"], "")),
        ("new", {}, True, ("external", "", [], "")),
    ],
)
def test_a_call_is_read_by_its_hosts_table(name, given, is_external, expected):
    tools = common.Tools({"sh": "shell", "put": "edit"}, path=("file",), added=("text", "new"))
    call = tools.call(name, given, "/p", is_external=is_external)
    assert (call.kind, call.command, call.paths, call.added) == expected


def test_a_patch_makes_an_edit_for_each_file():
    patch = (
        "+stray\n*** Update File: a\n*** Move to: b\n-old\n+new\n same\n *** Add File: c\n+1\n+2"
    )
    assert [(call.paths, call.added, call.removed) for call in patches.edits(patch, "/p")] == [
        (["/p/a", "/p/b"], "new", "old"),
        (["/p/c"], "1\n2", ""),
    ]


@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        ("<ide>a</ide><ide n=1>b</ide> Fix it", "Fix it"),
        ("Fix it\n<ide>a</ide>", "Fix it"),
        ("What is <ide>a</ide>", "What is <ide>a</ide>"),
        ("<ide> is never closed", "<ide> is never closed"),
    ],
)
def test_only_blocks_around_a_prompt_are_dropped(prompt, typed):
    assert words.without_blocks(prompt, ("ide",)) == typed


@pytest.mark.parametrize(
    ("line", "rules"),
    [
        ("--deny a b --other c", ["a", "b"]),
        ("--deny=a,b c", ["a", "b"]),
        ("--deny Bash(a,b),c", ["Bash(a,b)", "c"]),
        ("-- --deny a", []),
    ],
)
def test_the_rules_that_a_flag_lists(line, rules):
    assert [rule for rule, _ in commit_rules.on_command_line(line.split(), "--deny")] == rules
    assert flags.is_given(line.split(), "--deny")
