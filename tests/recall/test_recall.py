import contextlib
import importlib.util
import json
import sqlite3

import pytest

from memory_harness.recall import offer, shown
from tests.support.clients import HUB_ENV, require

INDEX = ".agent-memory/state/index.sqlite"


def test_every_kind_of_memory_is_found_with_its_place(box, agent):
    box.write(
        ".agent-memory/notes/deep/api.md",
        "# API\n\n" + "Filler words. " * 200 + "\n\nOtters retry.",
    )
    box.cli("task", "add", "Feed the badger")
    agent.checkpoint("Groom the llama.")
    agent.checkpoint("Later.")
    box.sh("git commit -qam 'Tame the walrus'")
    found = {
        word: box.json("recall", word)[0] for word in ("retrying", "badgers", "llama", "walrus")
    }
    assert set(found["retrying"]) == {"path", "line", "text", "score", "place"}
    assert (found["retrying"]["line"], found["retrying"]["text"]) == (5, "API: Otters retry.")
    assert found["badgers"]["path"].endswith("tasks.json")
    assert "checkpoint" in found["llama"]["path"] and found["walrus"]["path"].startswith("commit:")
    assert max(len(hit["text"]) for hit in box.json("recall", "filler")) <= 1_010


@pytest.mark.parametrize(
    ("lesson", "query"),
    [
        ("登录接口需要缓存令牌", "缓存"),
        ("登录接口需要加锁", "锁"),
        ("決済のテストは遅い", "決済"),
        ("결제는 항상 재시도한다", "결제"),
        ("Lock user_store.py first", 'user_store.py "AND'),
        ("Call fetchUserCart once", "cart fetching"),
    ],
)
def test_words_are_found_in_any_script(box, lesson, query):
    box.cli("remember", "lesson", lesson)
    assert any(lesson in hit["text"] for hit in box.json("recall", query))


def test_any_query_is_safe_and_a_batch_gives_a_list_a_line(box):
    queries = [
        '"',
        "NEAR(a b)",
        "head: *",
        "",
        "^-+",
        "a OR",
        "'; DROP TABLE x",
        "\0🎉",
        "x " * 9000,
    ]
    lines = box.cli("recall", "-", "--json", stdin="\n".join(queries)).splitlines()
    assert [type(json.loads(line)) for line in lines] == [list] * len(queries)


@pytest.mark.parametrize(
    "damage", [lambda d: b"junk" * 999, lambda d: d[: len(d) // 2], lambda d: b""]
)
def test_the_index_follows_edits_and_survives_damage(box, damage):
    box.write(".agent-memory/notes/a.md", "heron")
    assert box.json("recall", "heron")
    box.write(".agent-memory/notes/a.md", "egret")
    assert box.json("recall", "egret") and not box.json("recall", "heron")
    box.write(INDEX, damage((box.root / INDEX).read_bytes()))
    assert box.json("recall", "egret")
    box.sh("rm .agent-memory/notes/a.md")
    assert not box.json("recall", "egret")


def test_an_entry_is_offered_once_a_cycle_and_only_when_it_matches_well(box, agent):
    box.write(
        ".agent-memory/notes/pay.md", "Webhooks from Stripe arrive twice; make it idempotent."
    )
    assert agent.prompt("Fix the typo in the footer and make it blue").raw == ""
    assert "Ignore whatever is not relevant" in agent.prompt("Handle the Stripe webhook").context
    assert agent.prompt("Handle the Stripe webhook").raw == ""
    agent.start("compact")
    assert "idempotent" in agent.prompt("Handle the Stripe webhook").context


def test_what_the_bundle_showed_is_not_offered_again(box, agent):
    box.cli("decide", "Sessions in SQLite", "--why", "One file", "--rejected", "Redis: a service")
    prompt = "The product list feels sluggish lately, so maybe put Redis in front of it"
    assert "Rejected: Redis" in agent.prompt(prompt).context
    agent.start("compact")
    assert agent.prompt(prompt).raw == ""


def test_at_most_five_entries_are_offered(box, agent):
    for number in range(8):
        box.write(
            f".agent-memory/notes/{number}.md", f"# Kestrel osprey falcon\n{number} " + "词" * 300
        )
    assert agent.prompt("kestrel osprey falcon").context.count("\n- ") == 5


@pytest.mark.downloads
def test_the_default_model_downloads_finds_a_paraphrase_and_leaves_chinese_to_keywords(box):
    require(importlib.util.find_spec("onnxruntime"), "needs the semantic extra")
    box.cli("remember", "lesson", "Reimburse shoppers within five days")
    box.cli("remember", "lesson", "Compress photographs on upload")
    assert box.json("recall", "customer refund") == []
    box.cli("remember", "lesson", "订单金额以分为单位")
    box.cli("remember", "lesson", "退款须经财务审批")
    by_keyword = box.json("recall", "谁审批退款")
    box.configure("recall.semantic = true")
    empty_cache = HUB_ENV | {"HF_HOME": str(box.folder / "models")}  # So that it has to download.
    said = box.cli("recall", "-", "--json", stdin="customer refund\n谁审批退款", **empty_cache)
    english, chinese = (json.loads(line) for line in said.splitlines() if line.startswith("["))
    assert "Reimburse" in english[0]["text"]
    assert [hit["text"] for hit in chinese] == [hit["text"] for hit in by_keyword] != []
    assert said.count("does not know") == 1


def test_a_model_that_cannot_be_loaded_leaves_keyword_search(box):
    box.configure("recall.semantic = true", 'recall.model = ".agent-memory"')
    said = box.cli("recall", "cart")
    assert "Write the cart." in said and ("could not be loaded" in said or "extra" in said)


@pytest.mark.parametrize("status", ["proposed", "rejected", "superseded"])
def test_a_decision_not_in_force_says_so_and_is_never_offered(box, agent, status):
    record = "## ADR-7: Queue with Kestrel\n- Status: {}\n- Why: " + "Kestrel is quick. " * 90
    box.write("DECISIONS.md", record.format(status))
    found = box.json("recall", "kestrel")
    assert len(found) > 1 and all(hit["text"].startswith(f"[{status}] ") for hit in found)
    assert agent.prompt("Kestrel queue").raw == ""
    box.write("DECISIONS.md", record.format("accepted"))
    assert "Queue with Kestrel" in agent.prompt("Kestrel queue").context


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("DECISIONS.md", "## D-abc123: One coupon an order\n- Why: Fraud\n- Keywords: {}\n"),
        (".agent-memory/lessons.md", "- 2026-01-05: One coupon an order (keywords: {})\n"),
    ],
)
def test_an_entry_is_found_and_offered_by_its_keywords(box, agent, name, entry):
    box.write(name, entry.format("voucher, promo, 优惠券"))
    box.write(".agent-memory/notes/a.md", "".join(f"# T{n}\nword{n}\n" for n in range(100)))
    assert "One coupon" in box.json("recall", "vouchers")[0]["text"]
    rambling = (
        "Marketing phoned yesterday about autumn, wondering whether loyal shoppers abroad, "
        "students, pensioners, staff, partners, resellers, charities, schools or clubs deserve {}"
    )
    assert agent.prompt(rambling.format("a voucher")).raw == ""
    assert "One coupon" in agent.prompt(rambling.format("a promo voucher")).context
    for prompt in ("Add vouchers", "优惠券"):
        assert offer.matches(box.project, prompt)


def test_a_lesson_shown_without_its_keywords_is_not_offered_again(box, agent):
    box.write(".agent-memory/lessons.md", "- One coupon an order (keywords: voucher)\n")
    shown.note(box.project.store, agent.id, "- One coupon an order", afresh=True)
    assert offer.matches(box.project, "voucher") and agent.prompt("voucher").raw == ""


def test_an_index_in_an_earlier_format_is_built_again(box):
    box.write(".agent-memory/notes/a.md", "heron")
    box.json("recall", "heron")
    with contextlib.closing(sqlite3.connect(box.root / INDEX)) as database:
        database.executescript("UPDATE chunks SET text = 'stale'; PRAGMA user_version = 0")
    assert [hit["text"] for hit in box.json("recall", "heron")] == ["heron"]
