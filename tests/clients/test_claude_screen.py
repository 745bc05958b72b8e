"""A working day in the client's interactive screen: what the user sees."""

from tests.support.claude import bash, checkpoint, commit, say, script, write
from tests.support.screen import on_screen


def test_a_session_on_screen(box, claude):
    box.cli("install", "--statusline")
    box.commit()
    claude.policy = script(
        *(
            write(box.root / "cart.py"),
            say("Wrote the cart."),
            checkpoint(),
            commit(),
            say("Tidy."),
        ),
        *(write(box.root / f"f{n}.py", tokens=125_000) for n in range(10)),
        *(say(f"Enough {n}.", tokens=130_000) for n in range(4)),
        bash("memory-harness status"),
        say("Here it is."),
    )
    with on_screen(claude, "--permission-mode acceptEdits --allowedTools Bash") as screen:
        screen.wait_for("ctx 0% · checkpoint fresh")
        screen.enter("Write the cart", "Tidy.")
        assert "before you stop" in screen.text() and "problem" not in screen.text()
        screen.enter("More", "let the agent stop after 3 reminders")
        screen.wait_for("ctx 65% · checkpoint stale")
        screen.enter("/compact", "repeat the command now")
        screen.enter("/compact", "compacted before PROGRESS.md was updated")
        screen.enter("Where are we?", "Here it is.")
    assert "OUT OF DATE" in claude.requests[-1].text
