import pytest

from memory_harness.calls import matching, shell

# For each trigger, the lines that meet it and then the lines that do not.
CASES = {
    "git commit --amend": (
        [
            "cd x && git -C y commit -a --amend",
            "git -c a=b --no-pager commit -m x --amend 2>&1 | tail",
            "GIT_EDITOR=true /usr/bin/git commit --amend",
        ],
        [
            "git commit -m '--amend'",
            "git commit -am --amend",
            "git commit -- --amend",
            "git commit --amended",
            "git commit && echo --amend",
            "git commit -m \"$(cat <<'E'\ngit commit --amend\nE\n)\"",
            "git -C commit log --amend",
        ],
    ),
}


def meets(trigger, line):
    return bool(matching.Line(shell.commands(line)).matching(trigger))


@pytest.mark.parametrize(
    ("trigger", "line"), [(trigger, line) for trigger in CASES for line in CASES[trigger][0]]
)
def test_a_line_that_runs_the_command_meets_the_trigger_and_holds_its_cue(trigger, line):
    assert meets(trigger, line)
    assert matching.cue(trigger) in line
    assert matching.problem(trigger) == ""


@pytest.mark.parametrize(
    ("trigger", "line"), [(trigger, line) for trigger in CASES for line in CASES[trigger][1]]
)
def test_a_near_miss_does_not_meet_the_trigger(trigger, line):
    assert not meets(trigger, line)
