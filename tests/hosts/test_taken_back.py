"""What erases a prompt and what must not, in cases that the tests on the clients do not reach."""

import json

import pytest

from memory_harness import hosts
from tests.support.recorded import Replay, rows

GEMINI = rows("gemini-taken-back")
ESC_BEFORE_AN_ANSWER, ESC_AT_A_CALL, CHAT_RESUME = 23, 29, 39  # Where each begins to remove.


def marks(event):
    return [(said.kind, said.text) for said in event.for_journal if said.kind != "prompt"]


def gemini_after(tmp_path, written):
    session = Replay("gemini", tmp_path)
    session.write(*written)
    session.event("stop")
    return session


def user(message_id, sent, typed=None):
    row = {"id": message_id, "type": "user", "content": [{"text": sent}]}
    return row | {"displayContent": [{"text": typed}]} if typed else row


def answer(message_id):
    return {"id": message_id, "type": "gemini", "content": "ok"}


@pytest.mark.parametrize(
    ("start", "end", "erased"),
    [
        (ESC_BEFORE_AN_ANSWER, ESC_BEFORE_AN_ANSWER + 1, ["W_slow SLOW"]),
        (ESC_AT_A_CALL, ESC_AT_A_CALL + 1, []),
        (CHAT_RESUME, None, ["W_eight", "W_seven"]),
    ],
)
def test_gemini_shows_once_which_prompts_it_has_dropped(tmp_path, start, end, erased):
    session = gemini_after(tmp_path, GEMINI[:start])
    session.write(*GEMINI[start:end])
    assert marks(session.event("session-end")) == [("rewound", words) for words in erased]
    assert marks(session.event("session-end")) == []


def test_what_gemini_compresses_or_drops_from_the_middle_stays(tmp_path):
    session = gemini_after(tmp_path, [user("a", "/tmp is full"), answer("b"), user("c", "Why?")])
    session.write({"$patch": {"removeIds": ["a"]}})
    assert marks(session.event("session-end")) == []
    summary = user("d", "<state_snapshot>A summary.</state_snapshot>")
    session.write(summary, {"$patch": {"removeIds": ["b", "c"]}})
    assert marks(session.event("session-end")) == []


def test_on_gemini_another_hooks_reason_goes_at_the_first_step(tmp_path):
    session = gemini_after(tmp_path, [user("a", "Add tax."), answer("b")])
    session.event("prompt", prompt="Never skip the linter.")
    session.write(user("c", "Never skip the linter.", typed="Add tax."))
    assert marks(session.event("step")) == [("withdrawn", "Never skip the linter.")]


def test_on_gemini_a_hooks_reason_does_not_rewind_its_command_a_second_time(tmp_path):
    turn = [user("a", "Tidy up.", "/tidy"), answer("b"), user("c", "Lint.", "/tidy"), answer("d")]
    session = gemini_after(tmp_path, turn)
    session.write({"$rewindTo": "a"})
    assert marks(session.event("session-end")) == [("rewound", "/tidy")]


@pytest.mark.parametrize(
    ("row", "kind", "is_blocked"),
    [
        ({"type": "user"}, "session-end", False),
        ({"type": "system"}, "session-end", True),
        ({"type": "system"}, "stop", False),
        ({"type": "user", "subtype": "notification"}, "step", True),
    ],
)
def test_on_qwen_a_prompt_with_no_row_and_no_answer_was_blocked(tmp_path, row, kind, is_blocked):
    session = Replay("qwen", tmp_path).begun()
    session.event("prompt", submitted_prompt="Add tax.")
    session.write(row)
    assert marks(session.event(kind)) == ([("blocked", "")] if is_blocked else [])


def test_a_rewind_on_qwen_that_leads_to_no_known_row_erases_nothing(tmp_path):
    session = Replay("qwen", tmp_path).begun()
    prompt = {"uuid": "a", "parentUuid": None, "type": "user"}
    prompt["message"] = {"parts": [{"text": "Add tax."}]}
    session.write(prompt, {"uuid": "b", "parentUuid": "unknown", "subtype": "rewind"})
    assert marks(session.event("session-end")) == []


def test_after_copilot_has_cut_its_transcript_short_an_old_decline_is_not_new(tmp_path):
    session = Replay("copilot", tmp_path).begun()
    session.write(*rows("copilot-declines"))
    before = session.transcript.read_bytes()
    session.write({"type": "a row that is rewound"})
    assert session.event("stop").declined
    session.transcript.write_bytes(before)
    assert session.event("stop").declined == []


def test_a_codex_fork_whose_base_is_gone_erases_nothing(tmp_path):
    day = tmp_path / "sessions/2026/12/29"
    day.mkdir(parents=True)

    def transcript(name, *written):
        path = day / f"rollout-{name}.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in written))
        return str(path)

    def fork_of(base):
        opening = {"history_base": {"thread_id": base, "end_byte_offset": 1}}
        path = transcript("fork", {"type": "session_meta", "payload": opening})
        return codex.parse("prompt", {"session_id": "fork", "transcript_path": path})

    codex = hosts.load("codex")
    message = {"payload": {"turn_id": "t", "item": {"type": "UserMessage"}}}
    parent = transcript("parent", {"type": "session_meta"}, message)
    assert [said.about for said in codex.left_behind(fork_of("parent"), parent)] == ["t"]
    assert codex.left_behind(fork_of("archived"), parent) is None
