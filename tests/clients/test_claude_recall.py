import pytest

from tests.support.claude import script


@pytest.mark.parametrize(
    ("title", "rejected", "prompt"),
    [
        ("Keep sessions in SQLite", "Redis: one more service", "Could we move sessions to Redis?"),
        ("订单通知走数据库轮询", "消息队列：运维成本太高", "订单通知要不要改成消息队列？"),
    ],
)
def test_a_decision_from_500_entries_ago_reaches_the_model(box, claude, title, rejected, prompt):
    box.cli("decide", title, "--why", "Simple", "--rejected", rejected)
    later = (
        f"\n## D-{n}: Widget {n} 组件\n- Why: fits\n- Rejected: gadget{n}\n" for n in range(500)
    )
    box.write("DECISIONS.md", box.read("DECISIONS.md") + "".join(later))
    run = claude.run(script(), "Say hello.", prompt)
    assert title not in run.main[0].text and "recalled" not in run.main[0].text
    assert title in run.main[1].new and rejected in run.main[1].new


def test_the_client_lists_the_shipped_skills(claude):
    sent = claude.run(script(), "hello").main[0].text
    assert all(f"memory-{name}" in sent for name in ("checkpoint", "handoff", "recall", "setup"))
