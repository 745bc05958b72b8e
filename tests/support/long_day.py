"""A day on the real client's screen: the user speaks in four ways, and then five compactions.

The agent writes nothing down, and the summary holds nothing.
"""

from tests.support.claude import bash, say, script, use
from tests.support.screen import on_screen

OPTIONS = [{"label": name, "description": name} for name in ("Postgres", "SQLite")]
QUESTION = {"question": "Which way?", "header": "Pick", "multiSelect": False, "options": OPTIONS}


def first_request_after_five_compactions(claude, said, between=("Go on.",) * 5):
    """`said` has the words of a prompt, an answer, a rejection and an approval."""
    replies = [use("AskUserQuestion", {"questions": [QUESTION]})]
    replies += [bash("touch ../a"), bash("touch ../b"), say("Noted.")]
    for number in range(5):
        replies += [bash(tokens=168_000), say(f"Part {number} is done.")]
    claude.policy, claude.requests = script(*replies), []
    with on_screen(claude, "--permission-mode default") as screen:
        screen.enter(said["prompt"], "Which way?")
        screen.press("Down", "Down", said["answer"], "Enter")
        screen.wait_for(r"touch \.\./a.*proceed")
        screen.press("Up", "Tab", said["rejection"], "Enter")
        screen.wait_for(r"touch \.\./b.*proceed")
        screen.press("Tab", said["approval"], "Enter")
        screen.wait_for("Noted")
        for number, prompt in enumerate(between):
            screen.enter(prompt, f"Part {number} is done.")
    compactions = [at for at, request in enumerate(claude.requests) if request.kind == "compact"]
    assert len(compactions) == 5
    return next(r.text for r in claude.requests[compactions[-1] :] if r.kind == "main")
