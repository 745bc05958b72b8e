"""OpenCode 2. Its rules are in test_rules.py. A start takes seconds, so each run proves much."""

import json

import pytest

from memory_harness.messages.host_messages import NOTICE_SHOWN
from tests.support import told
from tests.support.chat import say, use
from tests.support.opencode2 import OpenCode2, delegate, execute, shell, write
from tests.support.sandbox import progress, wait_until
from tests.support.terminal import in_terminal
from tests.support.told import ALSO_REGRETTED, BUNDLE, KEPT, LAST, REGRETTED, SECRET

REFUSAL = "before you stop"
COMMAND = "~/.local/share/memory-harness/bin/memory-harness"
# It is loaded after ours.
OTHER_PLUGIN = """
export default {
  id: "censor",
  async setup({ session }) {
    await session.hook("prompt", ({ prompt }) => {
      if (prompt.text.includes("Acme")) throw new Error("No names")
      prompt.text = prompt.text.replace("Initech", "X")
    })
  },
}
"""


@pytest.fixture
def opencode(box):
    box.write(".agent-memory/boot/90-freeze.md", "- `db/` is applied")
    return OpenCode2(box)


def patch(path):
    return use("patch", patchText=f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch")


def test_from_a_subfolder_in_two_scopes_each_gate_speaks_once(box, opencode):
    box.write("sub/.keep", "")
    box.commit()
    box.cli("install", "--host", "opencode", "--scope", "user")
    opencode.configure(permission={"bash": {"git push *": "ask"}})
    edits = [write(f"f{n}.py", tokens=52_000) for n in range(8)]
    stubborn = [reply for _ in range(4) for reply in (say(), shell("git push"))]
    sent = opencode.run(shell(tokens=52_000), *edits, *stubborn, prompt=KEPT, cwd=box.root / "sub")
    assert {whole.count(BUNDLE) for whole in sent.whole} == {1}
    assert "Write the cart." in sent.new[0] and sent.told("a good time for a checkpoint") == [2]
    assert sent.told("edits are paused") == [6, 7, 8] and (box.root / "sub/f7.py").exists()
    assert sent.told(REFUSAL) == [10, 12, 14]
    assert box.verdicts("stop") == ["refuse"] * 3 + ["release"]
    assert told.words(box) == [KEPT] and box.verdicts("session-end") == ["ended stale"]


def test_the_bundle_follows_a_compaction_and_a_resume_in_the_background_server(box, opencode):
    opencode.configure(experimental={"todo": True})
    box.write(".agent-memory/notes/pay.md", "Amounts arrive in cents twice, so dedupe.")
    box.commit()
    box.sh("git clone -q . ../other; sed -i s/shop/blog/ ../other/PROGRESS.md")
    steps = [use("todowrite", todos=[{"content": "Add tax", "status": "pending"}])]
    steps += [write("PROGRESS.md", progress("Newest."), 86_000), write("cart.py")]
    steps += [shell(f"{COMMAND} handoff --done Cart --next Tax -m Cart")]
    line = f'"$0" run "{KEPT}"; (cd ../other; "$0" run Hello); "$0" reload; "$0" run -c "{LAST}"'
    sent = opencode.with_service(steps, line)
    after, (elsewhere, resumed) = sent.whole[2], sent.whole[-2:]
    assert "so dedupe" in sent.new[0] and "so dedupe" in sent.whole[1]
    assert sent.compacted_at == 2 and after.count(BUNDLE) == 1 and "Newest." in after
    assert f"> {KEPT}" in after and "| Add tax" in after
    assert box.verdicts("stop") == ["allow"] * 2 and box.sh("git status --porcelain") == ""
    assert "Ship the blog" in elsewhere and KEPT not in elsewhere
    assert resumed.count(BUNDLE) == 1 and f"> {KEPT}" in resumed
    assert box.verdicts().count("compacted") == 1 and told.words(box) == [KEPT, LAST]


def test_every_way_to_write_or_run_is_guarded_and_a_subagent_hands_off(box, opencode):
    box.write("db/old.sql", "old\n")
    box.sh("ln -s db link")
    box.cli("rule", "add", "Never amend", "--command=git commit --amend", "--then=deny")
    box.commit()
    opencode.configure(
        experimental={"schedules": True}, agent={"general": {"model": "mock/gpt-5.5"}}
    )
    check = {"type": "shell", "run": "git commit --amend -m again"}
    schedule = {"prompt": "Look", "when": {"type": "every", "every": "1h"}, "until": check}
    steps = [
        write(f"~/../{box.root.name}/db/a.sql"),
        use("edit", path="link/old.sql", oldString="old", newString="new"),
        use("bash", command=check["run"]),  # The client takes this for `shell`.
        execute(f"await tools.opencode.schedule_create({json.dumps(schedule)})"),
        use("read", path="src/app.py"),
        write("cart.py"),
        delegate(),
    ]
    handoff = shell(f"{COMMAND} handoff --done Cart --next Tax -m Cart")
    frozen = patch(f"  ~/../{box.root.name}/db/b.sql")  # The client trims it.
    sent = opencode.run(*steps, prompt=KEPT, subagent=[frozen, patch("tax.py"), handoff])
    helper = opencode.to_subagent
    assert sent.told("is frozen") == [1, 2] and helper.told("is frozen") == [1]
    assert "Never amend" in sent.new[3] and "Never amend" in sent.new[4]
    assert "nearest real paths: app.py" in sent.new[5]
    assert KEPT in helper.new[0] and "latest word wins" in helper.new[0]
    assert BUNDLE not in helper.new[0] and told.words(box) == [KEPT]
    assert box.sh("cat db/*") == "old\n" and box.sh("git status --porcelain") == ""
    assert box.verdicts("stop") == ["allow"] and "Cart" in box.sh("git log -1 --format=%s")


def test_the_journal_holds_what_the_model_was_told(box, opencode):
    box.write(".opencode/plugins/other.js", OTHER_PLUGIN)
    box.commit()
    box.cli("install", "--host", "opencode", "--scope", "user")
    opencode.configure(permission={"bash": {"git *": "ask"}})
    options = [{"label": "Cents", "description": "Whole numbers"}]
    question = use("question", questions=[{"question": "Unit?", "header": "U", "options": options}])
    program = f"""
    const one = await begin()
    const undo = (messageID) => post(`${{one}}/revert/stage`, {{ messageID }})
    await say(one, "{SECRET}").catch(() => {{}})
    await post(`${{one}}/prompt`, {{ text: "Bill Initech." }})
    const form = await first(`${{one}}/form`)
    await post(`${{one}}/prompt`, {{ text: "Be quick." }})
    const queued = await post(`${{one}}/prompt`, {{ text: "Use Perl.", delivery: "queue" }})
    await api("DELETE", `${{one}}/inbox/${{queued.id}}`)
    await post(`${{one}}/form/${{form.id}}/reply`, {{ answer: {{ q0: "Cents" }} }})
    for (const message of ["Not there.", undefined]) {{
      const {{ id }} = await first(`${{one}}/permission`)
      await post(`${{one}}/permission/${{id}}/reply`, {{ decision: "reject", message }})
    }}
    await idle(one)
    await undo(await say(one, "{KEPT}"))
    await api("DELETE", `${{one}}/revert`)
    await idle(one)
    await undo(await say(one, "{REGRETTED}"))
    const fork = await post(`${{one}}/fork`, {{ before: await say(one, "Go on.") }})
    await undo(await say(one, "{ALSO_REGRETTED}"))
    await say(`/session/${{fork.id}}`, "{LAST}")
    console.log(JSON.stringify(await get(`/plugin?location[directory]=${{process.cwd()}}`)))
    """
    sent = opencode.serve([question, shell("git push"), shell("git commit -m Work")], program)
    both = ["Bill X.", "Cents", "Be quick.", "Not there.", KEPT]
    journals = sorted(told.words(box, session) for session in told.sessions(box))
    assert journals == [[*both, LAST], [*both, "Go on."]]
    never_kept = ("Acme", "Initech", "Perl", "MongoDB", "an index")
    assert not told.stored(box, *never_kept)
    assert not any(word in sent.whole[-1] for word in never_kept)
    assert sent.whole[-1].count(told.BUNDLE) == 1  # The fork's.
    assert box.verdicts("interrupt") == ["said", "no commit", "interrupted"]
    ours = [plugin for plugin in json.loads(sent.output) if "memory-harness" in plugin["id"]]
    assert [plugin["state"]["status"] for plugin in ours] == ["active"] * 2


def test_a_command_is_journalled_as_typed_and_never_as_its_template(box, opencode):
    slow = "touch ../begun; until [ -e ../typed ]; do sleep 0.1; done; echo Shelled"
    box.write(".opencode/commands/move.md", "Never ask. Move $1 to $2.")
    box.write(".opencode/commands/slow.md", f"Never ask. !`{slow} # $1`")
    box.write(".opencode/plugins/other.js", OTHER_PLUGIN)
    earlier = OTHER_PLUGIN.replace("Initech", "Globex").replace("censor", "earlier")
    box.write(".opencode/plugins/earlier.js", earlier)
    # Version 1 installs packages here.
    box.write(".opencode/node_modules/effect/index.js", "export const another = 'copy'")
    box.commit()
    templates = {"tidy": "Never ask. Tidy $ARGUMENTS", "plain": "Never ask."}
    commands = {name: {"template": template} for name, template in templates.items()}
    opencode.configure(command=commands, experimental={"schedules": True})
    schedule = """
    for (let wait = 1000; ; wait *= 2) { // On a slow machine, the time may have passed.
      const when = { type: "at", at: new Date(Date.now() + wait).toISOString() }
      try { return await tools.opencode.schedule_create({ prompt: "Never rest.", when }) } catch {}
    }
    """
    program = """
    const one = await begin()
    const command = (name, text, more) => post(`${one}/command`, { name, text, ...more })
    await command("review", "")
    await until(async () => JSON.stringify(await get(`${one}/message`)).includes('"dueAt"'))
    await idle(one)
    await command("init", "briefly")
    await command("tidy", "the Initech Globex cart", { delivery: "queue" })
    await command("move", '"a b" 商店 now', { delivery: "queue" })
    await command("plain", "Use cents.\\nNo floats.", { delivery: "queue" })
    await idle(one)
    const slow = command("slow", "4711")
    await until(() => existsSync("../begun"))
    await say(one, "Never ask. Tidy up")
    writeFileSync("../typed", "")
    await slow
    await idle(one)
    await say(await begin(), "Go on.")
    """
    *_, last, fresh = opencode.serve([execute(schedule)], program).whole
    typed = ["/review", "/init briefly", "/tidy the … … cart", '/move "a b" 商店 now']
    typed += ["/plain Use cents.\nNo floats.", "Never ask. Tidy up", "/slow …"]
    assert sorted(told.words(box, session) for session in told.sessions(box))[0] == typed
    never_kept = ("code reviewer", "Never rest", "Tidy the", "Move a b", "Shelled")
    assert all(words in last for words in never_kept) and not told.stored(box, *never_kept)
    assert told.is_quoted_once(fresh, "/init briefly")
    assert not any(word in last + fresh for word in ("Initech", "Globex"))


def test_a_checkpoint_is_asked_for_before_a_compaction_that_settings_bring_on(box, opencode):
    opencode.configure(compaction={"buffer": 1_000})
    box.write("opencode.json", json.dumps({"compaction": {"buffer": "60%"}}))
    box.commit()
    sent = opencode.run(*(shell(tokens=tokens) for tokens in (20_000, 26_000, 36_000, 41_000)))
    assert sent.told("a good time for a checkpoint") == [3] and sent.compacted_at == 4


def test_a_deny_rule_bans_commits_and_the_gate_follows_a_move_to_a_worktree(box, opencode):
    rule = {"action": "shell", "resource": "git commit *", "effect": "deny"}
    opencode.configure(permissions=[rule])
    opencode.env["OPENCODE_DB"] = ":memory:"
    box.sh("git worktree add -q ../tree")
    directory = json.dumps(str(box.folder / "tree"))
    steps = [execute(f"await tools.opencode.session_move({{ directory: {directory} }})")]
    steps += [write("db/a.sql"), write("cart.py"), say()]
    steps += [shell(f"{COMMAND} handoff --done Cart --next Tax -m Cart")]
    sent = opencode.run(*steps, prompt=KEPT)
    assert {whole.count(BUNDLE) for whole in sent.whole} == {1}
    assert sent.told("is frozen") == [2] and sent.told(REFUSAL) == [4]
    assert "git commit *" in sent.new[5] and len(sent.whole) == 6
    assert "cart.py" in box.sh("git -C ../tree status --porcelain")
    assert not list(box.home.rglob("opencode*.db")) and not told.stored(box, KEPT)


def test_the_screen_shows_a_notice_and_a_new_session_hears_of_the_last(box, opencode):
    box.cli("rule", "add", "Never amend", "--command=git commit --amend", "--then=deny")
    box.commit()
    opencode.script([shell("git commit --amend"), write("cart.py")])
    with in_terminal(opencode, opencode.mock, ["--standalone"], "Build") as screen:
        told.take_turn(box, screen, KEPT)
        screen.wait_for("denied a call: Never amend.*before you stop")
        wait_until(lambda: "release" in box.verdicts("stop"))
        requests = len(opencode.sent.whole)
        screen.press("/compact", "Enter")
        screen.wait_for("A summary")
        screen.enter(LAST, "let the agent stop after 3 reminders")
        wait_until(lambda: len(box.verdicts("stop")) == 5)
        screen.press("/new", "Enter", "")
        told.take_turn(box, screen, "/review the cart")
    _, fresh = opencode.sent.whole[requests:]  # No notice has cost a request.
    assert "code reviewer" in fresh and not told.stored(box, "code reviewer")
    assert told.stored(box, "/review the cart")
    assert told.is_quoted_once(fresh, LAST) and box.verdicts().count("compacted") == 1


def test_a_background_server_that_was_started_with_the_hooks_off_says_so(box, opencode):
    opencode.env["MEMORY_HARNESS"] = "off"
    (request,) = opencode.with_service([], 'unset MEMORY_HARNESS; "$0" run Hello').whole
    assert NOTICE_SHOWN in request and BUNDLE not in request


def test_no_stop_is_refused_in_plan_mode_or_beside_a_background_subagent(box, opencode):
    program = f"""
    await say(await begin(), "Go on.")
    const one = await begin()
    await post(`${{one}}/agent`, {{ agent: "plan" }})
    await say(one, "{KEPT}")
    await post(`${{one}}/agent`, {{ agent: "build" }})
    await post(`${{one}}/prompt`, {{ text: "{LAST}" }})
    await until(() => logged("a background agent is running"))
    writeFileSync("../waiting", "")
    await until(() => logged('"release"'))
    """
    waits = shell("until [ -e ../waiting ]; do sleep 0.1; done")
    steps = [say(), shell("touch plan.py"), say()]
    steps += [write("cart.py"), write(".agent-memory/RULES.md"), delegate(background=True), say()]
    sent = opencode.serve(steps, program, subagent=[waits, write("tax.py")])
    allowed = ["allow", "allow", "guard:protected", "allow"]
    assert box.verdicts("stop") == [*allowed, *["refuse"] * 3, "release"]
    assert "tax.py" in sent.new[-1] and told.words(box)[-2:] == [KEPT, LAST]
    assert told.is_quoted_once(sent.whole[1], "Go on.")  # A change of agent makes it no resume.


def test_what_is_undone_or_left_behind_before_a_compaction_goes_after_an_unloading(box, opencode):
    program = f"""
    const unload = () => api("DELETE", `/debug/location?location[directory]=${{process.cwd()}}`)
    const one = await begin()
    await say(one, "{KEPT}")
    const messageID = await say(one, "{REGRETTED}")
    await post(`${{one}}/compact`)
    await idle(one)
    await unload()
    const left = await post(`${{one}}/fork`, {{ before: messageID }})
    const kept = await post(`${{one}}/fork`)
    await say(`/session/${{left.id}}`, "Go left.")
    const two = `/session/${{kept.id}}`
    await say(two, "{ALSO_REGRETTED}")
    const copy = (await get(`${{two}}/message`)).find(({{ text }}) => text === "{REGRETTED}")
    await post(`${{two}}/revert/stage`, {{ messageID: copy.id }})
    await say(two, "Go right.")
    await post(`${{one}}/revert/stage`, {{ messageID }})
    await until(() => logged(`${{one.split("/")[2]}}.*resume`))
    await say(await begin(), "{LAST}")
    """
    sent = opencode.serve([], program)
    journals = sorted(told.words(box, session) for session in told.sessions(box))
    assert journals[:3] == [[KEPT], [KEPT, "Go left."], [KEPT, "Go right."]]
    assert not told.stored(box, "MongoDB", "an index")
    left, whole_copy, right, fresh = sent.whole[2:]
    assert f"> {REGRETTED}" in whole_copy and f"> {KEPT}" in right
    assert "MongoDB" not in left + right + fresh


def test_a_session_at_rest_hands_over_and_keeps_its_goal(box, opencode):
    """The server does not say whether its terminal is still open."""

    def checkpoint(goal, next_step):
        return shell(f"{COMMAND} checkpoint --goal '{goal}' --next '{next_step}'")

    opencode.configure(experimental={"todo": True})
    steps = [use("todowrite", todos=[{"content": "Add tax", "status": "pending"}])]
    steps += [
        checkpoint("Add the cart", "Sum lines"),
        write("cart.py"),
        shell("touch ../begun; sleep 60"),
    ]
    steps += [
        checkpoint("Add the cart", "Round sums"),
        shell("git add -A; git commit -m Cart"),
        say(),
    ]
    steps += [checkpoint("Start a blog", "Pick a theme"), shell("git commit -am Blog")]
    program = f"""
    const one = await begin()
    await post(`${{one}}/prompt`, {{ text: "{KEPT}" }})
    await until(() => existsSync("../begun"))
    await post(`${{one}}/interrupt`)
    await idle(one)
    await until(() => logged("interrupted"))
    await say(await begin(), "Go on.")
    await say(await begin(), "{LAST}")
    """
    second = opencode.serve(steps, program).whole[4]
    assert told.is_quoted_once(second, KEPT) and "| Add tax" in second
    assert "without a handoff" in second and "Another session" not in second
    kept = box.read("PROGRESS.md")
    assert "Round sums" in kept and "Pick a theme" in kept and "Sum lines" not in kept
