import shutil

import pytest

from tests.support.chat import SUBTASK, say, use
from tests.support.opencode import OpenCode, shell, write
from tests.support.sandbox import progress

BUNDLE, REFUSAL = "boot bundle", "before you stop"
RULE = "Always keep amounts in cents."
COMMAND = "~/.local/share/memory-harness/bin/memory-harness"


@pytest.fixture
def opencode(box):
    return OpenCode(box)


def remarking(reply):
    """Words before a tool call, which are no end of the turn."""
    message, tokens = reply
    return message | {"content": "Let me see."}, tokens


def test_in_two_scopes_boot_threshold_pause_refusal_and_release_come_once(box, opencode):
    box.cli("install", "--host", "opencode", "--scope", "user")
    edits = [remarking(write(f"f{n}.py", tokens=56_000)) for n in range(8)]
    stubborn = [reply for _ in range(6) for reply in (say(), shell())]
    sent = opencode.run(shell(tokens=56_000), *edits, *stubborn, prompt=RULE)
    assert {whole.count(BUNDLE + ":") for whole in sent.whole} == {1}
    assert "Write the cart." in sent.new[0] and sent.told("a good time for a checkpoint") == [2]
    assert sent.told("edits are paused") == [6, 7, 8] and (box.root / "f7.py").exists()
    assert sent.told(REFUSAL) == [10, 12, 14]
    assert box.verdicts("stop") == ["refuse"] * 3 + ["release"]
    assert [e["text"] for e in box.json("journal")["entries"] if e["by_user"]] == [RULE]
    assert "after 3" in sent.output and box.verdicts("session-end") == ["ended stale"]


def test_the_bundle_follows_a_compaction_at_once_and_comes_whole_on_resume(box, opencode):
    todos = [{"content": "Add tax", "status": "pending", "priority": "high"}]
    steps = [use("todowrite", todos=todos), write("PROGRESS.md", progress("Newest."), 93_000)]
    handoff = shell(f"{COMMAND} handoff --done Cart --next Tax -m Cart")
    sent = opencode.run(*steps, write("cart.py"), handoff, prompt=RULE)
    after = sent.whole[2]
    assert sent.compacted_at == 2 and after.count(BUNDLE + ":") == 1 and "Newest." in after
    assert f"> {RULE}" in after and "| Add tax" in after and f"{COMMAND} handoff" in after
    assert box.verdicts("stop") == ["allow"] and box.sh("git status --porcelain") == ""
    resumed = opencode.run(prompt="Go on.", arguments=("--continue",)).whole[0]
    assert resumed.count(BUNDLE + ":") == 1 and "Ship the shop" in resumed
    assert f"> {RULE}" in resumed and box.verdicts().count("compacted") == 1


def test_a_subagent_gets_the_rules_and_no_gate_but_the_frozen_paths(box, opencode):
    box.write(".agent-memory/boot/90-freeze.md", "- `db/` is applied")
    box.commit()
    task = use("task", description="Look", prompt=f"{SUBTASK} never test", subagent_type="general")
    sent = opencode.run(task, prompt=RULE, subagent=[write("db/a.sql"), write("cart.py")])
    helper = opencode.to_subagent
    assert RULE in helper.new[0] and BUNDLE not in helper.new[0] and "is frozen" in helper.new[1]
    assert len(helper.whole) == 3 and "cart.py" in sent.new[2] and REFUSAL in sent.new[2]
    assert [e["text"] for e in box.json("journal")["entries"] if e["by_user"]] == [RULE]


def test_guards_arrive_and_nothing_is_denied_once_the_tool_has_gone(box, opencode):
    def patch(path):
        return use(
            "apply_patch", patchText=f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch"
        )

    box.write(".agent-memory/boot/90-freeze.md", "- `db/` is applied")
    box.write(".agent-memory/notes/pay.md", "Stripe webhooks arrive twice, so dedupe.")
    box.write("Makefile", "test:\n\tfalse\n")
    box.commit()
    data, model = box.home / ".local/share/memory-harness", ("--model", "mock/gpt-5.5")
    steps = [patch("db/a.sql"), shell(), shell()]
    steps += [patch(".agent-memory/boot/50-mine.md"), patch("a.py"), shell("make test")]
    remove = shell(f"sed -i 's|^packages=.*|packages=/gone|' {data}/hooks/run.sh")
    steps += [say("All tests pass."), remove, patch("db/b.sql")]
    sent = opencode.run(*steps, prompt="Handle the Stripe webhook", arguments=model)
    assert "so dedupe" in sent.new[0] and "is frozen" in sent.new[1]
    assert (
        "the last run failed" in sent.new[7]
        and "50-mine.md" in sent.output.partition("Memory Harness")[2]
    )
    shutil.rmtree(data)
    assert "Memory Harness" not in opencode.run(write("db/c.sql")).output
    assert box.sh("ls db") == "b.sql\nc.sql\n"


def test_a_command_an_answer_an_abort_and_a_new_session_on_the_server(box, opencode):
    opencode.configure(command={"tidy": {"template": "Never ask. Tidy $ARGUMENTS"}})
    options = [{"label": "Cents", "description": "Whole numbers"}]
    question = use("question", questions=[{"question": "Unit?", "header": "U", "options": options}])
    program = f"""
    const first = `/session/${{(await post("/session")).id}}`
    const turn = post(first + "/command", {{ command: "tidy", arguments: "the cart" }})
    let asked
    await until(async () => ([asked] = await (await get("/question")).json()).length)
    await post(`/question/${{asked.id}}/reply`, {{ answers: [["Cents"]] }})
    await until(() => existsSync("begun"))
    await post(first + "/message", {{ ...words("{RULE}"), noReply: true }})
    await post(first + "/abort")
    await turn
    await post(`/session/${{(await post("/session")).id}}/message`, words("Go on."))
    """
    sent = opencode.serve([question, write("cart.py"), shell("touch begun; sleep 60")], program)
    assert box.verdicts("interrupt") == ["interrupted"]
    given = sent.whole[-1]
    assert f"> {RULE}" in given and "> /tidy the cart" in given and "> Cents" in given
    assert "Never ask" in sent.whole[0] and "Never ask" not in given
