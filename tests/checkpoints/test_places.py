"""Two sessions in one checkout each keep their own goal and next step."""

import random
import re

import pytest

from memory_harness.checkpoints.places import keeping
from memory_harness.checkpoints.places.moves import MOST_LEFT
from memory_harness.hosts.claude.adapter import HOST
from memory_harness.memory.progress import other_goals
from memory_harness.memory.progress.outline import Outline
from memory_harness.system import processes
from tests.support.sandbox import QuickAgent, progress

SHOP = ("Ship the shop.", "Write the cart.")
CART = ("Add the cart", "Sum the lines")
BLOG = ("Start a blog", "Pick a theme")


def opened(box, source="startup"):
    agent = box.agent()
    agent.bundle = agent.start(source).context
    agent.prompt()
    return agent


def write(agent, place, *more):
    return agent.run("checkpoint", "--goal", place[0], "--next", place[1], *more)


def own(agent):
    status = agent.box.json("status", CLAUDE_CODE_SESSION_ID=agent.id)
    return status["goal"], status["next"]


def in_file(box):
    """As a fresh clone would read them, with none of our state."""
    outline = Outline(box.project.locations.progress().read())
    return {tuple(place) for place in (outline.place(), *other_goals.read(outline)) if any(place)}


def line_of(bundle, whose):
    return "\n".join(line for line in bundle.split("\n") if line.startswith(f"- {whose}"))


@pytest.fixture
def two(box):
    first = opened(box)
    write(first, CART, "--done", "Cart model", "--blocker", "No prices")
    second = opened(box)
    write(second, BLOG, "--done", "Blog model", "--blocker", "No logo")
    return first, second


def test_each_gets_its_own_place_back_and_hears_of_the_others(box, two):
    for agent, mine, theirs in zip(two, (CART, BLOG), (BLOG, CART), strict=True):
        bundle = agent.start("compact").context
        assert all(words in line_of(bundle, "This session") for words in mine)
        assert all(words in line_of(bundle, "Another session") for words in theirs)
        asked = agent.read(tokens=130_000).context
        assert f"Goal: {mine[0]}" in asked and theirs[0] not in asked


def test_status_shows_both(box, two):
    places = box.json("status")["places"]
    held = [((place["goal"], place["next"]), place["sessions"]) for place in places]
    assert held == [(BLOG, [two[1].id]), (CART, [two[0].id])]
    shown = box.cli("status")
    assert re.search(f"{BLOG[1]}.*{two[1].id[:8]}.*{CART[1]}.*{two[0].id[:8]}", shown, re.S)


def test_handoffs_in_turn_keep_both_and_are_no_drift(box, two):
    for number, agent in enumerate([*two, *two]):
        agent.write(f"file{number}.py")
        said = agent.run("handoff", "--done", f"Part {number}", "--next", f"Step {number}")
        assert "typed" not in said and agent.last.notice == "" and agent.stop().decision == ""
        agent.prompt()
    assert in_file(box) == {(CART[0], "Step 2"), (BLOG[0], "Step 3")}
    assert box.sh("git status --porcelain") == ""


@pytest.mark.parametrize("who", [0, 1])
def test_finished_ends_only_the_callers_goal_and_items(box, two, who):
    stays = (BLOG, CART)[who]
    for _ in range(2):
        two[who].run("checkpoint", "--finished")
        assert in_file(box) == {stays} and own(two[1 - who]) == stays and own(two[who]) == ("", "")
    content = box.read("PROGRESS.md")
    assert [words in content for words in ("Blog model", "No logo")] == [who == 0] * 2
    assert [words in content for words in ("Cart model", "No prices")] == [who == 1] * 2
    two[1 - who].run("checkpoint", "--finished")
    assert box.json("status")["finished"] and "Other open goals" not in box.read("PROGRESS.md")
    assert "model" not in box.read("PROGRESS.md")


def test_a_step_is_never_paired_with_the_others_goal(box):
    first = opened(box)
    write(first, CART)
    second = opened(box)
    assert "no goal yet" in second.bundle and CART[0] in line_of(second.bundle, "Another session")
    assert "kept apart" in second.run("checkpoint", "--done", "Typo", "--next", "Tell Mei")
    assert in_file(box) == {CART, ("", "Tell Mei")} and box.json("status")["goal"] == CART[0]
    assert "no goal of yours" in second.run("checkpoint", "--finished")
    assert in_file(box) == {CART}
    second.run("checkpoint", "--goal", BLOG[0])
    assert in_file(box) == {CART, (BLOG[0], "")}
    assert "Finish it there" in second.run("checkpoint", "--finished", "--goal", CART[0], status=1)


def test_a_session_that_only_read_its_goal_keeps_it(box):
    reader = opened(box)
    write(opened(box), BLOG)
    assert in_file(box) == {SHOP, BLOG}
    assert SHOP[0] in line_of(reader.start("compact").context, "This session")
    reader.run("checkpoint", "--next", "Add tax")
    assert in_file(box) == {(SHOP[0], "Add tax"), BLOG}


@pytest.mark.parametrize("ending", [["--finished"], ["--goal", "Ship the web shop"]])
def test_an_idle_terminal_keeps_nothing_open(box, ending):
    box.agent().start()
    worker = opened(box)
    worker.run("checkpoint", "--next", "Add tax")
    assert in_file(box) == {(SHOP[0], "Add tax")}
    worker.run("checkpoint", *ending)
    assert SHOP[0] not in box.read("PROGRESS.md")


def test_a_reader_that_has_changed_files_keeps_a_goal_that_another_finishes(box):
    reader = opened(box)
    other = opened(box)
    reader.write("cart.py")
    assert "stays open" in other.run("checkpoint", "--finished")
    assert in_file(box) == {SHOP}


def test_two_sessions_on_one_goal_keep_their_own_steps(box):
    first = opened(box)
    write(first, CART)
    second = opened(box)
    write(second, (CART[0], "Style it"))
    assert in_file(box) == {CART, (CART[0], "Style it")}
    assert "stays open" in second.run("checkpoint", "--finished")
    assert in_file(box) == {CART}


def test_a_sandbox_that_hides_processes_does_not_make_the_other_seem_ended(box, two, monkeypatch):
    monkeypatch.setattr(processes, "has_run_since", lambda _pid, _moment: False)
    write(two[1], (CART[0], "Style it"))
    assert in_file(box) == {CART, (CART[0], "Style it")}


def test_the_goal_of_a_session_that_has_ended_stays_until_it_is_settled(box, two):
    first, second = two
    first.end()
    second.run("checkpoint", "--finished")
    second.end()
    third = opened(box)
    assert CART[0] in line_of(third.bundle, "Left unfinished")
    assert "no live session" in box.cli("status")
    third.run("checkpoint", "--goal", CART[0])
    assert own(third) == CART and "Other open goals" not in box.read("PROGRESS.md")


def test_a_goal_that_was_left_can_be_ended_by_name_or_by_deleting_it(box, two):
    first, second = two
    first.end()
    before = box.read("PROGRESS.md")
    second.run("checkpoint", "--finished", "--goal", CART[0])
    assert in_file(box) == {BLOG} and own(second) == BLOG
    assert "Cart model" not in box.read("PROGRESS.md")
    box.write("PROGRESS.md", before)
    second.run("checkpoint", "--done", "More")
    box.write("PROGRESS.md", before.partition("## Other open goals")[0])
    second.run("checkpoint", "--next", "Post")
    assert in_file(box) == {(BLOG[0], "Post")}


def test_goals_that_were_left_do_not_pile_up_and_none_goes_in_silence(box):
    stayer = opened(box)
    write(stayer, CART)
    said = ""
    for number in range(MOST_LEFT + 2):
        visitor = opened(box)
        said += write(visitor, (f"Errand {number}", "Go on"))
        visitor.end()
        said += stayer.run("checkpoint", "--next", f"Step {number}")
    assert {goal for goal, _ in in_file(box)} == {CART[0], "Errand 2", "Errand 3", "Errand 4"}
    assert re.findall(r'No longer listed.*?"(.*?)"', said) == ["Errand 0", "Errand 1"]
    assert "Errand 0" in box.cli("recall", "Errand 0", "-n", "20")


def test_a_resumed_session_has_its_place(box, two):
    first, second = two
    first.end()
    second.run("checkpoint", "--next", "Post")
    assert CART[1] in line_of(first.start("resume").context, "This session")
    first.run("checkpoint", "--next", "Tax")
    assert in_file(box) == {(CART[0], "Tax"), (BLOG[0], "Post")}


def test_clear_hands_the_place_on(box, two):
    two[0].end("clear")
    cleared = opened(box, "clear")
    assert CART[0] in line_of(cleared.bundle, "This session")
    cleared.run("checkpoint", "--finished")
    assert in_file(box) == {BLOG} and "Cart model" not in box.read("PROGRESS.md")


@pytest.mark.parametrize("parent_ends", [False, True])
def test_a_fork_starts_from_its_parents_place(box, two, monkeypatch, parent_ends):
    first, _ = two
    if parent_ends:
        first.end()
    monkeypatch.setattr(type(HOST), "parent_of", lambda _host, _event: first.id)
    fork = QuickAgent(box)
    assert CART[0] in line_of(fork.start("fork").context, "This session")
    fork.run("checkpoint", "--next", "Try a table")
    parents = set() if parent_ends else {CART}
    assert in_file(box) == {(CART[0], "Try a table"), BLOG} | parents


def test_a_client_that_leaves_a_session_without_ending_it_still_has_one_place(box, monkeypatch):
    monkeypatch.setattr(type(HOST), "leaves_sessions_open", True)
    first, second = QuickAgent(box), QuickAgent(box)
    first.start()
    first.handoff()
    assert first.stop().decision == ""
    assert "Another session" not in second.start().context
    write(second, BLOG)
    assert in_file(box) == {BLOG}


def test_a_direct_edit_that_erases_the_others_place_loses_nothing(box, two):
    first, second = two
    told = second.write("PROGRESS.md", f"## Goal\n{BLOG[0]}\n\n## Next step\nPost\n").context
    assert "took out another session's place" in told and CART[0] in told
    assert CART[1] in line_of(first.start("compact").context, "This session")
    second.run("checkpoint")
    assert in_file(box) == {CART, (BLOG[0], "Post")}


def test_a_step_that_is_edited_in_under_the_others_goal_is_the_editors(box, two):
    first, second = two
    first.write("PROGRESS.md", box.read("PROGRESS.md").replace(BLOG[1], "Tax"))
    assert (own(first), own(second)) == ((CART[0], "Tax"), BLOG)
    second.run("checkpoint", "--done", "More")
    assert in_file(box) == {(CART[0], "Tax"), BLOG}


def test_an_edit_that_is_not_yet_reported_is_not_taken_for_the_users(box, two):
    first, second = two
    given = {"file_path": str(box.root / "PROGRESS.md"), "content": progress()}
    first.fire("pre-tool", **first.call("Write", given))
    box.write("PROGRESS.md", f"## Goal\n{CART[0]}\n\n## Next step\nTax\n")
    second.run("checkpoint", "--next", "Post")
    assert in_file(box) == {(CART[0], "Tax"), (BLOG[0], "Post")}


def test_each_follows_what_the_user_types_in_its_place(box, two):
    typed = box.read("PROGRESS.md").replace(BLOG[0], "Start a wiki").replace(CART[1], "Use cents")
    box.write("PROGRESS.md", typed)
    assert [own(agent) for agent in two] == [(CART[0], "Use cents"), ("Start a wiki", BLOG[1])]


def test_by_hand_the_command_acts_on_the_goal_in_front_or_the_one_that_it_names(box, two):
    box.cli("checkpoint", "--next", "Post")
    box.cli("checkpoint", "--goal", CART[0], "--next", "Tax")
    assert [own(agent) for agent in two] == [(CART[0], "Tax"), (BLOG[0], "Post")]
    for _ in range(2):
        box.cli("checkpoint", "--finished")
        assert in_file(box) == {(BLOG[0], "Post")}


def test_sessions_that_follow_one_another_share_one_place(box):
    for number, source in enumerate(["startup", "startup", "clear"]):
        agent = opened(box, source)
        assert "Whose goal" not in agent.bundle
        assert write(agent, (f"Goal {number}", "Go")).startswith("Sealed")
        assert "Whose goal" not in agent.start("compact").context
        agent.end("clear" if number == 1 else "other")
    assert box.read("PROGRESS.md") == "# Progress\n\n## Goal\n\nGoal 2\n\n## Next step\n\nGo\n"


@pytest.mark.parametrize(
    "text",
    [
        "One\nNext step: two\n- Goal: three",
        "- a\n  - b\n- c",
        "## Heading\n```\ncode\n```",
        "2026-01-01 release <!-- soon",
        "目标：上线",
    ],
)
def test_any_text_comes_back_from_being_set_aside(box, two, text):
    first, second = two
    write(first, (text, text))
    second.run("checkpoint", "--next", "Post")
    assert in_file(box) == {(text, text), (BLOG[0], "Post")}
    first.run("checkpoint", "--goal", text)
    assert own(first) == (text, text) and len(in_file(box)) == 2


def test_a_secret_that_the_user_typed_moves_as_typed_and_is_not_stored(box):
    secret = f"ghp_{'a1' * 18}"
    box.write("PROGRESS.md", f"## Goal\nRotate {secret}\n\n## Next step\nAsk\n")
    first = opened(box)
    write(opened(box), BLOG)
    first.run("checkpoint", "--next", "Wait")
    assert f"## Goal\n\nRotate {secret}\n" in box.read("PROGRESS.md") and len(in_file(box)) == 2
    assert secret not in box.read(".agent-memory/state/places.json")


@pytest.mark.parametrize("damage", ["{", '{"version": 1, "places": [3], "holds": {"a": null}}'])
def test_damaged_state_erases_no_place(box, two, damage):
    box.write(".agent-memory/state/places.json", damage)
    two[1].run("checkpoint", "--next", "Post")
    assert in_file(box) == {CART, (BLOG[0], "Post")}


@pytest.mark.parametrize("layout", ["sections", "log"])
@pytest.mark.parametrize("seed", range(4))
def test_no_run_of_commands_costs_a_live_session_its_place(box, layout, seed):
    if layout == "log":
        box.write("PROGRESS.md", "# Log\n\n## 2020-01-01\n- Next: A\n\n## 2020-01-02\n- Next: B\n")
    chance = random.Random(seed)
    expected = {}
    for number in range(30):
        if len(expected) < 3:
            agent = QuickAgent(box)
            agent.start()
            action = "goal"
        else:
            agent = chance.choice(list(expected))
            action = chance.choice(["goal", "next", "next", "done", "finished", "end"])
        if action == "goal":
            expected[agent] = (f"Goal {number}", f"Step {number}")
            write(agent, expected[agent])
        elif action == "next" and expected[agent][0]:
            expected[agent] = (expected[agent][0], f"Step {number}")
            agent.run("checkpoint", "--next", f"Step {number}")
        elif action == "done":
            agent.run("checkpoint", "--done", f"Part {number}")
        elif action == "finished":
            expected[agent] = ("", "")
            agent.run("checkpoint", "--finished")
        elif action == "end":
            del expected[agent]
            agent.end()
        assert set(filter(any, expected.values())) <= in_file(box)
        assert len(in_file(box)) <= 3 + MOST_LEFT + 1
    assert {agent: own(agent) for agent in expected} == expected


def test_handoffs_at_the_same_moment_both_commit(box, two):
    for turn in range(3):
        for agent in two:
            agent.write(f"{agent.id}.py")
        running = [
            box.spawn(
                *(
                    "handoff",
                    "--done",
                    f"{agent.id} {turn}",
                    "--next",
                    f"Step {turn}",
                    "-m",
                    "Work",
                ),
                env=box.env | {"CLAUDE_CODE_SESSION_ID": agent.id},
            )
            for agent in two
        ]
        assert [process.wait() for process in running] == [0, 0]
    assert in_file(box) == {(CART[0], "Step 2"), (BLOG[0], "Step 2")}


def test_a_goal_that_the_user_has_deleted_does_not_come_back(box, two):
    for agent in two:
        agent.end()
    box.write("PROGRESS.md", f"## Goal\n{CART[0]}\n\n## Next step\n{CART[1]}\n")
    opened(box).run("checkpoint", "--next", "Tax")
    assert in_file(box) == {(CART[0], "Tax")}


@pytest.mark.parametrize("ends", [False, True])
def test_an_idle_terminal_does_not_carry_a_goal_to_another_branch(box, ends):
    box.agent().start()
    worker = opened(box)
    worker.shell("git switch -qc cart")
    write(worker, CART)
    worker.commit()
    if ends:
        worker.end()
    box.sh("git switch -q main")
    box.cli("checkpoint", "--next", "Add tax")
    assert in_file(box) == {(SHOP[0], "Add tax")}


@pytest.fixture
def overnight(box, monkeypatch):
    """A session whose terminal is still open in the morning."""
    evening = opened(box)
    write(evening, CART, "--done", "Cart model")
    evening.commit()
    evening.stop()
    monkeypatch.setattr(keeping, "_LEFT_OPEN_SECONDS", 0)
    monkeypatch.setattr(box, "agent", lambda: QuickAgent(box))  # Real hooks would not see that.
    return evening


def test_the_morning_goes_on_from_a_terminal_that_was_left_open(box, overnight):
    morning = opened(box)
    assert "Whose goal" not in morning.bundle
    morning.run("checkpoint", "--next", "Tax")
    assert in_file(box) == {(CART[0], "Tax")} and own(overnight) == (CART[0], "Tax")
    assert "Finished" in morning.run("checkpoint", "--finished")
    assert in_file(box) == set() and "Cart model" not in box.read("PROGRESS.md")


def test_a_terminal_that_was_left_open_keeps_its_goal_beside_a_new_one(box, overnight):
    morning = opened(box)
    morning.run("checkpoint", "--next", "Tax")
    write(morning, BLOG)
    assert in_file(box) == {(CART[0], "Tax"), BLOG} and own(overnight) == (CART[0], "Tax")
    morning.run("checkpoint", "--finished", "--goal", CART[0])
    assert in_file(box) == {BLOG}


def test_a_terminal_that_only_asked_a_question_brings_back_no_old_step(box):
    asker = opened(box)
    asker.stop()
    worker = opened(box)
    worker.run("checkpoint", "--next", "Add tax")
    worker.end()
    asker.run("checkpoint", "--done", "Typo")
    assert in_file(box) == {(SHOP[0], "Add tax")} and own(asker) == (SHOP[0], "Add tax")


def test_a_step_that_was_left_without_a_goal_keeps_nothing_open(box):
    box.cli("checkpoint", "--blocker", "No prices")
    worker = opened(box)
    worker.run("checkpoint", "--next", "Add tax")
    visitor = opened(box)
    visitor.run("checkpoint", "--next", "Tell Mei")
    visitor.end()
    assert "Tell Mei" in worker.run("checkpoint", "--finished")
    assert in_file(box) == set() and box.json("status")["blockers"] == "None."


def test_no_blockers_of_ones_own_leaves_the_others(box, two):
    two[1].run("checkpoint", "--blocker", "none")
    assert box.json("status")["blockers"] == "- No prices"
    two[1].run("checkpoint", "--blocker", "none", "--blocker", "No theme")
    assert box.json("status")["blockers"] == "- No prices\n- No theme"
    box.cli("checkpoint", "--blocker", "none")
    assert box.json("status")["blockers"] == "None."


def test_a_blocker_that_both_have_outlasts_one_goal(box, two):
    for agent in two:
        agent.run("checkpoint", "--blocker", "CI is down")
    two[1].run("checkpoint", "--finished")
    assert box.json("status")["blockers"] == "- No prices\n- CI is down"


def test_a_goal_that_another_session_has_finished_is_labelled_until_it_moves_on(box):
    first = opened(box)
    write(first, CART)
    second = opened(box)
    write(second, (CART[0], "Style it"))
    second.run("checkpoint", "--finished")
    first.end()
    assert "was marked finished" in line_of(opened(box).bundle, "Left unfinished")
    assert "was marked finished" in first.start("resume").context
    first.run("checkpoint", "--next", "Tax")
    assert "was marked finished" not in first.start("compact").context


def test_a_goal_that_was_left_on_a_merged_branch_is_labelled(box):
    box.sh("git switch -qc cart")
    first = opened(box)
    write(first, CART)
    write(opened(box), BLOG)
    first.end()
    box.commit()
    box.sh("git switch -q main && git merge -q cart")
    assert "has since been merged" in line_of(opened(box).bundle, "Left unfinished")


@pytest.mark.parametrize("whose", ["its own", "one that was left"])
def test_finishing_by_name_can_be_repeated_beside_another_goal(box, two, whose):
    first, second = two
    if whose != "its own":
        first.end()
    for _ in range(2):
        (first if whose == "its own" else second).run("checkpoint", "--finished", "--goal", CART[0])
        assert in_file(box) == {BLOG}


def test_in_a_dated_log_too_each_clears_only_its_own_blockers(box):
    box.write("PROGRESS.md", "# Log\n\n## 2020-01-01\n- Next: A\n\n## 2020-01-02\n- Next: B\n")
    first = opened(box)
    write(first, CART, "--blocker", "No prices\nat all")
    second = opened(box)
    write(second, BLOG, "--blocker", "No logo")
    second.run("checkpoint", "--blocker", "none", "--blocker", "No theme")
    assert box.json("status")["blockers"] == "- No prices\n  at all\n- No theme"
    first.run("checkpoint", "--finished")
    assert box.json("status")["blockers"] == "- No theme"


@pytest.mark.parametrize("heading", ["Other\xa0open\xa0goals", "Other open goals (parked)"])
def test_the_section_is_found_as_people_retype_its_heading(box, two, heading):
    box.write("PROGRESS.md", box.read("PROGRESS.md").replace("Other open goals", heading))
    assert in_file(box) == {CART, BLOG}
