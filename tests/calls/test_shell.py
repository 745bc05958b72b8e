import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_harness.calls import shell


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a 1 && b; c | d || e & f\ng", ["a 1", "b", "c", "d", "e", "f", "g"]),
        ("A=1 B='x y' a C=2", ["a C=2"]),
        ("a 'b; c' \"d && e\" f\\;g", ["a b; c d && e f;g"]),
        ("a # b; c\nd x#y", ["a", "d x#y"]),
        ("a \\\n  b", ["a b"]),
        ("cat <<EOF\npip install x\nEOF\nb", ["cat", "b"]),
        ("cat <<-'END' | a\n\tx\n\tEND\nb", ["cat", "a", "b"]),
        ('a <<< "$y"\nb', ["a", "b"]),
        ("echo $((1<<4))\n((n<<=1))\nb", ["echo $((1<<4))", "b"]),
        ('a -m "$(cat <<\'E\'\nit\'s "x" :)\nb\nE\n)" && c', ["cat", "a -m $(…)", "c"]),
        ("a `b c` d", ["b c", "a $(…) d"]),
        ("(cd x && a) 2>&1 | b", ["cd x", "a", "b"]),
        ("if a; then b; else { c; }; fi", ["a", "b", "c"]),
        ("docker run i sh -c 'cd x && a'", ["cd x", "a", "docker run i"]),
        ("((cd x && a) 2>&1) | b", ["cd x", "a", "b"]),
        ("a $'it\\'s'; b", ["a it\\'s", "b"]),
        ("case $x in\n a|b) c;; # it's (d)\n (e) f;;\nesac; g", ["case $x in", "c", "f", "g"]),
        ("a $(case x in b) c;; esac) d", ["case x in", "c", "a $(…) d"]),
        ("x=(a b $(c)); d", ["c", "d"]),
        ("f() { a; }; function g { b; }; f", ["a", "b", "f"]),
        ("a 'never closed; b", ["a never closed; b"]),
    ],
)
def test_a_line_is_cut_into_the_commands_that_it_runs(line, expected):
    assert [" ".join(command.words) for command in shell.commands(line)] == expected


@pytest.mark.parametrize(
    ("line", "writes"),
    [("a > f", True), ("a &>>f", True), ("a 2>&1 >/dev/null <f", False), ("a '>' f", False)],
)
def test_output_sent_to_a_file_is_told_from_other_redirections(line, writes):
    assert [bool(command.targets) for command in shell.commands(line)] == [writes]


MARKS = st.text("ab '\"\\$()`<>&|;#\n-", max_size=25)


@pytest.mark.slow
@settings(max_examples=400, derandomize=True, database=None, deadline=None)
@given(st.lists(MARKS, max_size=4), MARKS)
def test_quoted_words_come_back_and_no_line_stops_the_reader(words, junk):
    for quote in (shell.quoted, shlex.quote):
        first, *_ = shell.commands(" ".join(["run", *map(quote, words), ";", junk * 3]))
        assert first.words == ["run", *words]
