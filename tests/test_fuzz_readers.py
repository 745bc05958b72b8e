"""The pattern-based readers, on seeded mixtures of the pieces that each reacts to."""

import random
import shlex

import pytest

from memory_harness.calls import shell
from memory_harness.guards.readers import wording
from memory_harness.memory.decisions import read as decisions
from memory_harness.text import redact
from tests.support.readers import READERS, outcome


def texts(reader, count=400):
    chance, pieces = random.Random(reader), READERS[reader][1]
    for _ in range(count):
        few = chance.sample(pieces, 8)  # So that pieces meet again, as an opening meets its end.
        yield "".join(chance.choices(few, k=chance.randrange(40)))


@pytest.mark.parametrize("reader", READERS)
def test_no_text_stops_a_reader(reader):
    for text in texts(reader):
        READERS[reader][0](text)


def test_a_decision_is_read_the_same_whatever_the_next_section_holds():
    entry = "## D-abc123: Use SQLite\n- Rejected: Redis (a service)\n\n## Later\n"
    for text in texts("decisions"):
        (found,) = (d for d in decisions.parse(entry + text, "a.md") if d.id == "D-abc123")
        assert found.rejected == ["Redis"], text


def test_quoted_text_is_one_word_and_runs_nothing():
    for text in texts("commands"):
        line = f"echo {shlex.quote(text)}"
        assert [command.words for command in shell.commands(line)] == [["echo", text]]
        assert outcome(line, "1 passed") is None


def test_masking_hides_a_token_anywhere_and_keeps_the_lines():
    token = "ghp_" + "a1" * 18
    for text in texts("masking"):
        whole = f"{text} {token} {text}"
        masked = redact.redact(whole)
        assert token not in masked and masked.count("\n") == whole.count("\n"), text


@pytest.mark.slow
def test_masking_twice_changes_nothing_more():
    for text in texts("masking", 3_000):
        masked = redact.redact(text)
        assert redact.redact(masked) == masked, text


def test_no_output_hides_a_failing_summary_after_it():
    for text in texts("test output"):
        assert outcome("pytest | tail", f"{text}\n1 failed, 2 passed in 0.1s\n") == "failed", text


def test_nothing_in_a_code_block_or_a_quotation_is_a_claim():
    for text in texts("claims"):
        plain = text.replace("`", "")
        assert not wording.says_tests_pass(f"```\n{plain}\n```"), text
        assert not wording.says_tests_pass("> " + plain.replace("\n", "\n> ")), text
