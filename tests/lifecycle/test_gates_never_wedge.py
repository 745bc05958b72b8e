"""Any order of events, in two sessions that share a checkout, against a model of the promises."""

import itertools
import re
import shlex
import shutil
import tempfile
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from memory_harness.checkpoints import records
from memory_harness.enforcing.stop_gate import StopRules
from memory_harness.gates import compaction, edit_pause, stop
from tests.support import tiers
from tests.support.rules import add
from tests.support.sandbox import Agent, QuickAgent, Sandbox

SETTINGS = settings(
    max_examples=tiers.size(in_ci=30, elsewhere=6),
    stateful_step_count=25,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
who = st.sampled_from([0, 0, 0, 1])
tokens = st.sampled_from([30_000, 125_000, 163_000, 168_000, 173_000, 175_000, 190_000])
times = st.sampled_from([1, 2, 8])


@dataclass
class Model:
    agent: Agent
    acted: bool = False  # It has edited or run a shell since its last completed stop.
    refusals: int = 0
    paused_steps: int = 0
    deferrals: int = 0
    estimate: int | None = None  # Known only right after a step.
    blocked_manually: bool = False

    def complied(self):
        """A refusal that may have been obeyed does not count."""
        self.refusals = 0

    def did(self, estimate=None, acted=False):
        self.estimate, self.blocked_manually = estimate, False
        self.acted |= acted


class Gates(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.box = Sandbox(tempfile.mkdtemp()).installed()
        self.sessions = [self.begin(), self.begin()]

    def teardown(self):
        shutil.rmtree(self.box.folder)

    def begin(self, source="startup"):
        agent = QuickAgent(self.box)
        assert "boot bundle" in agent.start(source).context
        agent.prompt()
        return Model(agent)

    @rule(who=who, human=st.booleans(), mode=st.sampled_from(["default"] * 4 + ["plan"]))
    def prompt(self, who, human, mode):
        session = self.sessions[who]
        session.agent.mode = mode
        session.agent.prompt("Go on." if human else "<task-notification>")
        session.refusals = 0 if human else session.refusals
        session.did(acted=not human)  # What a background task did belongs to this turn.

    @rule(who=who, tokens=tokens, size=st.sampled_from([10, 14_000]))
    def read(self, who, tokens, size):
        self.sessions[who].agent.read(tokens, "x" * size)
        self.sessions[who].did(tokens + size // 2)

    @rule(who=who, tokens=tokens, name=st.sampled_from(["a.py", "b.py"]), times=times)
    def edit(self, who, tokens, name, times):
        session = self.sessions[who]
        for _ in range(times):
            reply = session.agent.write(name, tokens=tokens)
            denied = reply.decision == "deny"
            session.paused_steps += denied and "Rule R-" not in reply.reason
            session.did(tokens, acted=not denied)
            assert session.paused_steps <= 3, "the pause is unbounded"

    @rule(
        who=who, command=st.sampled_from(["date +%N > c.py", "git add -A; git commit -qm x; true"])
    )
    def shell(self, who, command):
        session = self.sessions[who]
        session.agent.shell(command)
        session.complied()
        session.did(session.agent.tokens, acted=True)

    @rule(who=who)
    def checkpoint(self, who):
        session = self.sessions[who]
        assert session.agent.checkpoint().decision == "", "the way out is barred"
        session.complied()
        session.did(session.agent.tokens, acted=True)

    @rule()
    def user_edits(self):
        self.box.sh("date +%N > mine.py")

    @rule(who=who, times=times)
    def stop(self, who, times):
        session = self.sessions[who]
        for _ in range(times):
            refused = bool(session.agent.stop().context)
            session.refusals += refused
            assert session.refusals <= 3, "refusals are unbounded"
            assert session.acted or not refused, "a turn that changed nothing was refused"
            session.did()
            session.acted = refused

    @rule(who=who)
    def end_the_turn_and_ask_a_question(self, who):
        self.stop(who, 4)
        self.prompt(who, True, "default")
        self.stop(who, 1)

    @rule(who=who, trigger=st.sampled_from(["auto", "auto", "manual"]))
    def compact(self, who, trigger):
        session, before = self.sessions[who], self.box.stored("snapshot")
        blocked = session.agent.compact(trigger).decision == "block"
        if not blocked:
            assert self.box.stored("snapshot")[-1:] != before[-1:], "compacted without a snapshot"
            assert "boot bundle" in session.agent.start("compact").context
            session.paused_steps = session.deferrals = 0
        elif trigger == "manual":
            assert not session.blocked_manually, "a second /compact was blocked"
        else:
            session.deferrals += 1
            assert 164_000 <= (session.estimate or 0) <= 174_000, "deferred without headroom"
            assert session.deferrals <= 4 and session.agent.mode != "plan"
        session.did()
        session.blocked_manually = blocked and trigger == "manual"

    @rule(who=who, how=st.sampled_from(["crash", "clear"]))
    def replace(self, who, how):
        old = self.sessions[who]
        if how == "clear":
            old.agent.end("clear")
        self.sessions[who] = self.begin("clear" if how == "clear" else "startup")
        self.sessions[who].acted = old.acted and how == "clear"


TRIGGERS = [
    "--command 'git commit'",
    "--command 'git switch -c'",
    "--command 'ls app.py'",
    "--branch main",
    "--branch 'work-*'",
    "--commit a.py",
    "--commit '*.md'",
    "--edit b.py --edit PROGRESS.md",
    "--tool Bash",
    "--require 'ls app.py'",
    "--command 'git commit' --require 'ls app.py'",
    "--commit a.py --require 'ls app.py'",
    "--branch main --require 'ls app.py'",
]
new_rule = st.tuples(st.sampled_from(TRIGGERS), st.sampled_from(["remind", "ask", "deny"]))


class GatesAndRules(Gates):
    """The same, while rules come and go, and with an agent that does just what the gate says."""

    def __init__(self):
        super().__init__()
        self.rules = {}
        self.names = itertools.count()

    @initialize(first=st.lists(new_rule, min_size=1, max_size=3))
    def lay_down(self, first):
        for one in first:
            self.add_rule(one)

    @rule(one=new_rule)
    def add_rule(self, one):
        trigger, action = one
        self.rules[add(self.box, f"R{next(self.names)} {trigger} --then {action} --local")] = one

    @rule()
    def drop_rule(self):
        for rule_id in list(self.rules)[:1]:
            self.box.cli("rule", "drop", rule_id)
            del self.rules[rule_id]

    @rule(who=who, name=st.sampled_from(["a.py", "b.py", "d.py"]))
    def work_and_do_as_told(self, who, name):
        self.prompt(who, True, "default")
        self.edit(who, 30_000, name, 1)
        session = self.sessions[who]
        for _ in range(5):
            stop = session.agent.stop()
            assert "reminders" not in stop.notice, "an agent that obeyed was given up on"
            if not stop.context:
                session.did()
                session.acted = False
                return
            asked = re.findall(r"[`/](memory-harness [^`]+|ls app.py)`", stop.context)
            for line in dict.fromkeys(asked):
                self.run_as_asked(session.agent, line)
                if line.startswith("memory-harness"):
                    break
        raise AssertionError("the gate and the rules make a loop")

    def run_as_asked(self, agent, line):
        for placeholder in ("TEXT", "NAME"):
            line = line.replace(placeholder, f"work-{next(self.names)}")
        reply = agent.before(line)
        if "repeat the call and" in reply.reason:
            reply = agent.before(line)
        assert not reply.decision, f"the gate asked for what a rule forbids: {line}"
        if line == "ls app.py":
            agent.shell(line)
            return
        head = self.box.sh("git rev-parse HEAD").strip()
        said = agent.run(*shlex.split(line)[1:], status=None)
        # Only the agent knows the name that it will give its branch.
        is_for_the_name = "the branch work-" in said and "--branch" in line
        is_forbidden = "another way round" in said or "the user's yes" in said
        assert is_for_the_name or not is_forbidden, (
            f"the gate asked for what a rule forbids: {said}"
        )
        self.check_commit(head)

    def check_commit(self, head):
        paths = self.box.sh(f"git diff --name-only --diff-filter=d {head} HEAD").split()
        is_on_main = self.box.sh("git branch --show-current") == "main\n"
        broken = {
            "--command 'git commit'": bool(paths),
            "--branch main": bool(paths) and is_on_main,
            "--commit a.py": "a.py" in paths,
            "--commit '*.md'": "PROGRESS.md" in paths,
        }
        for trigger, action in self.rules.values():
            assert action == "remind" or not broken.get(trigger), f"a handoff broke {trigger}"


@pytest.mark.slow
@pytest.mark.parametrize("machine", [Gates, GatesAndRules])
def test_the_gates_keep_their_promises(machine):
    run_state_machine_as_test(machine, settings=SETTINGS)


@pytest.mark.slow
def test_a_gate_that_ignores_the_rules_is_caught(monkeypatch):
    monkeypatch.setattr(StopRules, "bear_on", lambda *facts: None)
    with pytest.raises(AssertionError, match="what a rule forbids"):
        run_state_machine_as_test(GatesAndRules, settings=settings(SETTINGS, max_examples=200))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("owner", "name", "broken", "complaint"),
    [
        (
            stop,
            "judge",
            lambda f: stop.Verdict("allow" if f.exemption else "refuse", ""),
            "refusals are unbounded",
        ),
        (stop, "exemption", lambda **facts: "", "changed nothing was refused"),
        (compaction, "may_defer", lambda *facts, **more: True, "without headroom"),
        (edit_pause, "pause_is_due", lambda **facts: True, "pause is unbounded"),
        (records, "snapshot", lambda *facts: None, "without a snapshot"),
    ],
)
def test_a_broken_gate_is_caught(monkeypatch, owner, name, broken, complaint):
    monkeypatch.setattr(owner, name, broken)
    with pytest.raises(AssertionError, match=complaint):
        run_state_machine_as_test(Gates, settings=settings(SETTINGS, max_examples=200))
