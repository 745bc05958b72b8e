import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_harness.rules import bracket, reading
from memory_harness.rules.rule import Rule


def read(content):
    return reading.in_text(content, "RULES.md")


@pytest.mark.parametrize(
    "typed",
    [
        "- No Docker [command: `docker run`; then: deny]",
        "- No Docker [command: docker run; then: deny]",
        "* No Docker [Command: docker run, Then: DENY].",
        '1. No Docker  [ command : "docker run" ; then : deny ]  ',
        "- No Docker [command: “docker run”; then: deny]",
        "- No Docker ［command：docker run；then：deny］",
        "- No Docker [**command:** `docker run`; **then:** deny]",
        "- No Docker \\[command: `docker run`; then: deny\\]",
        "- No\n  Docker [command:\n  `docker run`; then: deny]",
        "- No Docker\n  - [command: `docker run`; then: deny]",
        "- No Docker [command: docker\u00a0run; then: deny]",
        "- [ ] No Docker [then: deny; command: `docker run`;]",
        "- No Docker [command: `docker run`] [then: deny]",
        "- No Docker [command: `docker run`; then: deny] <!-- ask Ops -->",
        "- [command: `docker run`; then: deny] No Docker",
        "- No [command: `docker run`; then: deny] Docker",
        "No Docker [command: `docker run`; then: deny",
    ],
)
def test_a_trigger_is_read_however_it_is_typed(typed):
    contents = read(f"# Rules\n\n{typed}\n")
    (rule,) = contents.rules
    assert (rule.text, rule.triggers, rule.action) == (
        "No Docker",
        {"command": ["docker run"]},
        "deny",
    )
    assert not contents.problems


@pytest.mark.parametrize(
    "words",
    [
        "Always pass `--branch main`",
        "Read the guide [see: the wiki]",
        "Follow [the guide](https://example.com/guide)",
        "Write `[command: x]` in the docs",
        "Tag it [note: 2 reviewers]",
        "Keys look like a[b:c]",
        "Label each script [command: name] in its header",
    ],
)
def test_other_brackets_are_part_of_the_words(words):
    contents = read(f"- {words}\n")
    assert [(rule.text, rule.triggers) for rule in contents.rules] == [(words, {})]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("[comand: docker]", '"comand" is not one of'),
        ("[command: *]", "would match every call"),
        ("[edit: **/*]", "would match every call"),
        ("[tool: *]", "would match every call"),
        ("[command: `a && b`]", "more than one simple command"),
        ("[command: ]", "it is empty"),
        ("[edit: ^src/.+]", "regular expression"),
        ("[then: deny]", "needs a trigger"),
        ("(command: docker; then: deny)", "square brackets"),
        ("--command docker --then deny", "square brackets"),
        ("[command: docker] in this VM", "at the end of the line"),
    ],
)
def test_a_trigger_that_cannot_be_used_is_named_and_the_words_stay(typed, cause):
    contents = read(f"- Fine\n- No Docker {typed}\n")
    (problem,) = contents.problems
    assert problem.startswith("RULES.md:2:") and cause in problem
    assert contents.rules[1].text.startswith("No Docker") and not contents.rules[1].triggers


def test_an_id_does_not_depend_on_how_an_accent_is_encoded():
    assert len(read("- Caf\u00e9 first\n- Cafe\u0301 first.\n").rules) == 1


def test_a_misspelled_action_reminds():
    contents = read("- No Docker [command: docker; then: block]\n")
    assert contents.rules[0].action == "remind" and "no action" in contents.problems[0]


def test_a_sub_item_with_a_bracket_is_a_rule_of_its_own():
    content = "- Git\n  - Small commits\n  - Never amend [command: `git commit --amend`]\n- Last\n"
    rules = read(content).rules
    assert [rule.text for rule in rules] == ["Git Small commits", "Never amend", "Last"]
    assert reading.without(content, [rules[1].id]) == "- Git\n  - Small commits\n- Last\n"


@pytest.mark.parametrize(
    "content",
    [
        "- Git\n  - Never amend [command: git]\n    - It is shared\n  - Sign commits\n",
        "Never amend [command: git]\nSign commits\n",
    ],
)
def test_what_follows_a_bracket_goes_with_it_only_if_it_is_indented_under_it(content):
    (amend,) = [rule for rule in read(content).rules if rule.triggers]
    rest = reading.without(content, [amend.id])
    assert "Sign commits" in rest and "amend" not in rest and "shared" not in rest


def test_the_same_words_with_other_triggers_are_another_rule_whichever_comes_first():
    content = "- Ask [command: docker]\n- Ask [command: terraform]\n"
    one, two = read(content).rules
    assert [rule.id for rule in read(reading.without(content, [one.id])).rules] == [two.id]


def test_a_copied_line_that_was_changed_is_another_rule():
    content = "- One [R-aaaaaa; command: `a`]\n- Two [R-aaaaaa; command: `b`]\n"
    one, two = read(content).rules
    assert one.id != two.id
    assert reading.without(content, [two.id]) == "- One [R-aaaaaa; command: `a`]\n"
    assert [rule.id for rule in read(reading.without(content, [one.id])).rules] == [two.id]


PIECES = ["a", "b c", "`", "[", "]", ";", ",", ": ", "why: x", "[command: y]", '"', "\\", "é", "*"]
WORDS = st.lists(st.sampled_from(PIECES), max_size=6).map(lambda some: "x" + "".join(some))


@settings(derandomize=True, max_examples=400, database=None, deadline=None)
@given(WORDS, WORDS)
def test_any_words_and_any_reason_read_back_as_they_were_given(text, why):
    rule = Rule()
    rule.id = "R-3f2a9c"
    rule.date = "2026-03-04"
    rule.text = " ".join(text.split())
    rule.why = " ".join(why.split())
    rule.edits = ["app/[id]/*.tsx"]
    contents = read(f"- {bracket.written(rule)}\n")
    assert [one.substance for one in contents.rules] == [rule.substance]
    assert not contents.problems
