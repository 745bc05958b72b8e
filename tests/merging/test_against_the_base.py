"""What each side did to the base is what a merge does, and two changes of one entry conflict."""

import json

import pytest

from tests.support.sandbox import progress

LESSONS = ".agent-memory/lessons.md"
CONFIG = ".agent-memory/config.toml"
TASKS = ".agent-memory/tasks.json"


def fork(box, name, base, mine, other):
    for branch, content in (("main", base), ("other", other), ("mine", mine)):
        box.sh(f"git checkout -qB {branch} main")
        box.write(name, content)
        box.commit()


def fork_by_commands(box, mine, other):
    box.commit()
    for branch, commands in (("other", other), ("mine", mine)):
        box.sh(f"git checkout -qb {branch} main")
        for command in commands:
            box.cli(*command.split())
        box.commit()


def merged(box, name):
    box.sh("git merge --no-edit other")
    return box.read(name)


def conflicted(box, name):
    box.sh("! git merge --no-edit other")
    assert box.sh("git diff --name-only --diff-filter=U") == f"{name}\n"
    return box.read(name)


def marked(ours, theirs):
    return f"<<<<<<< ours\n{ours}=======\n{theirs}>>>>>>> theirs\n"


def decision(letter, *more):
    lines = [f"## D-{letter * 6}: Choice {letter}", "- Why: w", *more]
    return "\n".join(["", *lines, f"<!-- end D-{letter * 6} -->", ""])


def section(title, *items):
    return progress(more=f"\n## {title}\n" + "".join(f"- {item}\n" for item in items))


def log(*titles):
    return "# Log\n" + "".join(f"\n---\n\n## Decision\n* {t}\n\n## Why\n* Speed\n" for t in titles)


A, B, C = map(decision, "abc")
PROSE = "# Handoff\n\nOne.\nTwo.\nThree.\nFour.\nFive.\n"
CLEAN = {
    "a deleted lesson": (LESSONS, "- a\n- b\n", "- a\n", "- a\n- b\n- c\n", "- a\n- c\n"),
    "a deleted decision": ("DECISIONS.md", A + B, A, A + B + C, A + C),
    "one decision replaced by two": ("DECISIONS.md", A, B, C, B + C),
    "an archived decision that is superseded": (
        "DECISIONS.md",
        A + B,
        B,
        decision("a", "- Superseded by: D-cccccc") + B + C,
        B + C,
    ),
    "a picked decision that is then pinned": (
        "DECISIONS.md",
        A + B,
        C + A + B,
        A + B + decision("c", "- Pinned: yes"),
        decision("c", "- Pinned: yes") + A + B,
    ),
    "a log whose headings recur": (
        "DECISIONS.md",
        log("Go"),
        log("Go", "Redis"),
        log("Go", "SQLite"),
        log("Go", "Redis", "SQLite"),
    ),
    "equal fields of two entries": (
        "DECISIONS.md",
        "",
        "Decision: Redis\nStatus: accepted\n",
        "Decision: SQLite\nStatus: accepted\n",
        "Decision: Redis\nStatus: accepted\n\nDecision: SQLite\nStatus: accepted\n",
    ),
    "one lesson learned on two days": (
        LESSONS,
        "- a\n",
        "- a\n- 2026-01-01: Pin it\n",
        "- a\n- 2026-01-02: Pin it\n",
        "- a\n- 2026-01-01: Pin it\n",
    ),
    "rows of a table": (
        "DECISIONS.md",
        "|a|\n|-|\n",
        "|a|\n|-|\n\nSee above.\n",
        "|a|\n|-|\n|b|\n",
        "|a|\n|-|\n|b|\n\nSee above.\n",
    ),
    "a table that both sides lined up anew": (
        "DECISIONS.md",
        "|a|b|\n|-|-|\n|1|2|\n",
        "| a  | b |\n|----|---|\n| 1  | 2 |\n| 33 | 4 |\n",
        "| a | b   |\n|---|-----|\n|1 | 2   |\n| 5 | 666 |\n",
        "| a  | b |\n|----|---|\n| 1  | 2 |\n| 33 | 4 |\n| 5 | 666 |\n",
    ),
    "a table that both sides began": (
        "DECISIONS.md",
        "",
        "|a|\n|-|\n|1|\n",
        "| a |\n|---|\n|2|\n",
        "|a|\n|-|\n|1|\n|2|\n",
    ),
    "two new tables": (
        "DECISIONS.md",
        "",
        "|a|\n|-|\n|1|\n",
        "|b|\n|-|\n|2|\n",
        "|a|\n|-|\n|1|\n\n|b|\n|-|\n|2|\n",
    ),
    "one command under two new paragraphs": (
        LESSONS,
        "",
        "To build, run this.\n\n```\nmake\n```\n",
        "Before a release:\n\n```\nmake\n```\n",
        "To build, run this.\n\n```\nmake\n```\n\nBefore a release:\n\n```\nmake\n```\n",
    ),
    "one step in two new lists far apart": (
        LESSONS,
        PROSE,
        f"To deploy:\n- tag\n- test\n\n{PROSE}",
        f"{PROSE}\nTo review:\n- read\n- test\n",
        f"To deploy:\n- tag\n- test\n\n{PROSE}\nTo review:\n- read\n- test\n",
    ),
    "an item that one side marked as verbatim": (
        "PROGRESS.md",
        section("Constraints", "a"),
        section("Constraints", "a", "Cents", "b"),
        section("Constraints", "a", "c", "Cents <!-- verbatim -->"),
        section("Constraints", "a", "c", "Cents <!-- verbatim -->", "b"),
    ),
    "a footer under the next step": (
        "PROGRESS.md",
        progress("Old.", "\n---\n\nAsk Ana.\n"),
        progress("Mine.", "\n---\n\nAsk Ana.\n"),
        progress("Theirs.", "\n---\n\nAsk Bo.\n"),
        progress("Mine.", "\n---\n\nAsk Bo.\n"),
    ),
    "notes that outlast the next step above them": (
        "PROGRESS.md",
        progress("Old.", "\nNote: ask Ana.\n"),
        progress("Mine.", "\nNote: ask Ana.\n"),
        progress("Theirs.", "\nNote: ask Ana.\n\nWarning: never on Friday.\n"),
        progress("Mine.", "\nNote: ask Ana.\n\nWarning: never on Friday.\n"),
    ),
    "notes that came with each side's next step": (
        "PROGRESS.md",
        progress("Old.", "\nDone when: it runs.\n"),
        progress("Mine.", "\nDone when: tax adds up.\n"),
        progress("Theirs.", "\nDone when: login works.\n"),
        progress("Mine.", "\nDone when: tax adds up.\n"),
    ),
    "the rest of their next step, above lasting notes": (
        "PROGRESS.md",
        progress("Old.", "\nNote: ask Ana.\n"),
        progress("Mine.", "\nNote: ask Ana.\n"),
        progress("- Theirs.", "\nThen deploy.\n\nNote: ask Ana.\n"),
        progress("Mine.", "\nNote: ask Ana.\n"),
    ),
    "a new order": (LESSONS, "- a\n- b\n", "- a\n- b\n- c\n", "- b\n- a\n", "- b\n- c\n- a\n"),
    "edits far apart with no known sections": (
        "PROGRESS.md",
        PROSE,
        PROSE.replace("One", "First"),
        PROSE.replace("Five", "Last"),
        PROSE.replace("One", "First").replace("Five", "Last"),
    ),
    "a comment and a bare heading": (
        "PROGRESS.md",
        progress(),
        progress("Mine."),
        progress("Theirs.", "<!-- Ask Ana. -->\n\n## Ideas\n"),
        progress("Mine.", "<!-- Ask Ana. -->\n\n## Ideas\n"),
    ),
    "a goal that only they changed": (
        "PROGRESS.md",
        section("State", "a"),
        section("State", "a", "b"),
        section("State", "a").replace("the shop", "theirs"),
        section("State", "a", "b"),
    ),
    "a goal that we cleared": (
        "PROGRESS.md",
        progress(),
        "# Progress\n\n## Goal\n\n## Next step\n",
        progress("Theirs.", "\n## State\n- a\n"),
        "# Progress\n\n## Goal\n\n## Next step\n\n## State\n- a\n",
    ),
    "a goal that we never had": (
        "PROGRESS.md",
        "## Goal\n\n## State\n",
        "## Goal\n\n## State\n- a\n",
        "## Goal\nTheirs\n\n## State\n- b\n",
        "## Goal\nTheirs\n\n## State\n- a\n- b\n",
    ),
    "a next step in another form": (
        "PROGRESS.md",
        "Next: a\n\n## State\n- s\n",
        "Next: b\n\n## State\n- s\n",
        "## State\n- s\n- t\n\n## Next step\nc\n",
        "Next: b\n\n## State\n- s\n- t\n",
    ),
    "a next step that both took out of the log": (
        "PROGRESS.md",
        "## 2026-01-02\nNext: a\n",
        "Next: a\n",
        "Next: b\n",
        "Next: a\n",
    ),
    "ticks of two sub-items": (
        "PROGRESS.md",
        section("State", "Cart\n  - [ ] add\n  - [ ] remove"),
        section("State", "Cart\n  - [x] add\n  - [ ] remove"),
        section("State", "Cart\n  - [ ] add\n  - [x] remove"),
        section("State", "Cart\n  - [x] add\n  - [x] remove"),
    ),
    "cleared blockers and a new one": (
        "PROGRESS.md",
        section("Blockers", "CI is down"),
        section("Blockers", "None."),
        section("Blockers", "CI is down", "No key"),
        section("Blockers", "No key"),
    ),
    "a new blocker under a label that we cleared": (
        "PROGRESS.md",
        "**Done:**\n- a\n\n**Blockers:**\n- CI is down\n",
        "**Done:**\n- a\n- b\n\n**Blockers:** None.\n",
        "**Done:**\n- a\n\n**Blockers:**\n- CI is down\n- No key\n",
        "**Done:**\n- a\n- b\n\n**Blockers:**\n- No key\n",
    ),
    "a new blocker in a log entry where they cleared them": (
        "PROGRESS.md",
        "## 2026-01-02\n- Blockers:\n  - CI is down\n",
        "## 2026-01-02\n- Blockers:\n  - CI is down\n  - No key\n",
        "## 2026-01-02\n- Blockers: None.\n",
        "## 2026-01-02\n- Blockers:\n  - No key\n",
    ),
    "blockers under a label that both cleared": (
        "PROGRESS.md",
        "Done:\n- a\n\nBlockers:\n- CI is down\n",
        "Done:\n- a\n- b\n\nBlockers: none\n",
        "Done:\n- a\n- c\n\nBlockers: None.\n",
        "Done:\n- a\n- b\n- c\n\nBlockers: none\n",
    ),
    "finished items that rolled over": (
        "PROGRESS.md",
        section("State", *(f"Built page {n}" for n in range(10))),
        section("State", *(f"Built page {n}" for n in range(10, 20))),
        section("State", *(f"Built page {n}" for n in range(20, 30))),
        section("State", *(f"Built page {n}" for n in range(10, 30))),
    ),
    "a setting that was unset": (
        CONFIG,
        "gauge.percent = 50\n",
        "gauge.percent = 50\nstop.stale = false\n",
        "# The default will do.\n",
        "# The default will do.\nstop.stale = false\n",
    ),
    "a list of settings": (
        CONFIG,
        'bundle.include = ["a", "b"]\n',
        'bundle.include = ["a", "c"]\n',
        'bundle.include = ["a", "b", "d"]\n',
        'bundle.include = ["a", "c", "d"]\n',
    ),
}


@pytest.mark.parametrize("case", CLEAN)
def test_changes_that_agree_are_merged(box, case):
    name, *versions, expected = CLEAN[case]
    fork(box, name, *versions)
    assert merged(box, name) == expected


@pytest.mark.parametrize("name", ["PROGRESS.md", LESSONS, ".agent-memory/RULES.md"])
def test_an_entry_changed_two_ways_is_the_only_conflict(box, name):
    def text(retries, *more):
        return section("Constraints", f"At most {retries} retries", "Cents", *more)

    fork(box, name, text(10), text(3, "Mine"), text(5, "Theirs"))
    both = marked("- At most 3 retries\n", "- At most 5 retries\n")
    expected = text(10, "Mine", "Theirs").replace("- At most 10 retries\n", both)
    assert conflicted(box, name) == expected


CONFLICTS = {
    "reworded twice": (LESSONS, "- Tabs\n", "- Four spaces\n", "- Whatever black does\n"),
    "deleted and edited": (LESSONS, "- At most 10 retries\n", "", "- At most 5 retries\n"),
    "a setting": (CONFIG, "gauge.percent = 60\n", "gauge.percent = 70\n", "gauge.percent = 50\n"),
    "prose": ("PROGRESS.md", "Notes.\n", "Mine.\n", "Theirs.\n"),
}


@pytest.mark.parametrize("case", CONFLICTS)
def test_changes_that_disagree_are_both_shown(box, case):
    name, base, mine, other = CONFLICTS[case]
    fork(box, name, base, mine, other)
    assert conflicted(box, name) == marked(mine, other)


def test_an_entry_that_one_side_moved_and_the_other_deleted_does_not_slip_back(box):
    fork(box, LESSONS, "- a\n- b\n- c\n", "- a\n\n## CI\n- b\n- c\n", "- a\n- c\n")
    assert conflicted(box, LESSONS) == "- a\n" + marked("\n## CI\n- b\n", "") + "- c\n"


def test_an_entry_that_the_sides_put_under_two_headings_is_not_doubled(box):
    fork(box, LESSONS, "- a\n", "## CI\n- a\n", "## Tax\n- a\n- b\n")
    assert conflicted(box, LESSONS).count("- a\n") == 1


def test_one_key_set_in_two_places_is_a_conflict_though_git_sees_none(box):
    base = "# a\n# b\n# c\n"
    fork(box, CONFIG, base, f"gauge.percent = 70\n{base}", f"{base}gauge.percent = 50\n")
    assert marked("gauge.percent = 70\n", "gauge.percent = 50\n") in conflicted(box, CONFIG)


def test_a_picked_lesson_is_there_once_even_where_git_sees_no_conflict(box):
    fork(box, LESSONS, "- a\n- b\n", "- new\n- a\n- b\n", "- a\n- b\n- new\n")
    assert merged(box, LESSONS) == "- new\n- a\n- b\n"


def test_a_deleted_lesson_stays_gone_though_git_would_keep_it_where_it_was_moved(box):
    fork(box, LESSONS, "- a\n- b\n- c\n", "- b\n- c\n", "- b\n- c\n- a\n")
    assert merged(box, LESSONS) == "- b\n- c\n"


@pytest.mark.slow
def test_a_picked_lesson_is_there_once_after_both_sides_add_more(box):
    def learn(word):
        box.cli("remember", "lesson", word)
        box.commit()

    box.sh("git checkout -qb other")
    learn("picked")
    box.sh("git checkout -qb mine main")
    learn("first")
    box.sh("git cherry-pick other")
    learn("second")
    box.sh("git checkout -q other")
    learn("third")
    box.sh("git checkout -q mine")
    text = merged(box, LESSONS)
    assert [text.count(word) for word in ("picked", "first", "second", "third")] == [1, 1, 1, 1]


@pytest.mark.slow
def test_crossed_merges_that_settled_a_conflict_differently_conflict_again(box):
    fork(box, LESSONS, "- At most 10\n", "- At most 3\n", "- At most 5\n")
    box.sh("git branch was; git merge -q --no-edit -s ours other; git checkout -q other")
    box.sh("git merge -q --no-edit -s ours was; git checkout -q mine")
    assert conflicted(box, LESSONS) == marked("- At most 3\n", "- At most 5\n")


@pytest.mark.slow
@pytest.mark.parametrize("options", ["", "--apply", "--rebase-merges"])
def test_a_rebase_over_an_earlier_merge_ends_on_this_branchs_goal(box, options):
    for name in ("mine", "other", "main"):
        box.sh(f"git checkout -qB {name} main")
        for step in ("first", "last"):
            state = ("--done", f"{name} {step} item", "--next", f"{name} {step}")
            box.cli("checkpoint", "--goal", f"{name} goal", *state)
            box.commit()
    box.sh(f"git checkout -q mine; git merge --no-edit other; git rebase {options} main")
    status = box.json("status")
    assert (status["goal"], status["next"]) == ("mine goal", "mine last")
    assert box.read("PROGRESS.md").count(" item") == 6


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["PROGRESS.md", LESSONS])
def test_line_endings_and_encoding_survive(box, name, codec):
    def data(*items):
        return section("State", *items).replace("\n", "\r\n").encode(codec)

    fork(box, name, data("旧"), data("旧", "é"), data("旧", "ü"))
    box.sh("git merge --no-edit other")
    assert (box.root / name).read_bytes() == data("旧", "é", "ü")


def test_a_conflicts_markers_have_the_files_line_endings(box):
    fork(box, LESSONS, "- Try 10\r\n", "- Try 3\r\n", "- Try 5\r\n")
    conflicted(box, LESSONS)
    expected = marked("- Try 3\n", "- Try 5\n").replace("\n", "\r\n")
    assert (box.root / LESSONS).read_bytes() == expected.encode()


@pytest.mark.slow
def test_a_change_of_line_endings_on_one_side_is_kept(box):
    fork(box, LESSONS, "- a\n", "- a\n- b\n", "- a\r\n")
    box.sh("git merge --no-edit other")
    assert (box.root / LESSONS).read_bytes() == b"- a\r\n- b\r\n"


def tasks(box, *fields):
    return [tuple(task[field] for field in fields) for task in box.json("task", "list")]


@pytest.mark.parametrize("way", ["merge --no-edit", "rebase"])
@pytest.mark.parametrize("mine, other", [("start", "done"), ("done", "start")])
def test_done_wins_a_tasks_status(box, way, mine, other):
    box.cli("task", "add", "Cart")
    fork_by_commands(box, [f"task {mine} T1"], [f"task {other} T1"])
    box.sh(f"git {way} other")
    assert tasks(box, "status") == [("done",)]


def test_one_task_is_active_though_git_would_leave_two(box):
    for title in ("Cart", "Tax"):
        box.cli("task", "add", title)
    fork_by_commands(box, ["task start T2"], ["task start T1"])
    merged(box, TASKS)
    assert sorted(tasks(box, "id", "status")) == [("T1", "open"), ("T2", "active")]


def test_a_task_that_both_sides_added_is_there_once(box):
    fork_by_commands(box, ["task add Cart --accept a"], ["task add Cart --accept b"])
    merged(box, TASKS)
    assert tasks(box, "title", "acceptance") == [("Cart", ["a", "b"])]


def test_a_removed_task_stays_removed(box):
    box.cli("task", "add", "Cart")
    box.cli("task", "start", "T1")
    fork_by_commands(box, ["task remove T1"], ["task add Tax", "task start T2"])
    merged(box, TASKS)
    assert tasks(box, "id", "title") == [("T2", "Tax")]


@pytest.mark.parametrize(
    ("mine", "other"),
    [
        ("edit T1 --title Mine", "edit T1 --title Theirs"),
        ("edit T1 --accept Mine", "edit T1 --accept Theirs"),
        ("remove T1", "edit T1 --title Theirs"),
        ("edit T1 --title Mine", "remove T1"),
    ],
)
def test_a_task_changed_two_ways_is_a_conflict_and_either_half_is_valid(box, mine, other):
    box.cli("task", "add", "Cart", "--accept", "old")
    fork_by_commands(box, [f"task {mine}"], [f"task {other}", "task add Tax"])
    conflicted(box, TASKS)
    for command, cut in ((mine, "/^=======/,/^>>>>>>>/d"), (other, "/^<<<<<<</,/^=======/d")):
        half = json.loads(box.sh(f"sed -e '{cut}' -e '/^[<>]/d' {TASKS}"))["tasks"]
        assert half.pop()["title"] == "Tax"
        assert command.split()[-1] in str(half) if "edit" in command else half == []
