"""The speed benchmark's rows for unusual loads. Each prepares, and returns what is to be timed."""

import os
import random

FREEZE = ".agent-memory/boot/90-freeze.md"
MODULE = "".join(f"def part{n}(value):\n    return value + {n}\n\n\n" for n in range(60))


def removed(count):
    def prepare(box, agent):
        for number in range(1_000):
            uses = f"from pkg.m{(number + 1) % 1_000} import part1\nfrom pkg import m0\n"
            box.write(f"pkg/m{number}.py", uses + MODULE)
        box.commit()
        agent.prompt()
        agent.shell("git rm -q " + " ".join(f"pkg/m{n}.py" for n in range(0, 2 * count, 2)))
        return lambda: expect(agent.stop().context, "still used")

    return prepare


def frozen(items, changed=0):
    def prepare(box, agent):
        patterns = (f"gen{n}/**" if n % 2 else f"*.ext{n}" for n in range(items))
        box.write(FREEZE, "".join(f"- `{pattern}`\n" for pattern in patterns))
        box.sh("echo '*.o' > .gitignore; touch $(seq -f %g.o 1000)")
        box.commit()
        agent.prompt()
        if changed:
            agent.shell(f"touch $(seq -f %g.txt {changed})")
        return agent.stop if changed else agent.prompt

    return prepare


def notes(megabytes):
    def prepare(box, agent):
        chance = random.Random(1)
        words = [chance.randbytes(3).hex() for _ in range(20_000)]
        for number in range(1_900):
            paragraphs = range(megabytes * 1_000_000 // 1_900 // 422)
            text = "\n\n".join(" ".join(chance.choices(words, k=60)) for _ in paragraphs)
            box.write(f".agent-memory/notes/{number}.md", text)
        box.commit()
        return agent.prompt

    return prepare


def failed_read(box, agent):
    for number in range(100_000):
        box.write(f"src/{number // 100}/module{number}.py", "")
    box.sh("git config gc.auto 0")
    box.commit()

    def read():
        given = {"file_path": f"{box.root}/{os.urandom(4).hex()}/modul77777.py"}
        expect(agent.step("Read", given, "File does not exist.").context, "module77777.py")

    return read


def decided(event):
    def prepare(box, agent):
        entry = "## D-{0}: Choice {0}\n- Why: it is the simplest\n- Rejected: tool{0}: too slow\n"
        box.write("DECISIONS.md", "\n".join(map(entry.format, range(10_000))))
        for _ in range(5):
            agent.prompt()
        box.cli("decide", "One more", "--why", "w", "--rejected", "r")
        return {
            "start": agent.start,
            "prompt": agent.prompt,
            "edit": lambda: agent.write("cart.py", "import json\n"),
        }[event]

    return prepare


def untracked(length, by_agent):
    def prepare(box, agent):
        for number in range(19_000):
            box.write(f"out/{number // 100}/{number:0{length}}.txt", str(number))
        if not by_agent:
            return agent.start
        agent.shell("find out -type f -exec touch {} +")
        return lambda: expect(agent.stop().context, "does not cover")

    return prepare


def odd_decisions(content):
    def prepare(box, agent):
        box.write("DECISIONS.md", content)
        return agent.start

    return prepare


def long_command(_box, agent):
    return lambda: agent.step("Bash", {"command": "echo" + " test it" * 5_000})


def expect(said, words):
    assert words in said, said


ROWS = {
    "Stop, 1 of 1,000 modules removed": removed(1),
    "Stop, 29 of 1,000 modules removed": removed(29),
    "prompt, 1,000 ignored, none frozen": frozen(0),
    "prompt, 1,000 ignored, 50 frozen": frozen(50),
    "Stop, 2,000 changed, 50 frozen": frozen(50, changed=2_000),
    "prompt, 9 MB of new notes": notes(9),
    "prompt, 45 MB of new notes": notes(45),
    "failed Read, 100,000 files": failed_read,
    **{f"{event}, decision 10,001": decided(event) for event in ("start", "prompt", "edit")},
    "start, 19,000 untracked": untracked(5, by_agent=False),
    "Stop, 19,000 long paths made": untracked(130, by_agent=True),
    "start, 20,000 blank lines": odd_decisions("## D-1: A\n" + "\n" * 20_000 + "b\n"),
    "start, a heading of 3,000 ~": odd_decisions("## " + "~" * 3_000 + "a\n- Why: b\n"),
    "start, 40,000 ( rejected": odd_decisions("## D-1: A\n- Rejected: " + "(" * 40_000),
    "step, a command of 10,000 words": long_command,
}
