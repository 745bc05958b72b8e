import pytest

from memory_harness.memory.progress import edit as progress_edit
from memory_harness.memory.progress.outline import Outline


@pytest.mark.parametrize(
    "text",
    [
        "## Next\nShip it",
        "Next step\n---------\nShip it",
        "# T\n## 🚀 다음 단계\nShip it\n## 기타\nno",
        "##下一步\nShip it",
        "**Next:** Ship it",
        "- **Next step**: Ship it\n- Risk: none",
        "## Next: Ship it",
        "**Next steps**\n\nShip it\n\nOther words.",
        "| Where am I going? | Ship it |",
        "- [x] Built\n- [ ] Ship it",
        "## Next.js upgrade\nDone\n## TODO\nShip it",
        "```\n# Next\nnot this\n```\n## Next\nShip it",
        "```\nnever closed\n## Next\nShip it",
        "## 2031-01-02\nNext: Ship it\n## 2031-01-01\nNext: old",
        "## 2031-01-01\nNext: old\n## Undated\nNext: old\n## 2031-01-02\nNext: Ship it",
        "## March 1, 2031\nNext: old\n## March 2, 2031\nNext: Ship it",
        "## 2031-01-01\nNext: old\n## 2031-01-02\nNext: old\n## 2031-01-02\nNext: Ship it",
    ],
)
def test_the_live_next_step_is_found(text):
    assert Outline(text).next_step()[0] == "Ship it"


@pytest.mark.parametrize(
    ("before", "role", "value", "after"),
    [
        ("## Next\nold\n\n## Mine\nkept\n", "next", "new", "## Next\n\nnew\n\n## Mine\nkept\n"),
        ("## Next\nold\n### Later\nkept\n", "next", "new", "## Next\n\nnew\n\n### Later\nkept\n"),
        ("- **Next:** old\n- kept\n", "next", "new", "- **Next:** new\n- kept\n"),
        ("## Done\n- a\n\n## X\nb\n", "done", "c", "## Done\n- a\n- c\n\n## X\nb\n"),
        ("## Blockers\nNone.\n", "blockers", "a key", "## Blockers\n\n- a key\n"),
        ("## Blockers\n- a key\n", "blockers", "none", "## Blockers\n\nNone.\n"),
        ("prose\n", "goal", "#1\n# x", "prose\n\n## Goal\n\n#1\n\\# x\n"),
        ("## Next Auth\na\n## Next\nb\n", "next", "c", "## Next Auth\na\n## Next\n\nc\n"),
        ("## Risks\n- a\n", "blockers", "none", "## Risks\n- a\n\n## Blockers\n\nNone.\n"),
        ("## Next\na\n\n---\nkept\n", "next", "b", "## Next\n\nb\n\n---\nkept\n"),
        ("## Next\na\n\n**Rule:** kept\n", "next", "b", "## Next\n\nb\n\n**Rule:** kept\n"),
    ],
)
def test_an_update_keeps_the_rest(before, role, value, after):
    assert progress_edit.update(before, role, [value]) == after


@pytest.mark.parametrize("order", [1, -1])
def test_a_log_gets_an_entry_that_a_later_one_can_outrank(order):
    entries = ["## 2020-01-01\nNext: a\n", "## 2020-01-02\nNext: b\n"][::order]
    updated = progress_edit.update(
        progress_edit.update("".join(entries), "next", ["c"]), "next", ["d"]
    )
    assert Outline(updated).next_step()[0] == "d" and all(entry in updated for entry in entries)
    assert Outline(updated + "## 2099-01-01\nNext: e").next_step()[0] == "e"
