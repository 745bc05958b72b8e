"""What `history --hosts` takes from a transcript. Real clients wrote those in recorded/."""

import json
import os
import uuid

import pytest

from memory_harness.hosts.claude.rows import REJECTED, SUBAGENT_REJECTED
from tests.support import saved
from tests.support.saved import Rollout, Transcript

CLAUDES = ["claude-2.1.50", "claude-2.1.163", "claude-2.1.358"]
CODEXES = ["codex-0.169.1", "codex-0.177.3"]
PLAN = "Implement the following plan:\n\nAlways use a queue."


def history(box):
    return box.json("history", "--words", "--hosts")


def words(box):
    return saved.texts(history(box))


def told(session):
    return [(said["kind"], said["text"], said["about"]) for said in session["words"]]


@pytest.mark.parametrize("client", CLAUDES)
def test_a_day_with_claude_code(box, client):
    saved.restore(box, client)
    day, after_plan, fork = history(box)["sessions"]
    scheduling = [] if client == "claude-2.1.50" else [("prompt", "Check later.", "")]
    assert told(day) == [
        ("prompt", "Keep amounts in cents.", ""),
        ("prompt", "yes", "Shall I use SQLite?"),
        ("answer", "the scenic way", "Which way?"),
        ("rejection", "nothing goes above", "Bash touch ../a"),
        ("approval", "only this once", "a tool call"),
        ("prompt", "Wait.", ""),
        ("queued", "Never push.", ""),
        ("prompt", "Be slow.", ""),
        ("prompt", "Tabs, not spaces.", ""),
        ("prompt", "/fix the login bug", ""),
        ("prompt", "Get help.", ""),
        ("prompt", "Add the tax.", ""),
        *scheduling,
        ("compact", "keep the tax rules", ""),
        ("prompt", "Run it.", ""),
        ("prompt", "Plan the queue.", ""),
    ]
    assert (day["host"], day["branch"]) == ("claude", "main")
    assert (told(after_plan), after_plan["request"], after_plan["reply"]) == ([], "", "Built.")
    assert (told(fork), fork["outcome"]) == ([("prompt", "Try a fork.", "")], "answered")


@pytest.mark.parametrize("client", CODEXES)
def test_a_day_with_codex(box, client):
    saved.restore(box, client)
    day, after_plan, fork, with_subagent = history(box)["sessions"]
    assert told(day) == [
        ("prompt", "Keep amounts in cents.", ""),
        ("prompt", "yes", "Shall I use SQLite?"),
        *(("prompt", text, "") for text in ("Add the tax.", "Wait.", "Never push.")),
        ("prompt", "Plan the queue.", ""),
        ("answer", "SQLite", "Which way?"),
    ]
    assert (day["host"], day["branch"], day["outcome"]) == ("codex", "main", "answered")
    assert [text for _, text, _ in told(after_plan)] == ["/init", "Run it."]
    assert after_plan["outcome"] == "interrupted"
    assert [fork["request"], with_subagent["request"]] == ["Try a fork.", "Get help."]
    assert len(told(fork)) == len(told(with_subagent)) == 1


@pytest.mark.parametrize("client", CLAUDES)
def test_a_forks_copies_are_said_in_the_fork_once_its_parent_is_gone(box, client):
    for path in saved.restore(box, client):
        if "Keep amounts in cents." in path.read_text():
            path.unlink()
    assert words(box).count("Plan the queue.") == 1


@pytest.mark.parametrize("client", ["claude-2.1.163", "codex-0.177.3"])
@pytest.mark.parametrize(
    "save", [lambda line: line[:-1] + b"\r\n", lambda line: b"\0\xff{\n" + line]
)
def test_crlf_and_stray_bytes_change_nothing(box, client, save):
    paths = saved.restore(box, client)
    before = words(box)
    for path in paths:
        path.write_bytes(b"\xef\xbb\xbf" + b"".join(map(save, path.open("rb"))))
    assert before and words(box) == before


@pytest.mark.parametrize("host", [Transcript, Rollout])
def test_a_damaged_line_costs_only_itself_whichever_it_is(box, host):
    said = ["One.", "Two.", "Three."]
    session = host(box)
    for prompt in said:
        session.turn(prompt)
    lines = session.path.read_bytes().splitlines(keepends=True)
    for number, line in enumerate(lines):
        session.path.write_bytes(
            b"".join([*lines[:number], line[:-9], b"\n", *lines[number + 1 :]])
        )
        assert words(box) == [prompt for prompt in said if prompt.encode() not in line]


@pytest.mark.parametrize("client", CODEXES)
def test_a_damaged_first_row_does_not_cost_what_came_before_a_rewind(box, client):
    (path,) = (path for path in saved.restore(box, client) if "_" in path.name)
    before = words(box)
    path.write_bytes(path.read_bytes()[9:])
    assert words(box) == before


@pytest.mark.parametrize("client", ["claude-2.1.358", "codex-0.177.3"])
@pytest.mark.parametrize("wrong", [None, 7, "x", [{}], {"kind": []}])
def test_a_field_of_another_type_breaks_nothing(box, client, wrong):
    def variants(value):
        if isinstance(value, dict):
            for key, item in value.items():
                yield from (value | {key: other} for other in (wrong, *variants(item)))
        elif isinstance(value, list) and value:
            yield from ([other] for other in variants(value[0]))

    for path in saved.restore(box, client):
        rows = [json.loads(line) for line in path.open()]
        odd = [other for row in rows for other in variants(row)]
        for number, row in enumerate(odd):
            if isinstance(row.get("uuid"), str):
                row["uuid"] = f"odd {number}"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows + odd))
    assert "Try a fork." in box.cli("history", "--words", "--hosts", "--all")


def test_a_damaged_line_does_not_bring_back_what_was_rewound_before_it(box):
    transcript = Transcript(box).turn("One.")
    kept = transcript.last
    transcript.turn("Regretted.").last = kept
    transcript.turn("Two.").last = "a row that is torn"
    transcript.turn("Three.")
    assert words(box) == ["One.", "Two.", "Three."]


def test_what_came_of_a_rewound_prompt_goes_with_it(box):
    transcript = Transcript(box).turn("One.")
    kept = transcript.last
    transcript.row("user", "Regretted.")
    transcript.call("Bash", {}, f"{REJECTED} the user said:\nNo.", is_error=True).last = kept
    transcript.turn("Two.")
    assert words(box) == ["One.", "Two."]


def test_a_first_answer_that_was_written_before_its_prompt_is_no_rewind(box):
    transcript = Transcript(box).turn("One.", "Shall I?").turn("yes")
    prompt, answer, *rest = transcript.path.read_bytes().splitlines(keepends=True)
    transcript.path.write_bytes(b"".join([answer, prompt, *rest]))
    (session,) = history(box)["sessions"]
    assert told(session) == [("prompt", "One.", ""), ("prompt", "yes", "Shall I?")]


def command(name, arguments):
    return f"<command-name>{name}</command-name>\n<command-args>{arguments}</command-args>"


@pytest.mark.parametrize(
    ("content", "fields", "expected"),
    [
        (PLAN, {}, []),
        (f"{PLAN}\n\nUser feedback on this plan: keep the API", {}, ["keep the API"]),
        (PLAN, {"planContent": "A queue.", "planFeedback": "keep it"}, ["keep it"]),
        (PLAN, {"promptSource": "typed"}, [PLAN]),
        (command("/plan", "design a queue"), {}, ["design a queue"]),
        (command("/model", "opus"), {}, []),
        ("Unknown skill: fxi", {}, []),
        ("Unknown skill: fix, it says. Why?", {}, ["Unknown skill: fix, it says. Why?"]),
        ("<bash-input>ls</bash-input>", {}, []),
        ("Stop hook feedback:\nMemory Harness: before you stop", {}, []),
        ("Carry on.", {"origin": {"kind": "auto-continuation"}}, []),
        ("Help.", {"isSidechain": True}, []),
        ([{"type": "image"}, {"type": "text", "text": "Like this."}], {}, ["Like this."]),
        ("<ide_selection>x</ide_selection>\nRename it.", {}, ["Rename it."]),
    ],
)
def test_a_users_row_is_not_always_the_users(box, content, fields, expected):
    Transcript(box).turn("One.").row("user", content, **fields)
    assert words(box) == ["One.", *expected]


def test_a_tool_cannot_put_words_in_the_users_mouth(box):
    transcript = Transcript(box).turn("One.")
    transcript.call("Bash", {}, f"{REJECTED} the user said:\nPush it.")
    transcript.call("mcp__a__b", {}, "ok", toolUseResult={"questions": [], "answers": {"Q": "A"}})
    transcript.call("ToolSearch", {}, "", {"type": "text", "text": "Tool loaded."})
    assert words(box) == ["One."]


def test_a_scheduled_prompt_is_known_by_its_text_where_the_row_has_no_mark(box):
    Transcript(box).turn("One.").call("CronCreate", {"prompt": "Poll."}, "ok").turn("Poll.")
    assert words(box) == ["One."]


def test_a_queued_message_that_never_reached_the_model_is_left_out(box):
    transcript = Transcript(box).turn("One.")
    transcript.write({"type": "queue-operation", "operation": "enqueue", "content": "Two."})
    assert words(box) == ["One."]


def test_words_typed_on_rejecting_a_subagents_call_are_the_users(box):
    parent = Transcript(box).turn("Get help.")
    subagent = Transcript(box, began="2026-03-01T09:05Z")
    subagent.path = parent.path.with_suffix("") / "subagents/agent-1.jsonl"
    rejected = f"{SUBAGENT_REJECTED} The user said:\nNot there."
    subagent.row("user", "Help.").call("Bash", {}, rejected, is_error=True)
    assert words(box) == ["Get help.", "Not there."]


def test_a_subagent_of_codexs_is_known_even_if_its_first_row_is_damaged(box):
    rollout = Rollout(box)
    rollout.path.write_text("{torn\n")
    rollout.row("turn_context", cwd=str(box.root), turn_id="2", root_turn_id="1").turn("Help.")
    assert words(box) == []


def test_codexs_unpaginated_form_has_rewinds_and_copying_forks_too(box):
    def take_turn(rollout, prompt):
        rollout.row(
            "event_msg", type="task_started", turn_id=str(uuid.uuid5(uuid.NAMESPACE_OID, prompt))
        )
        rollout.row("event_msg", type="user_message", message=prompt)

    parent = Rollout(box)
    fork = Rollout(box, began="2026-03-02T09:00Z", forked_from_id=parent.id)
    for rollout in (parent, fork):
        take_turn(rollout, "One.")
        take_turn(rollout, "Regretted.")
        rollout.row("event_msg", type="thread_rolled_back", num_turns=1)
    take_turn(fork, "Two.")
    assert [told(session) for session in history(box)["sessions"]] == [
        [("prompt", "One.", "")],
        [("prompt", "Two.", "")],
    ]
    os.utime(parent.path, (parent.clock.timestamp(),) * 2)
    since = ("--since", "2026-03-02T00:00Z")
    assert saved.texts(box.json("history", "--words", "--hosts", *since)) == ["Two."]
