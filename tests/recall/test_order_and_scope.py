"""What `recall` puts first, what it counts as one result, and `--since` and `--mine`."""

import json
import os
import shlex

import pytest
from mcp.server.mcpserver.exceptions import ToolError

from memory_harness.journal import entries
from memory_harness.mcp_server import Tools
from tests.support.sandbox import progress

SENTENCE = (
    "Add the invoice page, with a table of the lines and a link to the PDF. From now on, store "
    "amounts as whole numbers, because the accountant found rounding errors last year."
)
WIRED = "Wired the payment gateway"
LESSONS = ".agent-memory/lessons.md"
RULES = ".agent-memory/RULES.md"


def commit(box, *messages, **env):
    for message in messages:
        box.sh(f"git commit -q --allow-empty -m {shlex.quote(message)}", **env)


def say(agent, words, answer="Done."):
    agent.prompt(words)
    assert agent.stop(answer).raw == ""


def texts(box, *arguments, **options):
    return [hit["text"] for hit in box.json("recall", *arguments, **options)]


@pytest.mark.parametrize("query", ["amounts", "store amounts", "how do we keep amounts?"])
def test_the_users_sentence_comes_before_short_commits(box, agent, query):
    say(agent, SENTENCE)
    commit(box, "Keep logs", *(f"Show amounts {n}" for n in range(6)), "Store amounts of stock")
    assert SENTENCE in texts(box, query)[0]


def test_what_is_in_force_comes_first_then_the_user_then_history(box, agent):
    say(agent, SENTENCE)
    commit(box, "Store amounts")
    box.write("DECISIONS.md", "## D-1: Store amounts as floats\n- Status: superseded\n")
    box.cli("rule", "add", f"Store amounts with a currency, {'and with care, ' * 30}always")
    found = box.json("recall", "store amounts")
    assert "with a currency" in found[0]["text"] and SENTENCE in found[1]["text"]
    assert {hit["path"].partition(":")[0] for hit in found[2:]} == {"commit", "DECISIONS.md"}
    scores = [hit["score"] for hit in found]
    assert scores == sorted(scores, reverse=True)


def test_rules_that_share_one_common_word_do_not_push_the_user_out(box, agent):
    say(agent, SENTENCE)
    box.write(RULES, "".join(f"- Store log{n}\n" for n in range(8)))
    assert SENTENCE in texts(box, "store amounts")[0]
    *rules, last = texts(box, "store")
    assert len(rules) == 4 and all("[rule]" in rule for rule in rules) and SENTENCE in last


def test_a_rule_of_any_place_comes_first_and_a_dropped_one_not_at_all(box, agent):
    say(agent, "The kestrel is back")
    box.cli("rule", "add", "Cage the kestrel")
    box.commit()
    box.sh("git worktree add -q ../tree -b side")
    tree = box.folder / "tree"
    (caged,) = (rule for rule in box.json("rule", "list") if "Cage" in rule["text"])
    box.cli("rule", "drop", caged["id"], cwd=tree)
    box.cli("rule", "add", "Feed the kestrel", cwd=tree)
    box.cli("rule", "add", "Ring the kestrel", "--local")
    box.cli("rule", "add", "Watch the kestrel", "--user")
    *rules, users = box.json("recall", "kestrel", "-k", "9")
    assert "is back" in users["text"] and "Cage" in box.read(RULES)
    by_verb = {hit["text"].partition("] ")[2].lstrip("- ").split()[0]: hit for hit in rules}
    assert set(by_verb) == {"Feed", "Ring", "Watch"}
    assert by_verb["Feed"]["place"] == "memory-harness rule list"


def test_only_the_latest_day_of_a_progress_log_is_in_force(box, agent):
    say(agent, "The kestrel is back")
    days = "## 2026-01-01\n- Kestrel hatched\n\n## 2026-01-02\n- Kestrel flew\n"
    box.write("PROGRESS.md", f"# Log\n\n{days}")
    assert [text.split()[-1] for text in texts(box, "kestrel")] == ["flew", "back", "hatched"]


def test_a_line_in_many_checkpoints_and_commits_is_one_result(box, agent):
    for count in range(5):
        done = "".join(f"- Part {n}\n" for n in range(count))
        agent.checkpoint(more=f"\n## Done\n- {WIRED}.\n{done}")
    commit(box, WIRED, f"{WIRED}\n\nSigned-off-by: Someone", "Retry the gateway")
    assert [hit["path"][:7] for hit in box.json("recall", "gateway")] == ["PROGRES", "commit:"]
    agent.checkpoint()
    assert sorted(WIRED in text for text in texts(box, "gateway")) == [False, True]


def test_a_commit_that_adds_to_a_copy_is_a_result_of_its_own(box):
    box.cli("remember", "lesson", WIRED, "--keywords", "cards")
    commit(box, WIRED, f"{WIRED}\n\nBoth gateways time out.")
    lesson, other = texts(box, "gateway")
    assert "keywords" in lesson and "time out" in other


def test_commits_with_one_subject_and_different_bodies_stay_apart(box):
    commit(box, *(f"Raise the gateway timeout\n\nNow {n} seconds." for n in (30, 90)))
    commit(
        box, "Raise the gateway timeout\n\nNow 90 seconds.\n\n(cherry picked from commit abc1234)"
    )
    assert sorted(text.split("\n")[2] for text in texts(box, "gateway")) == [
        "Now 30 seconds.",
        "Now 90 seconds.",
    ]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [("Todo\n- [ ]", "Todo\n- [x]"), ("Done\n-", "Blocked on the vendor\n-")],
)
def test_of_an_item_whose_state_changed_the_later_state_is_given(box, agent, earlier, later):
    for state in (earlier, later):
        agent.checkpoint(more=f"\n## {state} Rotate the osprey key\n")
    agent.checkpoint()
    commit(box, "Hang the osprey key on its nail by the door")  # It may rank between the two.
    (found,) = texts(box, "osprey", "-k1")
    assert later.replace("\n", ": ") in found


def test_the_same_words_in_another_setting_are_no_copy(box, agent):
    say(agent, "Never do these:\n- Use Redis for carts\n- Skip a review")
    say(agent, "Use Redis for carts.")
    box.write(".agent-memory/notes/a.md", "# Mistakes\n- Guess\n- Use Redis for carts\n")
    box.write(LESSONS, "## Staging\n- Restart nginx\n## Never in production\n- Restart nginx\n")
    assert len(texts(box, "redis")) == 3 and len(texts(box, "nginx")) == 2


def test_a_line_in_the_progress_of_many_branches_is_one_result(box):
    for name in ("one", "two", "three"):
        done = progress(more=f"\n## Done\n- {WIRED}\n- Part {name}\n")
        box.write(f".agent-memory/branches/{name}/PROGRESS.md", done)
    assert len(texts(box, "gateway")) == 1


def test_entries_that_share_a_line_stay_apart(box):
    for title in ("Sessions in SQLite", "Queue in Postgres"):
        box.cli("decide", title, "--why", "Simple", "--rejected", "Redis: one more service")
    box.write(".agent-memory/notes/a.md", "# Staging\nNo Redis.\n# Production\nNo Redis.\n")
    assert len(texts(box, "redis")) == 4


def test_words_that_became_a_rule_or_were_said_twice_are_one_result(box, agent):
    for speaker in (agent, box.agent()):
        say(speaker, "Never feed the kestrel.")
    assert len(texts(box, "kestrel")) == 1
    box.cli("rule", "add", "Never feed the kestrel", "--why", "It bites")
    assert [text[:6] for text in texts(box, "kestrel")] == ["[rule]"]
    assert ["the user" in text for text in texts(box, "kestrel", "--mine")] == [True]


def test_a_short_answer_is_found_by_its_question(box, agent):
    say(agent, "Plan the mail.", "Shall receipts go by Postmark, or by Mailgun?")
    say(agent, "the second", "Switched the newsletter.")
    say(agent, "ok")
    (found,) = texts(box, "mailgun receipts")
    assert "the user answered" in found and found.endswith("Mailgun?\n> the second")
    assert texts(box, "newsletter", "--mine") == []


@pytest.mark.parametrize(
    "question",
    ["Which queue?\n1. RabbitMQ\n2. Kafka", "**Kafka or not?** Either works.", "هل نستخدم Kafka؟"],
)
def test_a_question_need_not_end_the_reply(box, agent, question):
    say(agent, "Plan the queue.", question)
    say(agent, "the second")
    (found,) = texts(box, "kafka", "--mine")
    assert found.endswith("> the second")


def test_a_new_sessions_first_words_do_not_answer_the_last_ones_question(box, agent):
    say(agent, "Plan the queue.", "Shall I use Kafka?")
    agent.end()
    morning = box.agent()
    morning.start()
    say(morning, "gift wrap today")
    assert texts(box, "kafka", "--mine") == []


def test_a_question_mark_in_a_link_or_in_code_asks_nothing(box, agent):
    say(agent, "Publish it.", "The osprey is at https://x.test/p?id=3, and uses `a ? b : c`.")
    say(agent, "thanks")
    assert texts(box, "osprey", "--mine") == []


def test_the_open_prompt_is_left_out_of_a_search_in_another_worktree(box, agent):
    box.sh("git worktree add -q ../tree -b side")
    tree = box.folder / "tree"
    agent.prompt("What did I say about amounts?")
    assert texts(box, "amounts", cwd=tree)
    assert texts(box, "amounts", cwd=tree, CLAUDE_CODE_SESSION_ID=agent.id) == []


def test_the_open_prompt_is_left_out_for_its_own_session_only(box, agent):
    say(agent, SENTENCE)
    agent.prompt("What did I say about amounts?")
    own = agent.run("recall", "amounts")
    assert SENTENCE in own and "What did I say" not in own
    assert "What did I say" in box.cli("recall", "amounts")
    agent.stop()
    assert "What did I say" in agent.run("recall", "amounts")


def test_a_process_of_the_clients_needs_no_session_id_to_leave_the_prompt_out(box):
    agent = box.agent(pid=os.getppid())
    agent.start()
    agent.prompt("What did I say about amounts?")
    assert "Nothing matches" in Tools(lambda: box.project).recall("amounts")
    agent.end()
    assert "What did I say" in Tools(lambda: box.project).recall("amounts")


def test_each_place_can_be_opened_or_run_from_a_subfolder(box, agent):
    say(agent, "Kestrel one")
    agent.checkpoint("Kestrel two")
    agent.checkpoint()
    commit(box, "Kestrel three")
    box.cli("rule", "add", "Kestrel four", "--local")
    box.cli("remember", "lesson", "Kestrel five")
    box.write("src/a.py", "")
    folder = box.root / "src"
    lines = box.cli("recall", "kestrel", cwd=folder).splitlines()
    assert len(lines) == 10
    for place, text in zip(lines[::2], lines[1::2], strict=True):
        if place.startswith("memory-harness "):
            shown = box.cli(*place.split()[1:], cwd=folder)
        elif place.startswith("git "):
            shown = box.sh(place, cwd=folder)
        else:
            path, _, line = place.rpartition(":")
            shown = "".join((folder / path).read_text().splitlines()[int(line) - 1 :])
        assert f"Kestrel {text.partition('Kestrel ')[2].split()[0]}" in shown


def test_words_from_a_worktree_that_is_gone_are_found_and_can_be_read(box):
    box.sh("git worktree add -q ../tree -b side")
    agent = box.agent()
    agent.cwd = box.folder / "tree"
    agent.start()
    say(agent, "Hello")
    say(agent, SENTENCE)
    box.sh("git worktree remove --force ../tree")
    (hit,) = box.json("recall", "accountant")
    assert SENTENCE in box.cli(*hit["place"].split()[1:])
    assert SENTENCE in box.read(hit["path"]).split("\n")[hit["line"] - 1]


def test_a_fork_adds_no_copy_of_its_parents_words(box, agent):
    say(agent, SENTENCE, "Told the accountant.")
    copied = [row.changed(copied_from=agent.id) for row in entries.read(box.project, agent.id)]
    entries.replace(box.project, "fork", copied)
    assert len(texts(box, "accountant")) == 2


def test_a_branch_that_has_no_progress_file_is_sent_to_the_one_that_it_reads(box):
    box.configure("memory.per_branch = true")
    box.write("PROGRESS.md", progress("Feed the kestrel."))
    box.sh("git commit -qam Plan; git checkout -qb side")
    assert [hit["path"] for hit in box.json("recall", "kestrel")] == ["PROGRESS.md"]


def test_since_keeps_what_is_dated_from_then_on_and_says_what_it_cannot_date(box, agent):
    say(agent, "Kestrel said")
    agent.checkpoint("Kestrel sealed")
    commit(box, "Kestrel old commit", GIT_COMMITTER_DATE="2020-03-01T12:00:00")
    commit(box, "Kestrel new commit")
    box.cli("rule", "add", "Kestrel rule")
    box.cli("task", "add", "Kestrel task")
    box.write("DECISIONS.md", "## D-1: Kestrel old decision (2020-03-01)\n")
    box.write(LESSONS, "- 2020-03-02: Kestrel lesson\n- Kestrel undated, until 2099-01-01\n")
    box.write(".agent-memory/notes/a.md", "# 2020-03-05\nKestrel note\n")

    def since(date):
        warning, _, listed = box.cli(
            "recall", "kestrel", "-k20", "--since", date, "--json"
        ).partition("\n")
        assert "have no date" in warning
        return {hit["text"].partition("Kestrel ")[2].split()[0] for hit in json.loads(listed)}

    assert since("yesterday") == {"said", "sealed", "new", "rule", "task"}
    assert since("2020-03-02T23:00") == since("yesterday") | {"lesson", "note"}
    assert since("2020-03-01") == since("2020-03-02") | {"old"}
    assert texts(box, "said", "--since", "1h") and not texts(box, "said", "--since", "2099-01-01")


def test_mine_has_only_the_users_words_on_the_command_and_the_tool(box, agent):
    say(agent, "The kestrel is back", "I saw the kestrel.")
    box.cli("remember", "lesson", "Kestrels hover")
    tools = Tools(lambda: box.project)
    for said in (box.cli("recall", "kestrel", "--mine"), tools.recall("kestrel", mine=True)):
        assert "is back" in said and "I saw" not in said and "hover" not in said
    assert "Nothing matches" in tools.recall("kestrel", since="2099-01-01")


def test_a_bad_date_or_mine_without_journals_gets_the_cause_and_the_fix(box):
    box.configure("bundle.requests = false")
    tools = Tools(lambda: box.project)
    assert "bundle.requests is false" in box.cli("recall", "cart", "--mine", status=1)
    assert "is not a date" in box.cli("recall", "cart", "--since", "soon", status=2)
    with pytest.raises(ToolError, match="Search without"):
        tools.recall("cart", mine=True)
    with pytest.raises(ToolError, match="Write one such as"):
        tools.recall("cart", since="soon")
