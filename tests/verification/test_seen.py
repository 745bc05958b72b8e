"""Which of the agent's test runs are kept as evidence, beside those that `verify` records."""

import pytest

from memory_harness.verification.runs import SEEN


def seen_command(box):
    return box.project.store.read(SEEN).get("command")


def test_an_ordinary_run_is_kept_whatever_it_prints(box, agent):
    agent.step("Bash", {"command": "pytest"}, "Verification recorded: exit 0\n1 passed in 1s")
    assert seen_command(box) == "pytest"


@pytest.mark.parametrize("line", ["memory-harness verify -- true 2>/dev/null", "make test"])
def test_a_run_that_verify_has_recorded_is_not_kept_again(box, agent, line):
    box.cli("verify", "--", "true")
    agent.step("Bash", {"command": line}, "1 passed in 1s")
    assert seen_command(box) is None


def test_a_run_in_a_later_step_than_verify_is_kept(box, agent):
    agent.run("verify", "--", "true")
    agent.step("Bash", {"command": "pytest"}, "1 failed in 1s")
    assert seen_command(box) == "pytest"


def test_a_run_in_another_call_of_the_same_step_is_kept(box, agent):
    box.cli("verify", "--", "true")
    lines = ("memory-harness verify -- true", "pytest")
    calls = [agent.call("Bash", {"command": line}) for line in lines]
    agent.fire("step", tool_calls=[call | {"tool_response": "1 passed in 1s"} for call in calls])
    assert seen_command(box) == "pytest"


@pytest.mark.parametrize(("program", "status"), [("true", 0), ("false", 1)])
def test_a_claim_goes_by_the_record_of_a_verify_whose_end_is_hidden(box, agent, program, status):
    agent.write("app.py")
    box.cli("verify", "--", program, status=status)
    agent.step("Bash", {"command": f"memory-harness verify -- {program} 2>&1 | head -1"}, "start")
    assert ("You said" in agent.stop("Tests pass.").context) == bool(status)
