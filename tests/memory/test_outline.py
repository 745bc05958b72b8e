import pytest

from memory_harness.memory import progress_edit
from memory_harness.memory.outline import Outline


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
        ("prose\n", "goal", "g\n# x", "prose\n\n## Goal\n\ng\n  x\n"),
        ("## 2031-01-01\nNext: a\n", "next", "b", "## 2031-01-01\nNext: a\n\n## Next step\n\nb\n"),
    ],
)
def test_an_update_keeps_the_rest(before, role, value, after):
    assert progress_edit.update(before, role, [value]) == after
