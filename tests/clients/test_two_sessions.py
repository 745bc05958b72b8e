"""Two real Claude Code clients, both open in one checkout."""

import threading
from concurrent.futures import ThreadPoolExecutor

from tests.support.claude import Claude, bash, say, script, write

CART = "--goal 'Add the cart' --next 'Sum the lines'"
BLOG = "--goal 'Start a blog' --next 'Pick a theme'"


def handoff(path, options):
    return bash(f"memory-harness handoff {path} --done 'Wrote {path}' {options}")


def line_of(request, whose):
    (line,) = (line for line in request.new.split("\n") if line.startswith(f"- {whose}"))
    return line


def test_two_clients_keep_their_own_places(box, claude):
    other = Claude(box)
    baton = threading.Barrier(2, timeout=120)
    statuses = []

    def let_the_other_go():
        baton.wait()
        baton.wait()

    def look():
        statuses.append(box.json("status"))

    def second_terminal():
        steps = [write(box.root / "blog.py"), handoff("blog.py", BLOG), say(), say()]
        steps += [write(box.root / "post.py"), handoff("post.py", "--next 'Add comments'")]
        baton.wait()
        turns = ("Start a blog.", "/compact", "Go on.", let_the_other_go, "A post.", look)
        try:
            return other.run(script(*steps), *turns)
        finally:
            baton.wait()

    steps = [write(box.root / "cart.py"), handoff("cart.py", CART), say(), say()]
    steps += [write(box.root / "sum.py"), handoff("sum.py", "--finished")]
    turns = ("Add the cart.", let_the_other_go, look, "/compact", "Go on.", "Finish it.")
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(second_terminal)
        first = claude.run(script(*steps), *turns, let_the_other_go)
        second = running.result()

    assert first.alive and second.alive
    assert "Add the cart" in line_of(second.main[0], "Another session")
    assert '"Add the cart", next step "Sum the lines"' in line_of(first.main[3], "This session")
    assert '"Start a blog", next step "Pick a theme"' in line_of(first.main[3], "Another session")
    assert '"Start a blog", next step "Pick a theme"' in line_of(second.main[3], "This session")
    both, at_the_end = (
        [(p["goal"], p["next"], p["sessions"]) for p in s["places"]] for s in statuses
    )
    cart_id, blog_id = (run.events[-1]["session_id"] for run in (first, second))
    assert both == [
        ("Start a blog", "Pick a theme", [blog_id]),
        ("Add the cart", "Sum the lines", [cart_id]),
    ]
    assert at_the_end == [("Start a blog", "Add comments", [blog_id])]
    assert "cart" not in box.read("PROGRESS.md") and "Wrote blog.py" in box.read("PROGRESS.md")
    assert set(box.verdicts("stop")) == {"allow"} and box.sh("git status --porcelain") == ""


def test_a_fork_of_a_session_that_was_set_aside_goes_on_from_its_place(box, claude):
    def second_terminal():
        Claude(box).run(script(bash(f"memory-harness checkpoint {BLOG}")), "Start a blog.")

    steps = script(bash(f"memory-harness checkpoint {CART}"))
    first = claude.run(steps, "Add the cart.", second_terminal)
    fork = ("--resume", first.events[-1]["session_id"], "--fork-session")
    claude.run(script(bash("memory-harness checkpoint --next Tax")), "Go on.", arguments=fork)
    places = [(place["goal"], place["next"]) for place in box.json("status")["places"]]
    assert places == [("Add the cart", "Tax"), ("Start a blog", "Pick a theme")]
