"""On pi, the journal holds what the model was told."""

import pytest

from tests.support import told
from tests.support.chat import say
from tests.support.pi import Pi, shell
from tests.support.told import BUNDLE, KEPT, LAST, REGRETTED, SECRET

# It is loaded after ours. RPC has no command for /tree, so it also moves as that does.
OTHER_EXTENSION = """
export default function (pi) {
  pi.on("input", ({ text }) => {
    if (text.includes("Acme")) return { action: "handled" }
    if (text.includes("Initech")) return { action: "transform", text: text.replace("Initech", "X") }
  })
  let left
  const move = (name, target) => pi.registerCommand(name, { handler: async (words, ctx) => {
    const id = target(ctx.sessionManager.getBranch(), words)
    left = ctx.sessionManager.getLeafId()
    await ctx.navigateTree(id)
  } })
  move("before", (branch, words) => branch.find((e) => JSON.stringify(e).includes(words)).id)
  move("return", () => left)
}
"""


@pytest.fixture
def pi(box):
    box.write(".pi/extensions/other.js", OTHER_EXTENSION)
    box.write(".pi/prompts/tidy.md", "Never ask. Tidy $ARGUMENTS")
    return Pi(box)


def turn(message):
    return {"type": "prompt", "message": message}, "agent_settled"


def handled(message, **more):
    return {"type": "prompt", "message": message, **more}, "prompt"


def test_a_swallowed_or_dequeued_prompt_stays_out_and_a_rewritten_one_is_kept_as_sent(box, pi):
    sent = pi.converse(
        [say(), shell("sleep 5")],
        handled(SECRET),
        turn("Bill Initech."),
        ({"type": "prompt", "message": "/tidy the cart"}, "tool_execution_start"),
        handled(REGRETTED, streamingBehavior="steer"),
        ({"type": "clear_queue"}, "clear_queue"),
        ({"type": "steer", "message": KEPT}, "agent_settled"),
    )
    assert told.words(box) == ["Bill X.", "/tidy the cart", KEPT] and KEPT in sent.whole[-1]
    never_kept = ("Acme", "Initech", "MongoDB")
    assert not told.stored(box, *never_kept)
    assert not any(word in sent.whole[-1] for word in never_kept)


def test_the_journal_follows_a_move_in_the_tree_and_a_return(box, pi):
    pi.converse(
        [], turn(KEPT), turn("/tidy the cart"), turn(REGRETTED), handled("/before Never ask")
    )
    assert told.words(box) == [KEPT] and not told.stored(box, "MongoDB")
    steps = [turn(KEPT), turn("/tidy the cart"), handled("/before Tidy the"), turn(REGRETTED)]
    sent = pi.converse([], *steps, handled("/return"), turn(LAST))
    # The first is the last word of the session before.
    assert told.words(box) == [KEPT, KEPT, "/tidy the cart", LAST]
    assert sent.whole[-1].count(BUNDLE) == 1 and "Tidy the cart" in sent.whole[-1]


def test_a_move_to_before_the_bundle_brings_it_again(box, pi):
    sent = pi.converse([], turn(REGRETTED), handled("/before boot bundle"), turn(LAST))
    assert sent.whole[-1].count(BUNDLE) == 1 and told.words(box) == [LAST]


def test_a_fork_from_an_earlier_message_inherits_only_what_came_before(box, pi):
    def fork(row):
        return {"type": "fork", "entryId": row["data"]["messages"][1]["entryId"]}

    listing = {"type": "get_fork_messages"}, "get_fork_messages"
    pi.converse([], turn(KEPT), turn(REGRETTED), listing, (fork, "fork"), turn(LAST))
    journals = sorted(told.words(box, session) for session in told.sessions(box))
    assert journals == [[KEPT, LAST], [KEPT, REGRETTED]]


def test_a_run_with_no_session_leaves_no_words(box, pi):
    sent = pi.run(prompt=KEPT, arguments=("--no-session",))
    assert KEPT in sent.whole[0] and BUNDLE in sent.whole[0] and not told.stored(box, KEPT)


def test_the_last_words_reach_a_new_session_in_the_same_process(pi):
    sent = pi.converse([], turn(KEPT), ({"type": "new_session"}, "new_session"), turn(LAST))
    assert told.is_quoted_once(sent.whole[-1], KEPT)
