"""The bundle, the request and the compaction gate, judged by what the model was sent."""

import pytest

from tests.support.claude import Say, bash, checkpoint, commit, delegate, say, script, write

BUNDLE = "Memory Harness boot bundle"
REQUEST = "a good time for a checkpoint"
SMALL, DEFAULT = "claude-sonnet-4-6", None


def test_the_bundle_arrives_at_start_and_after_clear_and_compact(claude):
    policy = script(
        checkpoint("Second step."), commit(), say(), checkpoint("Third step."), commit(), say()
    )
    run = claude.run(policy, "one", "/clear", "two", "/compact", "three")
    assert BUNDLE in run.main[0].text and "Write the cart." in run.main[0].text
    assert "Second step." in run.main[3].text and "Write the cart." not in run.main[3].text
    after = run.after_compaction.text
    assert "Next step\nThird step." in after[after.index(BUNDLE) :]


def test_the_bundle_arrives_after_automatic_compaction(claude):
    run = claude.run(script(bash(), checkpoint("Newest step."), bash(tokens=168_000)), "go")
    assert "Newest step." in run.after_compaction.text.partition(BUNDLE)[2]
    assert "option that was rejected" in run.requests[run.kinds.index("compact")].new


def test_a_bundle_of_huge_files_is_not_cut_by_the_client(box, claude):
    box.write(
        "PROGRESS.md", "# Log\n" + "- 完成了一项工作 🎉\n" * 9000 + "\nNext: ship the parser\n"
    )
    box.write(".agent-memory/boot/90-freeze.md", "- `vendor/` is frozen\n")
    sent = claude.run(script(), "hello").main[0].text
    assert "ship the parser" in sent and "`vendor/` is frozen" in sent


@pytest.mark.parametrize(("model", "threshold"), [(SMALL, 120_000), (DEFAULT, 240_000)])
def test_the_request_comes_within_a_step_of_the_threshold(claude, model, threshold):
    sizes = [5_000, threshold - 2_000, threshold - 1_000, *[threshold + 500] * 4]
    run = claude.run(script(*(bash(tokens=size) for size in sizes)), "go", model=model)
    assert run.told(REQUEST) in ([4], [5])


def test_an_agent_that_ignores_the_request_is_paused_then_released(box, claude):
    steps = [write(box.root / f"f{n}.py", tokens=125_000 if n else 5_000) for n in range(12)]
    run = claude.run(script(*steps), "go")
    (asked,) = run.told(REQUEST)
    assert run.told("edits are paused") == [asked + 4, asked + 5, asked + 6]
    assert len(list(box.root.glob("f*.py"))) == 9 and (box.root / "f11.py").exists()
    assert "Edits are allowed again" in run.hook_output


def test_compact_is_blocked_while_stale_and_passes_after_a_checkpoint(box, claude):
    deaf_turn = [write(box.root / "cart.py"), say(), say(), say(), say()]
    policy = script(*deaf_turn, checkpoint(), commit(), say())
    run = claude.run(policy, "work", "/compact", "checkpoint", "/compact")
    assert run.kinds == ["main"] * 8 + ["compact"]
    assert "does not cover the work on cart.py" in run.main[5].new


def test_a_second_compact_goes_through(box, claude):
    run = claude.run(script(write(box.root / "cart.py")), "work", "/compact", "/compact", "on")
    assert run.kinds.count("compact") == 1
    assert "OUT OF DATE" in run.after_compaction.text


def obedient(box, tokens):
    """Jumps to `tokens` while stale, and writes a checkpoint when asked."""
    opening = [write(box.root / "cart.py"), bash(tokens=tokens)]
    compacted = []

    def policy(request):
        if request.kind == "compact":
            compacted.append(True)
        if request.kind != "main" or compacted:
            return None
        if opening:
            return opening.pop(0)
        asked = "Update PROGRESS.md with" in request.new
        return checkpoint("Saved in time.", tokens=tokens) if asked else bash(tokens=tokens)

    return policy


@pytest.mark.parametrize(("model", "tokens"), [(SMALL, 168_000), (DEFAULT, 400_000)])
def test_a_stale_agent_that_jumps_past_the_trigger_still_checkpoints(box, claude, model, tokens):
    run = claude.run(obedient(box, tokens), "go", model=model)
    bundle = run.after_compaction.text.partition(BUNDLE)[2]
    assert run.alive and "Saved in time." in bundle and "OUT OF DATE" not in bundle


def test_too_near_the_hard_stop_it_compacts_at_once_with_a_snapshot(box, claude):
    run = claude.run(obedient(box, 175_000), "go")
    assert run.alive and run.kinds[:3] == ["main", "main", "compact"]
    snapshots = [s for s in box.stored("snapshot") if s["reason"] == "automatic compaction"]
    assert snapshots[0]["changed"] == ["cart.py"]


@pytest.mark.parametrize(("model", "tokens"), [("claude-sonnet-4-5", 168_000), (SMALL, 90_000)])
def test_a_too_long_error_ends_in_a_compaction_and_a_live_session(box, claude, model, tokens):
    policy = script(write(box.root / "cart.py"), bash(tokens=tokens), Say(too_long=True))
    run = claude.run(policy, "go", model=model)
    assert run.alive and run.kinds[:4] == ["main", "main", "main", "compact"]
    assert "changed after it was written: cart.py" in run.after_compaction.text
    assert "automatic compaction" in [snapshot["reason"] for snapshot in box.stored("snapshot")]


def test_an_agent_that_never_obeys_is_compacted_alive(box, claude):
    steps = [bash(tokens=168_000) for _ in range(5)]
    run = claude.run(script(write(box.root / "cart.py"), *steps), "go")
    assert run.alive and run.kinds.index("compact") == 6
    assert box.verdicts("pre-compact") == ["defer"] * 4 + ["release"]
    assert "touched, latest first: cart.py" in run.after_compaction.text


def test_a_subagent_is_never_asked_and_its_edits_are_the_sessions(box, claude):
    helper = [write(box.root / f"s{n}.py", tokens=130_000) for n in range(6)]
    run = claude.run(script(delegate(), subagent=helper), "go")
    said = {r.text.count("Memory Harness:") for r in run.requests if r.kind == "subagent"}
    assert said == {1}  # Its rules, at its start.
    assert not run.told(REQUEST)
    assert "s5.py" in run.main[run.told("before you stop")[0]].new


def test_the_agent_can_call_the_command_without_path_or_permission(box, claude):
    policy = script(bash('memory-harness checkpoint --next "Sealed by command."'))
    run = claude.run(policy, "go", tools="Read")
    assert "Sealed checkpoint" in run.main[1].new
    (sealed,) = box.stored("checkpoint")
    assert (sealed["next"], sealed["session"]) == (
        "Sealed by command.",
        run.results[0]["session_id"],
    )


def test_hooks_in_two_scopes_fire_once(box, claude):
    box.cli("install", "--scope", "user")
    assert claude.run(script(), "hello").main[0].text.count(BUNDLE) == 1


def test_a_teammate_without_the_tool_notices_nothing(box, claude):
    box.sh("rm -r ~/.local")
    run = claude.run(script(write(box.root / "cart.py", "x" * 200_000)), "go")
    outcomes = {e["outcome"] for e in run.events if e.get("subtype") == "hook_response"}
    assert run.alive and outcomes == {"success"} and len(run.main) == 2
