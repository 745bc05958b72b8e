"""On OpenCode, the journal holds what the model was told."""

import pytest

from tests.support import told
from tests.support.chat import SUBTASK, say, use
from tests.support.opencode import OpenCode, shell, write
from tests.support.told import ALSO_REGRETTED, KEPT, LAST, REGRETTED, SECRET

# It is loaded after ours.
OTHER_PLUGIN = """
export const Censor = async () => ({
  "chat.message": async (_, { parts: [part] }) => {
    if (part.type !== "text") return
    if (part.text.includes("Acme")) throw new Error("No names")
    part.text = part.text.replace("Initech", "X")
  },
})
"""
TALKING = """
const begin = async () => `/session/${(await post("/session")).id}`
const say = (session, text) => post(session + "/message", words(text))
const idOf = async (session, text) => {
  const messages = await (await get(session + "/message")).json()
  return messages.find(({ parts }) => parts[0]?.text === text).info.id
}
const rename = async (session) => {
  const headers = { "content-type": "application/json" }
  const answer = await get(session, { method: "PATCH", headers, body: '{"title": "Tax"}' })
  if (!answer.ok) throw new Error(await answer.text())
}
const undo = async (session, text) => {
  await post(session + "/revert", { messageID: await idOf(session, text) })
  await new Promise((go) => setTimeout(go, 1000))
}
"""


@pytest.fixture
def opencode(box):
    box.write(".opencode/plugins/other.js", OTHER_PLUGIN)
    return OpenCode(box)


def test_stopped_undone_and_left_behind_prompts_are_erased_and_redone_ones_stay(box, opencode):
    program = f"""
    const first = await begin()
    await say(first, "{SECRET}").catch(() => {{}})
    await say(first, "Bill Initech.")
    await say(first, "{KEPT}")
    await undo(first, "{KEPT}")
    await post(first + "/unrevert")
    await say(first, "{REGRETTED}")
    await undo(first, "{REGRETTED}")
    await say(first, "Go on.")
    const fork = await post(first + "/fork", {{ messageID: await idOf(first, "Go on.") }})
    await rename(`/session/${{fork.id}}`)
    await say(first, "{ALSO_REGRETTED}")
    await undo(first, "{ALSO_REGRETTED}")
    await say(`/session/${{fork.id}}`, "{LAST}")
    """
    sent = opencode.serve([], TALKING + program)
    journals = sorted(told.words(box, session) for session in told.sessions(box))
    assert journals == [["Bill X.", KEPT, LAST], ["Bill X.", KEPT, "Go on."]]
    never_kept = ("Acme", "Initech", "MongoDB", "an index")
    assert not told.stored(box, *never_kept)
    assert not any(word in sent.whole[-1] for word in never_kept)
    assert sent.whole[-1].count(told.BUNDLE) == 1  # The fork's.


def test_a_word_that_a_plugin_takes_out_of_a_command_is_not_journalled(box, opencode):
    box.write(".opencode/plugins/earlier.js", OTHER_PLUGIN.replace("Initech", "किताब"))
    box.write(".opencode/commands/bill.md", "Bill $ARGUMENTS")
    box.write(".opencode/commands/peek in.md", "---\nsubtask: true\n---\nLook at $ARGUMENTS")
    program = """
    const first = await begin()
    await post(first + "/command", { command: "bill", arguments: "Initech and किताब" })
    await post(first + "/command", { command: "peek in", arguments: "the cart" })
    """
    opencode.serve([], TALKING + program)
    (session,) = told.sessions(box)
    assert told.words(box, session) == ["/bill … and …", "/peek in the cart"]


def test_the_bundle_of_a_compaction_stops_quoting_a_prompt_that_is_undone(opencode):
    program = f"""
    const first = await begin()
    await say(first, "{KEPT}")
    await say(first, "{REGRETTED}")
    await post(first + "/summarize", {{ providerID: "mock", modelID: "m" }})
    await say(first, "Go on.")
    await undo(first, "{REGRETTED}")
    await say(first, "{LAST}")
    """
    before, after = opencode.serve([], TALKING + program).whole[-2:]
    assert f"> {REGRETTED}" in before and REGRETTED not in after
    assert after.count(told.BUNDLE) == 1


def test_what_is_typed_on_a_rejection_is_kept_and_so_is_it_for_a_subagent(box, opencode):
    opencode.configure(permission={"bash": "ask", "edit": "ask"})
    task = use("task", description="Look", prompt=SUBTASK, subagent_type="general")
    program = f"""
    const turn = say(await begin(), "{LAST}")
    for (const message of ["Not there.", "No new files."]) {{
      let asked
      await until(async () => ([asked] = await (await get("/permission")).json()).length)
      await post(`/permission/${{asked.id}}/reply`, {{ reply: "reject", message }})
    }}
    await turn
    """
    opencode.serve([write("a.py"), task, say()], TALKING + program, [shell("touch b.txt")])
    assert told.words(box) == [LAST, "Not there.", "No new files."]


def test_a_session_that_is_kept_in_memory_leaves_no_words(box, opencode):
    opencode.env["OPENCODE_DB"] = ":memory:"
    assert KEPT in opencode.run(prompt=KEPT).whole[0]
    assert not list(box.home.rglob("opencode*.db")) and not told.stored(box, KEPT)


def test_the_last_words_reach_a_new_session_in_the_same_process(opencode):
    program = f"""
    await say(await begin(), "{KEPT}")
    await say(await begin(), "{LAST}")
    """
    assert told.is_quoted_once(opencode.serve([], TALKING + program).whole[-1], KEPT)
