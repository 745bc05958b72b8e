"""Each scenario runs twice, on the default and with one key changed, and reports what it saw."""

import pytest

from tests.support.sandbox import progress


def begin(box):
    box.commit()
    agent = box.agent()
    agent.start()
    agent.prompt()
    return agent


def edits_after_an_ignored_request(box):
    agent = begin(box)
    assert "checkpoint" in agent.write("cart.py", tokens=130_000).context
    return "".join("x" if agent.write("cart.py").decision == "deny" else "." for _ in range(7))


def manual_compaction_is_blocked(box):
    agent = begin(box)
    agent.write("cart.py")
    return agent.compact("manual").decision == "block"


def deferrals(box):
    agent = begin(box)
    agent.write("cart.py")
    for count in range(6):
        agent.read(tokens=168_000 + count)
        if agent.compact("auto").decision != "block":
            return count
    return "endless"


def committed_work_without_a_checkpoint_is_refused(box):
    agent = begin(box)
    agent.write("cart.py")
    agent.commit()
    return "cart.py" in agent.stop().context


def refusals(box):
    agent = begin(box)
    agent.write("cart.py")
    return sum(bool(agent.stop().context) for _ in range(5))


def entries_offered(box):
    """The lessons are written after the start, so that the bundle has not shown them."""
    agent = begin(box)
    topics = ["retries", "timeouts", "headers", "secrets", "ordering", "logging", "replays"]
    lessons = [f"- The Stripe webhook needs care with {topic}." for topic in topics]
    lessons += [f"- Unrelated point{n} about matter{n}." for n in range(60)]
    box.write(".agent-memory/lessons.md", "# Lessons\n\n" + "\n".join(lessons) + "\n")
    return agent.prompt("Fix the Stripe webhook").context.count("needs care with")


def an_untested_claim_is_refused(box):
    agent = begin(box)
    agent.write("cart.py")
    agent.checkpoint()
    agent.commit()
    return bool(agent.stop("All tests pass.").context)


def a_rejected_option_recalls_its_decision(box):
    box.cli("decide", "Keep it small", "--why", "Fewer parts", "--rejected", "Redis: a service")
    return "Fewer parts" in begin(box).write("cache.py", "import redis\n").context


def an_undone_edit_is_pointed_out(box):
    agent, original = begin(box), box.read("app.py")
    agent.write("app.py")
    agent.start("compact")
    return "app.py" in agent.write("app.py", original).context


def missing_paths_are_noticed(box):
    box.write("src/cart.py", "cart = []\n")
    box.write("PROGRESS.md", progress("Finish `src/tax.py`."))
    given = {"file_path": str(box.root / "src/carts.py")}
    offer = begin(box).step("Read", given, "File does not exist.").context
    return "src/cart.py" in offer, box.cli("boot").count("src/tax.py") > 1


def a_removed_definition_is_named(box):
    box.write("lib.py", "def total():\n    return 1\n")
    box.write("use.py", "from lib import total\n")
    agent = begin(box)
    agent.write("lib.py", "rate = 1\n")
    return "use.py" in agent.stop().context


def the_goal_is_held_up(box):
    agent = begin(box)
    request = agent.read(tokens=130_000).context
    assert "checkpoint" in request
    notice = agent.write("PROGRESS.md", progress().replace("Ship the shop", "Write a blog")).notice
    return "Ship the shop" in request, "Write a blog" in notice


def a_secret_is_flagged(box):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    return "secret" in begin(box).checkpoint(f"Deploy with {token}.").context


# The key, its other value, the scenario, and what that sees by default and with the change.
CASES = [
    ("checkpoint.grace_steps", "1", edits_after_an_ignored_request, "...xxx.", ".xxx..."),
    ("checkpoint.pause_steps", "1", edits_after_an_ignored_request, "...xxx.", "...x..."),
    ("compact.block_manual", "false", manual_compaction_is_blocked, True, False),
    ("compact.max_deferrals", "1", deferrals, 4, 1),
    ("stop.stale", "false", committed_work_without_a_checkpoint_is_refused, True, False),
    ("stop.max_refusals", "1", refusals, 3, 1),
    ("recall.entries", "2", entries_offered, 5, 2),
    ("guards.claims", "false", an_untested_claim_is_refused, True, False),
    ("guards.reversal", "false", a_rejected_option_recalls_its_decision, True, False),
    ("guards.undo", "true", an_undone_edit_is_pointed_out, False, True),
    ("guards.paths", "false", missing_paths_are_noticed, (True, True), (False, False)),
    ("guards.removals", "false", a_removed_definition_is_named, True, False),
    ("guards.drift", "false", the_goal_is_held_up, (True, True), (False, False)),
    ("guards.secrets", "false", a_secret_is_flagged, True, False),
]


@pytest.mark.parametrize("changed", [False, True], ids=["default", "changed"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_a_setting_decides_what_the_hooks_do(box, case, changed):
    key, value, scenario, by_default, with_the_change = case
    if changed:
        box.configure(f"{key} = {value}")
    assert scenario(box) == (with_the_change if changed else by_default)
