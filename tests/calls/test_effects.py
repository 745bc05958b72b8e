import pytest

from memory_harness.calls import line_effects, shell
from memory_harness.calls.effects import ANYTHING, GIT_HOOKS, MEMORY, NAMED, NOTHING, TESTS
from memory_harness.calls.reading import Reading, asks_to_commit
from memory_harness.events import Call


def read(line):
    call = Call("shell")
    call.command = line
    return Reading(call, "").effects


@pytest.mark.parametrize(
    ("line", "reach", "named"),
    [
        ("git status && ls | grep a 2>&1 >/dev/null", NOTHING, []),
        ("sed -n '1,5p;/w/p' a.py; awk '{print $1}' a; curl -sS localhost", NOTHING, []),
        ("git add a.py", NOTHING, []),
        ("memory-harness decide T --why w", MEMORY, []),
        ("echo x >& made.txt", NAMED, ["made.txt"]),
        ("cd src && cat > a.py <<E\nb.py\nE", NAMED, ["src/a.py"]),
        ("mkdir -p build; touch -- -a", NAMED, ["build", "-a"]),
        ("sed -i 's/^a;*$/b/' 'c d' e", NAMED, ["c d", "e"]),
        ("sed -i '' -e 1d -e '$d' a", NAMED, ["a"]),
        ("sed -i.bak 1d a", ANYTHING, ["1d", "a"]),
        ("pytest tests/test_a.py | tail", TESTS, []),
        ("python3 gen.py out.txt", ANYTHING, ["out.txt"]),
        ("ruff format a.py", ANYTHING, ["format", "a.py"]),
        ("touch *.py", ANYTHING, ["*.py"]),
        ("./test", TESTS, []),
        ("./ls", ANYTHING, []),
        ("git commit -m a.py", GIT_HOOKS, []),
        ("make; sleep 1 &", ANYTHING, []),
        ("make & wait", ANYTHING, []),
        ("make &", NAMED, []),
        ("git switch main", NAMED, []),
        ("git merge --squash other", ANYTHING, []),
    ],
)
def test_how_far_a_line_reaches_and_what_it_names(line, reach, named):
    assert (read(line).reach, read(line).named) == (reach, named)


@pytest.mark.parametrize(
    "line",
    [
        *("sed -n 'w copy.py' a.py", "sed 's/a/b/w c' a", "sed -e p -e 'e make' a", "sort -o a a"),
        *("uniq a b", "awk '{print > \"b\"}' a", "curl -O localhost/a", "find . -fprint a"),
        *("git diff --output=a", "git config -f a b.c d", "tree -o a", "fd -x rm"),
    ],
)
def test_a_program_is_known_to_read_in_its_plain_forms_alone(line):
    assert read(line).reach == ANYTHING


@pytest.mark.parametrize(
    ("line", "field", "expected"),
    [
        ("rm -rf a b/", "removed", ["a", "b/"]),
        ("git -C src rm a", "removed", ["src/a"]),
        ("git rm --cached a", "untracked", ["a"]),
        ("git add --chmod=+x a", "untracked", ["a"]),
        ("mv a b c", "moves", [("a", "c"), ("b", "c")]),
        ("cp -r a b", "copies", [("a", "b")]),
        ("git checkout other -- a", "revisions", ["other"]),
        ("git stash pop", "unstashes", True),
        ("git checkout stash@{1} -- a", "unstashes", True),
        ("git stash", "unstashes", False),
        ("npm start &", "goes_on", True),
    ],
)
def test_what_else_a_line_does(line, field, expected):
    assert getattr(line_effects.effects_of(shell.commands(line)), field) == expected


@pytest.mark.parametrize(
    ("line", "commits"),
    [
        ("git add -A && git -c a=b commit -m x", True),
        ("~/bin/memory-harness handoff a.py -m x", True),
        ("memory-harness handoff --no-commit review", False),
        ("echo git commit; git log --grep commit", False),
    ],
)
def test_which_lines_ask_to_commit(line, commits):
    assert asks_to_commit(line) == commits
