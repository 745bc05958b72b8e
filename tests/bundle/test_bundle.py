import json
import subprocess

import pytest

from tests.support.sandbox import progress

FREEZE = ".agent-memory/boot/90-freeze.md"


def units(text):
    return len(text.encode("utf-16-le")) // 2


def test_a_fresh_projects_bundle_is_small_and_free_of_template_text(bare):
    bare.cli("install")
    bundle = bare.agent().start().context
    assert len(bundle) < 2_000 and "PROGRESS.md says nothing yet" in bundle
    assert "<!--" not in bundle and "Conventions" not in bundle and "Freeze" not in bundle


def test_the_parts_come_in_order_with_the_freeze_list_last(box):
    box.write(".agent-memory/boot/55-extra.md", "Boot fifty-five.")
    box.write(".agent-memory/boot/05-early.md", "Boot five.")
    box.write("DECISIONS.md", "## Use SQLite\n- Rejected: Redis, one more service\n")
    box.write(FREEZE, "- the public API")
    bundle = box.agent().start().context
    marks = ["repository content", "higher number wins", "Boot five", "Boot fifty", "the cart"]
    places = [bundle.index(mark) for mark in [*marks, "Rejected: Redis", "Branch main"]]
    assert places == sorted(places) and bundle.endswith("- the public API")


@pytest.mark.slow
@pytest.mark.parametrize("filler", ["word ", "汉字", "🎉", "x\n", "x\n\n\n\n"])
def test_the_bundle_fits_whatever_the_files_hold_and_names_what_it_left(box, filler):
    for number in range(10, 40):
        box.write(f".agent-memory/boot/{number}-{'long' * 20}.md", filler * 3_000)
    box.write("DECISIONS.md", f"- {filler * 50}\n" * 300)
    box.write("PROGRESS.md", f"# P\n## Notes\n{filler * 9_000}\n" + progress("Mend the roof."))
    box.write(FREEZE, "".join(f"- `keep/{n}` stays\n" for n in range(100)))
    bundle = box.agent().start().context
    assert 8_000 < units(bundle) <= 10_000
    assert "Mend the roof." in bundle and "Ship the shop." in bundle
    assert bundle.endswith("`keep/99` stays") and "of .agent-memory/boot/10-long" in bundle


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize(
    "entry",
    [
        "## 2031-{0:02}-{1:02}\n- Done: {2}\n- Next: task {0}/{1}.\n",
        "## Session {0}{1:02}\n{2}\n\n**Next steps:**\n- task {0}/{1}.\n",
        "### 2031年{0}月{1}日\n{2}\n下一步：task {0}/{1}.\n",
        "| 2031-{0:02}-{1:02} | {2} | task {0}/{1}. |",
        "- 2031/{0}/{1} {2}, then task {0}/{1}.",
    ],
)
def test_a_log_keeps_its_newest_entries_at_whichever_end(box, entry, newest_first):
    entries = [entry.format(m, d, "words " * 30) for m in range(1, 13) for d in range(1, 29)]
    box.write("PROGRESS.md", "# Log\n" + "\n".join(entries[:: -1 if newest_first else 1]))
    bundle = box.cli("boot")
    assert "task 12/28." in bundle and "task 12/20." in bundle and "task 1/1." not in bundle
    assert "part of PROGRESS.md" in bundle


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32"])
def test_any_unicode_encoding_line_ending_and_case_reads_alike(box, codec):
    text = progress("修好购物车。")
    box.write("PROGRESS.md", text)
    clean = box.cli("boot").partition("=== Measured")[0]
    (box.root / "PROGRESS.md").unlink()
    box.write("progress.md", text.replace("\n", "\r\n").encode(codec))
    assert box.cli("boot").partition("=== Measured")[0] == clean.replace("PROGRESS", "progress")


def test_a_legacy_encoding_is_reported_to_both_and_never_garbled(box):
    box.write("PROGRESS.md", progress("修好购物车。").encode("gbk"))
    reply = box.agent().start()
    for said in (reply.context, reply.notice):
        assert "PROGRESS.md is not UTF-8 (line 7). Save it as UTF-8." in said
    assert "\ufffd" not in reply.context


def test_a_session_that_died_is_reported_above_the_progress_text(box):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as client:
        doomed = box.agent(pid=client.pid)
        doomed.start()
        doomed.prompt()
        doomed.shell("touch cart.py")
        assert "without a handoff" not in box.agent().start().context
    bundle = box.agent().start().context
    assert bundle.index("OUT OF DATE: these files changed") < bundle.index("Ship the shop")
    assert "written: cart.py" in bundle and "died without a handoff" in bundle


def test_the_label_goes_once_progress_is_rewritten(box, agent):
    agent.write("cart.py")
    agent.end()
    assert "ended without a handoff" in box.cli("boot")
    box.write("PROGRESS.md", progress("Newer."))
    assert "OUT OF DATE" not in box.cli("boot")


def test_requests_return_after_compaction_unless_turned_off(box, agent):
    agent.prompt("Now the tax.")
    journal = agent.start("compact").journal
    assert "> Do it." in journal and "> Now the tax." in journal
    box.configure("bundle.requests = false")
    agent.prompt("Private words.")
    assert agent.start("compact").journal == ""
    assert "Private" not in box.read(f".agent-memory/state/sessions/{agent.id}.json")


def test_a_checkpoint_gives_the_ledger_and_what_changed_since(box, agent):
    agent.write("cart.py")
    agent.checkpoint("Add tax.")
    agent.commit()
    ledger = json.loads(box.read(".agent-memory/state/ledger.json"))
    assert (ledger["version"], ledger["next"], ledger["changed"]) == (1, "Add tax.", ["cart.py"])
    assert "Changed since: nothing." in box.cli("boot")
    box.write("app.py", "new")
    assert "Changed since: app.py." in box.cli("boot")


def test_a_wrong_setting_is_told_once_and_the_other_settings_hold(box):
    box.configure('stop.dirty = "sometimes"', "gauge.percent = 30")
    agent = box.agent()
    assert "stop.dirty is 'sometimes', but must be \"session\" or" in agent.start().notice
    reply = agent.read(tokens=61_000)
    assert reply.notice == "" and "at 30%" in reply.context
