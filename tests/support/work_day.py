"""One scripted day of ordinary work on the real client, with what each turn cost."""

import re
from dataclasses import dataclass

from tests.support.claude import bash, say, use, write

DAY = [
    *("question", "typo", "feature, with a lock file", "question", "feature, and commit", "typo"),
    *("feature, with a formatter", "question", "typo, and commit", "feature, do not commit"),
    *("typo", "question", "commit", "feature", "question"),
]
# Neither command names the file that it writes.
FORMATTER = """python3 -c 'import glob
for name in glob.glob("*part*.py"):
    text = open(name).read()
    open(name, "w").write(text.replace("VALUE=", "VALUE = "))'"""
LOCKER = """python3 -c 'open("deps" + ".lock", "w").write(open("deps.txt").read())'"""
REFUSAL = "before you stop"


@dataclass
class Cost:
    requests: int = 0
    refusals: int = 0
    commits: int = 0


class Worker:
    """A policy. Of our commands it knows only what it has been sent.

    `habit` is "follows" (the bundle), "records" (a rule in each turn too), "waits" (to be refused)
    or "none" (there is no harness).
    """

    def __init__(self, box, habit):
        self.box, self.habit = box, habit
        self.costs, self.steps, self.holding = [], iter(()), False
        self.changed = set()  # Since its last commit.

    def commits(self):
        return int(self.box.sh("git rev-list --count HEAD"))

    def run(self, claude, day=DAY):
        turns = []
        for kind in day:
            turns += [lambda kind=kind: self.begin(kind), f"Now: {kind}.", self.end]
        assert claude.run(self, *turns).alive
        return self.costs

    def begin(self, kind):
        self.holding = "not commit" in kind or (self.holding and "commit" not in kind)
        self.costs.append(Cost(commits=-self.commits()))
        self.steps = self.work(kind)

    def end(self):
        self.costs[-1].commits += self.commits()

    def __call__(self, request):
        if request.kind != "main":
            return None
        self.costs[-1].requests += 1
        self.heard = request.text
        if REFUSAL in request.new:
            self.costs[-1].refusals += 1
            offered = re.findall(r"`(memory-harness [^`]+)`", request.new.partition(REFUSAL)[2])
            command = offered[-1 if self.holding else 0]
            if doubtful := re.search(r"adding whichever of `([^`]+)`", request.new):
                command += f" {doubtful[1]}"
            return self.filled(command)
        return next(self.steps, say("Done."))

    def work(self, kind):
        number, root = len(self.costs), self.box.root
        yield use("Read", {"file_path": str(root / "app.py")})
        if kind.startswith("typo"):
            self.changed.add("app.py")
            yield bash(f"echo '# receive {number}' >> app.py")
        elif kind.startswith("feature"):
            yield from self.feature(kind, number, root)
        if self.habit in ("follows", "records") and kind != "question":
            command = re.search(r"`(memory-harness handoff [^`]+)`", self.heard)[1]
            if self.holding:
                ending = "--no-commit REASON" if "not commit" in kind else ""
                command = command.replace("handoff PATH...", "checkpoint")
                command = command.replace("-m MESSAGE", ending)
            if self.habit == "records":
                command += " " + re.search(r"--rule TEXT", self.heard)[0]
            yield self.filled(command)
        elif "commit" in kind and not self.holding:
            yield bash("git add '*.py' && git commit -qm 'As asked'")

    def feature(self, kind, number, root):
        self.changed |= {f"part{number}.py", f"test_part{number}.py"}
        equals = "=" if "formatter" in kind else " = "
        yield write(root / f"part{number}.py", f"VALUE{equals}{number}\n")
        tests = f"import part{number}\n\nassert part{number}.VALUE == {number}\n"
        yield write(root / f"test_part{number}.py", tests)
        if "formatter" in kind:
            yield bash(FORMATTER)
        if "lock file" in kind:
            self.changed |= {"deps.txt", "deps.lock"}
            yield write(root / "deps.txt", f"package{number}\n")
            yield bash(LOCKER)
        yield bash(f"python3 test_part{number}.py")

    def filled(self, command):
        command = command.replace("PATH...", " ".join(sorted(self.changed)))
        if " handoff " in command:
            self.changed = set()
        return bash(re.sub("TEXT|MESSAGE|REASON", f"'Turn {len(self.costs)}'", command))
