"""Which of the agent's test runs are kept as evidence, beside those that `verify` records."""

import pytest

from memory_harness.journal import entries
from memory_harness.verification.runs import SEEN

PASSES = "1 passed in 1s"
FAILS = "1 failed in 1s"


def seen_command(box):
    return box.project.store.read(SEEN).get("command")


def verify(box, *, passes, by=None):
    """Run `verify` in the shell of the agent `by`, or else in the user's own terminal."""
    env = {"CLAUDE_CODE_SESSION_ID": by.id} if by else {}
    box.cli("verify", "--", "true" if passes else "false", status=0 if passes else 1, **env)


def step(agent, outputs):
    calls = [
        agent.call("Bash", {"command": line}) | {"tool_response": output}
        for line, output in outputs.items()
    ]
    agent.fire("step", tool_calls=calls)


def outcomes(box, agent):
    journal = entries.read(box.project, agent.id)
    return [entry.about.split()[0] for entry in journal if entry.kind == "test"]


def test_an_ordinary_run_is_kept_whatever_it_prints(box, agent):
    agent.step("Bash", {"command": "pytest"}, "Verification recorded: exit 0\n1 passed in 1s")
    assert seen_command(box) == "pytest"


@pytest.mark.parametrize("line", ["memory-harness verify -- true 2>/dev/null", "make test"])
def test_a_run_that_verify_has_recorded_is_not_kept_again(box, agent, line):
    verify(box, passes=True, by=agent)
    agent.step("Bash", {"command": line}, "1 passed in 1s")
    assert seen_command(box) is None


def test_a_run_in_a_later_step_than_verify_is_kept(box, agent):
    agent.run("verify", "--", "true")
    agent.step("Bash", {"command": "pytest"}, "1 failed in 1s")
    assert seen_command(box) == "pytest"


def test_a_run_in_another_call_of_the_same_step_is_kept(box, agent):
    verify(box, passes=True, by=agent)
    lines = ("memory-harness verify -- true", "pytest")
    calls = [agent.call("Bash", {"command": line}) for line in lines]
    agent.fire("step", tool_calls=[call | {"tool_response": "1 passed in 1s"} for call in calls])
    assert seen_command(box) == "pytest"


@pytest.mark.parametrize(("program", "status"), [("true", 0), ("false", 1)])
def test_a_claim_goes_by_the_record_of_a_verify_whose_end_is_hidden(box, agent, program, status):
    agent.write("app.py")
    verify(box, passes=status == 0, by=agent)
    agent.step("Bash", {"command": f"memory-harness verify -- {program} 2>&1 | head -1"}, "start")
    assert ("You said" in agent.stop("Tests pass.").context) == bool(status)


@pytest.mark.parametrize("line", ["pytest", "make test"])
@pytest.mark.parametrize(("output", "outcome"), [(FAILS, "failed"), (PASSES, "passed")])
def test_the_users_own_verify_says_nothing_of_the_agents_run(box, agent, line, output, outcome):
    verify(box, passes=outcome == "failed")
    step(agent, {line: output})
    assert outcomes(box, agent) == [outcome]
    assert seen_command(box) == line


def test_a_claim_stands_although_the_users_verify_failed_meanwhile(box, agent):
    agent.write("cart.py")
    verify(box, passes=False)
    step(agent, {"pytest": PASSES})
    assert "You said" not in agent.stop("All tests pass.").context


@pytest.mark.parametrize(("passes", "outcome"), [(True, "passed"), (False, "failed")])
def test_a_piped_verify_has_its_own_result_though_the_users_came_later(box, agent, passes, outcome):
    verify(box, passes=passes, by=agent)
    verify(box, passes=not passes)
    step(agent, {"memory-harness verify | tail -1": ""})
    assert outcomes(box, agent) == [outcome]


def test_each_verify_of_a_step_has_its_own_result(box, agent):
    verify(box, passes=False, by=agent)
    verify(box, passes=True, by=agent)
    step(agent, {f"memory-harness verify -- {check} | tail": "" for check in ("false", "true")})
    assert outcomes(box, agent) == ["failed", "passed"]


@pytest.mark.parametrize(
    "outputs",
    [
        {"uv run memory-harness verify": "", "pytest": FAILS},
        {"make check": "", "pytest": FAILS},
        {"memory-harness verify; pytest": FAILS},
        {"pytest": FAILS},  # An earlier step left `verify` running in the background.
    ],
    ids=" and ".join,
)
def test_a_verify_that_passed_does_not_hide_another_run_that_failed(box, agent, outputs):
    verify(box, passes=True, by=agent)
    step(agent, outputs)
    assert outcomes(box, agent)[-1] == "failed"
    assert seen_command(box) == "pytest"


def test_a_verify_that_was_killed_does_not_take_the_pass_of_an_earlier_one(box, agent):
    line = {"command": "memory-harness verify"}
    verify(box, passes=True, by=agent)
    agent.step("Bash", line, "", agent_id="helper")
    agent.step("Bash", line, "Exit code 137", agent_id="helper")
    assert outcomes(box, agent) == ["passed", "failed"]


def test_a_script_that_hides_the_failure_of_verify_has_failed(box, agent):
    verify(box, passes=False, by=agent)
    step(agent, {"make test": ""})
    assert outcomes(box, agent) == ["failed"]
