"""Any text that a command is given reads back as that text, in its place and in force."""

import contextlib
import os
import random
from unittest import mock

import pytest
from click.testing import CliRunner
from mcp.server.mcpserver.exceptions import ToolError

from memory_harness.cli.main import main
from memory_harness.errors import Fault
from memory_harness.mcp_server import Tools
from memory_harness.memory import lessons, writing
from memory_harness.memory.decisions import cache as decided
from memory_harness.memory.decisions import lookup
from memory_harness.memory.progress.summary import Progress
from memory_harness.memory.tasks import read as tasks

SEEDS = range(*map(int, os.environ.get("READS_BACK_SEEDS", "0 10").split()))
OPENERS = [
    *("# ", "## ", "### ", "##", "- ", "* ", "1. ", "- [ ] ", "[ ] ", "[x] ", "> ", "| ", "  "),
    *("```", "~~~", "---", "===", "***", "<<<<<<< a", "=======", ">>>>>>> b", "\\", "\\# ", "-"),
    *("Next: ", "**Next:** ", "Next step", "Goal: ", "Blockers: ", "Uncommitted: ", "Legend:"),
    *("Done: ", "TODO", "下一步：", "Status: ", "Why: ", "Rejected: ", "Supersedes: ", "Pinned: "),
    *("Superseded by: ", "Constraint: ", "Date: ", "D-1: ", "2020-01-02 ", "<!--", "~~", "none"),
]
WORDS = [
    *("cart", "Tax", "für", "решение", "决定", "결정", "قرار", "🎉", "C#", "e\u0301", "none", "."),
    *("(deprecated)", "[Draft]", "(RFC 7519)", "- rejected", "superseded by D-1", "(2020-01-02)"),
    *("Status: rejected", "Why:", "否决：", "~~", "|", "`", "**", "#", '"', "\\", "(keywords: a)"),
    *("<!--", "-->", "<!-- a -->", "<!-- end D-1 -->", "<!-- verbatim -->", "\t", "\u00a0"),
]
CONTROLS = ["\0", "\x1b", "\x07", "\x85", "\u202e", "\udc80"]
NYGARD = "# 1. Old\n\nDate: 2020-01-02\n\n## Status\n\nAccepted\n\n## Decision\n\nKeep it.\n"
MADR = "---\nstatus: accepted\n---\n\n# Old\n\n## Decision Outcome\n\nKeep it.\n"
PROJECTS = [
    {},
    {
        "HANDOFF.md": "## Siguiente paso\n- Old\n\nKEPT\n\n## Done\n- a\n\n---\nKEPT\n",
        "DECISIONS.md": "# Rejected\n\n- Rust\n",
    },
    {
        "PROGRESS.md": "**Goal:** Old\n\n- **Next:** Old\n- Blockers: none\n- KEPT\n",
        "docs/adr/0001-old.md": NYGARD,
    },
    {
        "PROGRESS.md": "## 2020-01-02\nNext: KEPT\n\n## 2020-01-01\nNext: KEPT\n",
        "docs/adr/0001-old.md": MADR,
    },
    {
        "PROGRESS.md": "# Next: Old\n\n# Goal\nOld\n\n# State\n<!-- KEPT -->\n- [ ] KEPT\n",
        "DECISIONS.md": "# Barcodes\n\n## Status\nProposed\n\n## Decision\nCode 128.\n",
    },
]


def flat(text):
    return " ".join(text.split())


class User:
    """Runs commands, and knows what each file should say by now."""

    def __init__(self, box, seed):
        self.box = box
        self.random = random.Random(seed)
        self.tools = Tools(lambda: box.project)
        self.answers = {}
        self.items = {"constraints": [], "blockers": [], "done": []}
        self.decisions = {d.id: (d.title, d.status) for d in lookup.all_decisions(box.project)}
        self.fields = {}
        self.lessons = []
        self.tasks = {}
        self.texts = []

    def text(self):
        lines = []
        for _ in range(self.random.choice([1, 1, 1, 2, 4])):
            words = self.random.choices(WORDS, k=self.random.randrange(4))
            opener = self.random.choice(OPENERS) if self.random.random() < 0.8 else "so "
            lines.append(opener + " ".join(words))
        if self.random.random() < 0.02:
            lines.append(self.random.choice(CONTROLS))
        self.texts.append(self.random.choice(["\n", "\n", "\n\n", "\r\n"]).join(lines))
        return self.texts[-1]

    def files(self):
        paths = [*self.box.root.rglob("*.md"), *self.box.root.rglob("tasks.json")]
        return {path: path.read_bytes() for path in paths if "state" not in path.parts}

    def run(self, action):
        """Only a text with a control character, an empty one or a task's twin is refused."""
        self.texts = []
        before = self.files()
        try:
            action()
        except (Fault, ToolError) as refusal:
            has_control = any(control in text for control in CONTROLS for text in self.texts)
            is_empty = not all(map(flat, self.texts))
            causes = {"control character": has_control, "empty": is_empty, "that title": True}
            assert any(cause in str(refusal) for cause in causes if causes[cause]), (
                refusal,
                self.texts,
            )
            assert self.files() == before

    def cli(self, *arguments):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        if result.exit_code:
            raise Fault(result.output)
        return result.output

    def checkpoint(self):
        roles = self.random.sample(["goal", "next", *self.items], self.random.randint(1, 3))
        said = {role: self.text() for role in roles}
        options = [f"--{role.removesuffix('s')}={text}" for role, text in said.items()]
        way = self.random.random()
        if way < 0.5:
            self.tools.checkpoint(**{r: [t] if r in self.items else t for r, t in said.items()})
        elif way < 0.9:
            self.cli("checkpoint", *options)
        else:
            self.cli("handoff", ".", "-m", "Work", *options)
        for role, text in said.items():
            if role == "blockers" and flat(text) == "none":
                self.items[role] = []
            elif role in self.items:
                self.items[role].append(flat(text))
            else:
                self.answers[role] = flat(text)

    def decide(self):
        title, why, rejected, rule = (self.text() for _ in range(4))
        old = self.random.choice([None, None, *self.fields])
        if old or self.random.random() < 0.3:
            told = self.tools.decide(title, why, (rejected,), (rule,), (self.text(),), old)
        else:
            options = (f"--why={why}", f"--rejected={rejected}", f"--constraint={rule}")
            told = self.cli("decide", *options, "--", title)
        new = told.split()[1]
        self.decisions[new] = (flat(title), "")
        self.fields[new] = [flat(why), flat(rejected), flat(rule)]
        if old:
            self.decisions[old] = (self.decisions[old][0], "superseded")

    def remember(self):
        text = self.text()
        if self.cli("remember", "lesson", "--", text).startswith("Remembered"):
            self.lessons.append(flat(text))
        else:
            assert any(known.removesuffix(" (keywords: a)") == flat(text) for known in self.lessons)

    def task(self):
        title, criterion = self.text(), self.text()
        new = self.cli("task", "add", f"--accept={criterion}", "--", title).split()[1]
        self.tasks[new] = (flat(title), [flat(criterion)])

    def check(self):
        project = self.box.project
        progress = Progress(project)
        assert not progress.problem and not progress.uncommitted
        assert {role: flat(getattr(progress, role)) for role in self.answers} == self.answers
        for role in ("constraints", "blockers"):
            listed = flat(getattr(progress, role))
            assert all(f"- {item}" in listed for item in self.items[role])
        found = lookup.all_decisions(project)
        assert {d.id: (d.title, d.status) for d in found} == self.decisions
        for decision in (d for d in found if d.id in self.fields):
            read = [decision.field(name) for name in ("why", "rejected", "constraints")]
            assert read == self.fields[decision.id]
            assert decision.date == writing.today() and not decision.pinned
        assert {d.id for d in decided.in_force(project)} == {d.id for d in found if not d.status}
        learned = lessons.bodies(project.locations.file_for("lessons").read())
        assert [body for _, body in learned] == self.lessons
        assert {t.id: (t.title, t.acceptance) for t in tasks.everything(project)} == self.tasks


@pytest.mark.parametrize("seed", SEEDS)
def test_any_text_reads_back_after_any_further_commands_or_is_refused_with_the_cause(bare, seed):
    files = PROJECTS[seed % len(PROJECTS)]
    for name, content in files.items():
        bare.write(name, content)
    bare.cli("init")
    with mock.patch.dict(os.environ, bare.env, clear=True), contextlib.chdir(bare.root):
        user = User(bare, seed)
        actions = [user.checkpoint] * 3 + [user.decide, user.remember, user.task]
        for action in user.random.choices(actions, k=20):
            user.run(action)
            user.check()
        progress = bare.project.locations.progress().read()
    assert progress.count("KEPT") >= "".join(files.values()).count("KEPT")
    bundle = flat(bare.cli("boot")).replace("\\", "")
    in_force = [title for title, status in user.decisions.values() if not status]
    for text in [*user.answers.values(), *user.items["done"][-10:], *user.lessons, *in_force]:
        assert flat(text.replace("\\", "")) in flat(bundle)


@pytest.mark.parametrize("command", ["checkpoint", "handoff"])
def test_a_finished_item_that_looks_like_a_next_step_stays_an_item(box, command):
    box.write("PROGRESS.md", "## State\n- Totals\n\n## Next step\nWrite the cart.\n")
    paths = ["PROGRESS.md"] if command == "handoff" else []
    box.cli(command, *paths, "--done", "Next: tax, once merged", "--next", "Merge the cart")
    assert "\n- Next: tax, once merged\n" in box.read("PROGRESS.md")
    assert box.json("status")["next"] == "Merge the cart"


def test_marked_items_are_among_the_ten_that_stay(box):
    for number in range(12):
        box.cli("checkpoint", "--done", f"Drop <!-- {number} -->")
    assert box.read("PROGRESS.md").count("Drop") == 10 and "<!-- 1 -->" not in box.cli("boot")
    assert "- Drop <!-- 2 -->\n" in box.cli("boot")


def test_unmarked_entries_that_commands_wrote_read_as_they_were_given(box):
    titles = ["Tokens follow JWT (RFC 7519)", "Keep v1 (deprecated)", "~~Tabs~~"]
    entry = "## D-00000{0}: {1} (2026-01-02)\n- Why: a. Rejected: b\n- Rejected: c\n"
    entry += "- Keywords: Status: draft\n<!-- end D-00000{0} -->\n"
    box.write("DECISIONS.md", "\n".join(entry.format(*pair) for pair in enumerate(titles)))
    read = [(d.title, d.status, d.rejected) for d in lookup.all_decisions(box.project)]
    assert read == [(title, "", ["c"]) for title in titles]
    state = (
        "## State\n- Next: tax\n- Blockers: gone\n- Uncommitted: app.py\n\n## Blockers\n\nNone.\n"
    )
    box.write("PROGRESS.md", f"{state}\n## Next step\n\n\\# of carts\n")
    assert (box.json("status")["next"], box.json("status")["blockers"]) == ("# of carts", "None.")
    assert not Progress(box.project).uncommitted


def test_a_status_that_is_typed_into_a_commands_entry_counts(box):
    box.cli("decide", "Keep v1 (deprecated)", "--why", "w", "--rejected", "r")
    assert box.json("decisions")[0]["status"] == "active"
    box.write("DECISIONS.md", box.read("DECISIONS.md").replace("- Why", "- Status: Draft\n- Why"))
    assert box.json("decisions")[0]["status"] == "proposed"


@pytest.mark.parametrize("typed", ["### Use a queue\n- Why: load", "- Use a queue. Why: load"])
def test_a_commands_title_gives_no_status_to_what_is_typed_below_it(box, typed):
    box.cli("decide", "Redis -> rejected", "--why", "w", "--rejected", "r")
    box.write("DECISIONS.md", f"{box.read('DECISIONS.md')}\n{typed}\n")
    assert [decision["status"] for decision in box.json("decisions")] == ["active", "active"]


def test_a_decision_that_an_open_comment_would_hide_is_refused(box):
    box.write("DECISIONS.md", "# D\n\n<!-- never closed\n")
    assert "Close any comment" in box.cli("decide", "T", "--why", "w", "--rejected", "r", status=1)
    assert box.read("DECISIONS.md") == "# D\n\n<!-- never closed\n"


def test_tasks_whose_titles_differ_in_signs_only_are_no_twins(box):
    for title in ("Port it to C", "Port it to C++"):
        box.cli("task", "add", title)
    assert len(box.json("task", "list")) == 2


def test_output_pasted_from_a_terminal_is_kept_without_its_colours(box):
    pasted = "\x1b[1;31mFAILED\x1b[0m\ttest_tax ⚠️\x1b[K\r\n\f1 failed\r\n"
    box.cli("handoff", "PROGRESS.md", "-m", "Work", "--done", "Totals", "--next", pasted)
    assert box.json("status")["next"] == "FAILED\ttest_tax ⚠️\n1 failed"
