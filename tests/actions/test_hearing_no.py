"""Where a commit is unwanted, the gate asks only for a checkpoint."""

import pytest

from tests.support.commits import begun, commits, last_commit

REJECTED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was "
    "a file edit, the new_string was NOT written to the file)."
)


def deny_commits(box):
    box.write(".claude/settings.local.json", '{"permissions": {"deny": ["Bash(git commit:*)"]}}')


def decline(agent, command):
    """As the client does it: the transcript has the refusal, and no step is reported."""
    call = {"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {"command": command}}
    agent.note({"type": "assistant", "message": {"content": [call], "usage": {"input_tokens": 9}}})
    result = {
        "type": "tool_result",
        "content": REJECTED,
        "is_error": True,
        "tool_use_id": "toolu_1",
    }
    row = {"type": "user", "message": {"role": "user", "content": [result]}}
    agent.note(
        row
        | {
            "toolDenialKind": "user-rejected",
            "toolDenialBeforeRun": True,
            "toolDenialByPerson": True,
        }
    )


@pytest.mark.parametrize("dirty", ["session", "strict"])
@pytest.mark.parametrize(
    ("set_up", "why"),
    [
        (lambda box: box.sh("git bisect start"), "a bisect is under way"),
        (deny_commits, "Bash(git commit:*) in .claude/settings.local.json"),
    ],
)
def test_in_a_bisect_or_against_a_deny_rule_it_only_checkpoints(library, set_up, why, dirty):
    library.configure(f'stop.dirty = "{dirty}"')
    set_up(library)
    agent, before = begun(library), commits(library)
    agent.write("cart.py")
    refusal = agent.stop().context
    assert "checkpoint --done" in refusal and "handoff" not in refusal
    assert why in agent.handoff("cart.py") and commits(library) == before
    reply = agent.stop()
    assert reply.context == "" and why in reply.notice and "cart.py" in reply.notice


def test_on_a_detached_head_no_commit_is_asked_for_and_one_that_is_made_is_said_to_be_loose(
    library,
):
    library.sh("git checkout -q --detach")
    agent = begun(library)
    agent.write("cart.py")
    assert "handoff" not in agent.stop().context
    assert "no branch holds this commit" in agent.handoff("cart.py")
    assert last_commit(library) == {"cart.py"}


@pytest.mark.parametrize("dirty", ["session", "strict"])
@pytest.mark.parametrize("interrupt", [False, True])
@pytest.mark.parametrize("command", ["memory-harness handoff -m m", "cd . && git commit -am m"])
def test_a_commit_that_was_declined_is_not_asked_for_again(library, command, interrupt, dirty):
    library.configure(f'stop.dirty = "{dirty}"')
    agent = begun(library)
    agent.write("cart.py")
    decline(agent, command)
    if interrupt:
        agent.fire("interrupt")
    agent.prompt("What does it do?")
    assert agent.stop().context == ""
    agent.prompt("Add tax.")
    agent.write("tax.py")
    assert "handoff" not in agent.stop().context
    agent.prompt("Commit it.")
    agent.handoff("cart.py", "tax.py")
    agent.write("more.py")
    assert "handoff more.py" in agent.stop().context


def test_declining_another_command_holds_no_commit(library):
    agent = begun(library)
    agent.write("cart.py")
    decline(agent, "echo git commit")
    agent.prompt("Go on.")
    assert "handoff cart.py" in agent.stop().context
