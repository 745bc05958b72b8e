"""The decisions and lessons that come with a file's first edit."""

import pytest

from tests.support import modules

LESSONS = ".agent-memory/lessons.md"
ROUNDING = "Round only once in src/cart.py"


def learn(box, *lessons):
    """The fixture's session has had its bundle, which therefore lacks these."""
    for lesson in lessons:
        box.cli("remember", "lesson", lesson)


def bury(box):
    """So much that is newer, that the next bundle has no room for what came before."""
    newer = "".join(f"- 2099-01-01: Widget {n} {'needs care ' * 9}\n" for n in range(300))
    box.write(LESSONS, box.read(LESSONS) + newer)


def test_a_lesson_comes_with_the_first_edit_of_each_cycle(box, agent):
    learn(box, ROUNDING)
    bury(box)
    heading, line = agent.write("src/cart.py").context.split("\n")
    assert "names src/cart.py" in heading and line.endswith(ROUNDING)
    number = int(line.partition(f"({LESSONS}:")[2].partition(")")[0])
    assert ROUNDING in box.read(LESSONS).split("\n")[number - 1]
    assert agent.write("src/cart.py").raw == ""
    assert ROUNDING not in agent.start("compact").context
    assert ROUNDING in agent.write("src/cart.py").context


def test_a_decision_comes_only_while_it_is_in_force(box, agent):
    entry = "## D-{}: {}\n- Status: {}\n- Why: src/cart.py adds them up\n\n"
    statuses = {"Cents": "accepted", "Floats": "superseded", "Decimals": "proposed"}
    entries = (entry.format(n, *pair) for n, pair in enumerate(statuses.items()))
    box.write("DECISIONS.md", "".join(entries))
    said = agent.write("src/cart.py").context
    assert [title for title in statuses if title in said] == ["Cents"]


@pytest.mark.parametrize("kind", ["lesson", "decision"])
def test_what_the_bundle_has_is_not_said_again(box, agent, kind):
    if kind == "lesson":
        box.cli("remember", "lesson", ROUNDING, "--keywords", "money")
    else:
        box.cli("decide", "Cents", "--why", ROUNDING, "--rejected", "Floats: they drift")
    assert ROUNDING in agent.start("compact").context
    assert agent.write("src/cart.py").raw == ""


def test_a_decision_that_the_bundle_has_by_title_alone_is_given(box, agent):
    newer = (f"## D-{n}: Widget {n}\n- Why: {'It fits well. ' * 60}\n\n" for n in range(1, 30))
    why = f"{ROUNDING}. {'Much was weighed. ' * 60}"
    box.write("DECISIONS.md", f"## D-0: Whole cents\n- Why: {why}\n\n{''.join(newer)}")
    bundle = agent.start("compact").context
    assert "Whole cents" in bundle and ROUNDING not in bundle
    assert ROUNDING in agent.write("src/cart.py").context


def test_a_prompt_and_an_edit_do_not_repeat_each_other(box, agent):
    learn(box, "Kestrel ospreys live in birds.py", "Walrus otters live in beasts.py")
    assert "birds.py" in agent.prompt("Kestrel ospreys").context
    assert agent.write("birds.py").raw == ""
    assert "Walrus" in agent.write("beasts.py").context
    assert "Walrus" not in agent.prompt("Walrus otters").context


@pytest.mark.parametrize("path", ["lib/cart.py", "cart.py", "src/test_cart.py", "a/src/cart.pyi"])
def test_a_file_with_a_like_name_gets_nothing(box, agent, path):
    learn(box, ROUNDING)
    assert agent.write(path).raw == ""


def test_a_lesson_may_name_its_file_in_its_heading(box, agent):
    box.write(LESSONS, "## src/cart.py\n- Round only once\n\n## Others\n- Rest\n")
    assert agent.write("src/cart.py").context.endswith(":2) src/cart.py: Round only once")
    assert "Round only once" in agent.start("compact").context
    assert agent.write("src/cart.py").raw == ""


def test_in_a_subproject_a_path_may_begin_at_the_top_of_the_repository(box):
    folder = box.root / "backend"
    folder.mkdir()
    box.cli("init", cwd=folder)
    agent = box.agent()
    agent.cwd = folder
    agent.start()
    box.write(f"backend/{LESSONS}", "- Round in backend/src/cart.py\n- Mind web/src/tax.py\n")
    assert "Round in" in agent.write("src/cart.py").context
    assert agent.write("src/tax.py").raw == ""


@pytest.mark.parametrize("occasion", ["", "compact"])
def test_a_file_that_a_decisions_gist_leaves_out_is_still_quoted(box, agent, occasion):
    notes = f"### Notes\n{'Much was weighed. ' * 90}\n\n{ROUNDING}.\n\n"
    newer = (f"## D-{n}: Widget {n}\n- Why: {'It fits well. ' * 60}\n\n" for n in range(1, 30))
    box.write("DECISIONS.md", f"{''.join(newer)}## D-30: Whole cents\n- Why: Exact\n\n{notes}")
    if occasion:
        bundle = agent.start(occasion).context
        assert "Why: Exact" in bundle and ROUNDING not in bundle
    assert ROUNDING in agent.write("src/cart.py").context


def test_a_decision_in_the_bundle_is_not_repeated_for_its_keywords(box, agent):
    box.cli(
        "decide", "Cents", "--why", "Exact", "--rejected", "Floats: no", "--keywords", "cart.py"
    )
    assert "Exact" in agent.start("compact").context
    assert agent.write("cart.py").raw == ""


def test_a_decision_that_only_its_keywords_tie_to_a_file_is_quoted_from_its_start(box, agent):
    why = ("--why", f"Totals drift. {'Much was weighed. ' * 30}")
    box.cli("decide", "Cents", *why, "--rejected", "Floats: no", "--keywords", "cart.py")
    assert "Why: Totals drift" in agent.write("cart.py").context


def test_a_decision_whose_title_names_the_file_is_not_repeated_after_a_prompt(box, agent):
    box.cli("decide", "Kestrel ospreys in birds.py", "--why", "Tidy", "--rejected", "Zoo: big")
    assert "birds.py" in agent.prompt("Kestrel ospreys").context
    assert agent.write("birds.py").raw == ""


def test_a_short_name_counts_only_if_no_other_file_has_it(box, agent):
    learn(box, "Lock first in cart.py", "Keep models.py flat", "Never print in app.py")
    box.write("users/models.py", "")
    box.write(".gitignore", "vendor/\n")
    assert agent.write("vendor/cart.py").raw == ""
    assert "Lock first" in agent.write("src/shop/cart.py").context
    assert agent.write("orders/models.py").raw == ""
    assert agent.write("admin/app.py").raw == ""
    assert "Never print" in agent.write("app.py").context


def test_a_file_gets_its_two_newest_and_an_entry_comes_once(box, agent):
    lessons = [f"- 2026-01-0{day}: Point{day} for a.py and b.py\n" for day in (1, 2, 3)]
    box.write(LESSONS, "".join(lessons))
    for path, days in (("a.py", [2, 3]), ("a.py", []), ("b.py", [1])):
        said = agent.write(path).context
        assert [day for day in (1, 2, 3) if f"Point{day}" in said] == days


def test_of_a_long_entry_the_title_and_the_files_sentence_are_given(box, agent):
    why = f"{'Much was weighed. ' * 40}{ROUNDING}, or totals drift. {'More was said. ' * 40}"
    box.cli("decide", "Whole cents", "--why", why, "--rejected", "Floats: in b.py they drift")
    _, line = agent.write("src/cart.py").context.split("\n")
    assert "Whole cents" in line and f"{ROUNDING}, or totals drift" in line and len(line) < 350
    assert agent.write("b.py").raw == ""


def test_an_edit_by_a_command_counts_and_a_read_or_a_failed_edit_does_not(box, agent):
    learn(box, "Never print in app.py")
    assert agent.read().raw == "" and agent.shell("cat app.py").raw == ""
    given = {"file_path": str(box.root / "app.py")}
    failure = "<tool_use_error>String to replace not found in file.</tool_use_error>"
    assert "Never print" not in agent.step("Edit", given, failure).context
    assert "Never print" in agent.shell("sed -i s/shop/store/ app.py").context


def test_a_subagent_hears_for_itself(box, agent):
    learn(box, ROUNDING)
    assert ROUNDING in agent.write("src/cart.py", agent_id="helper").context
    assert agent.write("src/cart.py", agent_id="helper").raw == ""
    assert ROUNDING in agent.write("src/cart.py").context
    assert ROUNDING in agent.write("src/cart.py", agent_id="another").context


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_is_read_alike(box, agent, encoding):
    box.write(LESSONS, f"# Lessons\r\n\r\n- {ROUNDING}\r\n".encode(encoding))
    assert agent.write("src/cart.py").context.endswith(f":3) {ROUNDING}")


@pytest.mark.parametrize("most", [0, 1])
def test_the_setting_for_offers_holds_here_too(box, agent, most):
    box.configure(f"recall.entries = {most}")
    agent.prompt()
    learn(box, ROUNDING, "Test src/cart.py with yen")
    assert agent.write("src/cart.py").context.count("\n- ") == most


def test_an_edit_of_a_file_that_nothing_names_loads_no_index_and_no_parser(box, agent):
    learn(box, ROUNDING, "Keep test_tax.py quick")
    agent.write("first.py")  # This fills the cache.
    modules.start_listing(box)
    for path in ("lib/cart.py", "tax.py"):
        agent.write(path)
    loaded = modules.listed(box)
    assert "memory_harness.recall.at_edit" in loaded
    costly = {"re", "sqlite3", "memory_harness.memory.markdown", "memory_harness.system.git"}
    assert loaded & costly == set()
