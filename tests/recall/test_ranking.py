import pytest

from memory_harness.recall import chunks, index
from memory_harness.recall.ranking import Ranking, Scope
from memory_harness.recall.sources import Source

NOTE = ".agent-memory/notes/a.md"


def paragraphs(count, **words):
    """A long note. The paragraph at p3 is on line 7."""
    plain = "This paragraph goes on for a while about nothing much, as those of long notes do."
    return "\n\n".join(f"{plain} {n} {words.get(f'p{n}', 'Right')}." for n in range(count)) + "\n"


def test_a_chance_word_does_not_outrank_a_match_by_meaning():
    lessons = "- Reimburse shoppers quickly\n- Compress photographs on Monday\n"
    lessons += "".join(f"- Filler number{n} here\n" for n in range(40))

    def firsts(opened):
        source = Source("l", "", lambda: chunks.of_list("l", lessons))
        opened.follow([source], {"l"}, complete=True)
        ranking = Ranking(opened, lambda _: {1: 0.25, 2: 0.0}, Scope())
        queries = ("Angry customer demands a refund since Monday", "compress photographs")
        return [ranking.best(query, 1)[0].line for query in queries]

    assert index.at(":memory:", firsts) == [1, 2]


def test_a_paragraph_takes_part_of_its_neighbours_score(box):
    box.write(NOTE, paragraphs(12, p5="Heron"))
    found = box.json("recall", "heron", "-k", "9")
    shares = {hit["line"]: round(hit["score"] / found[0]["score"], 2) for hit in found}
    assert shares == {7: 0.25, 9: 0.4, 11: 1, 13: 0.4, 15: 0.25}


def test_neighbours_follow_an_edit_and_end_at_a_heading(box):
    box.write(NOTE, paragraphs(12, p11="Heron"))
    box.json("recall", "heron")
    box.write(NOTE, paragraphs(13, p11="New", p12="Heron") + "# Other\nElsewhere.\n")
    assert [hit["line"] for hit in box.json("recall", "heron")] == [25, 23, 21]


def test_of_two_paragraphs_with_a_word_the_one_beside_the_other_word_wins(box):
    box.write(NOTE, paragraphs(20, p2="Heron", p3="Egret", p15="Heron"))
    assert {hit["line"] for hit in box.json("recall", "heron egret", "-k", "2")} == {5, 7}


def test_a_note_that_repeats_a_word_throughout_does_not_bury_a_decision(box):
    box.write(NOTE, paragraphs(12, **{f"p{n}": "Heron" for n in range(12)}))
    box.cli("decide", "Keep the heron", "--why", "It eats fish", "--rejected", "A net: tears")
    assert box.json("recall", "heron")[0]["path"] == "DECISIONS.md"


@pytest.mark.parametrize("kind", ["decision", "lesson"])
def test_an_entry_ranks_above_the_commits_and_checkpoints_that_repeat_it(box, agent, kind):
    said = "Keep sessions in SQLite"
    why = "a single file needs no service, survives restarts, and gets copied by nightly backups"
    if kind == "decision":
        box.cli("decide", said, "--why", why, "--rejected", "Redis: one more thing to operate")
    else:
        box.cli("remember", "lesson", f"{said}, as {why}")
    agent.checkpoint(f"{said}.")
    agent.checkpoint("Later.")
    for _ in range(6):
        box.sh(f"git commit -q --allow-empty -m '{said}'")
    box.sh("git commit -q --allow-empty -m 'Vacuum orphaned SQLite journals'")
    first, *others = box.json("recall", "sqlite sessions", "-k", "8")
    assert why in first["text"] and len(others) <= 2
    assert why in box.json("recall", "sqlite sessions", "-k", "1")[0]["text"]
    assert "Vacuum" in box.json("recall", "vacuum sqlite")[0]["text"]


def test_an_entry_is_not_lifted_by_a_commit_found_for_something_else(box):
    box.cli("remember", "lesson", "Keep sessions in SQLite")
    box.sh("git commit -q --allow-empty -m 'Keep sessions in SQLite; tame walrus, otter, badger'")
    assert box.json("recall", "walrus otter badger sessions")[0]["path"].startswith("commit:")
