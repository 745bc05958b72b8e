"""Whether ten times the input takes each pattern-based reader about ten times as long.

A slow pattern shows on a long run of one piece, so each input is an opening, a run and an ending.
Every piece is tried alone and after every opening; seeded mixtures follow. Exits 1 if any is steep.
"""

import gc
import random
import sys
import time

from tests.support.readers import READERS

SHORT, LONG = 2_000, 20_000  # Within what every reader looks at.
MIXTURES = 400
STEEP = 25  # Linear is 10, and quadratic 100.
NOTICEABLE = 0.002  # Seconds. The ratio of shorter times is noise.
# Where the text is read in a way of its own, and what makes the reader look at it at all.
FRAMES = {
    "Markdown": [("## ", "x"), ("- ", "x"), ("- a\n", "x")],
    "progress": [("## next", "x"), ("- ", "x"), ("a", "x")],
    "decisions": [
        ("## D-1: a", "x\nb"),
        ("## ", " a b x\n- Why: b"),
        ("- a", "x"),
        ("## D-1: a\n", "x"),
        ("## D-1: a\n- Rejected: a", "x"),
        ("Supersedes", "x"),
        ("| Decision | Why |\n|a", "x"),
    ],
    "commands": [("pytest ", ""), ("npm ", " test"), ('"', ""), ("cat <<E\n", "")],
    "matching": [("git ", ""), ("sudo rm ", ""), ("find ", ""), ("bash <<E\n", "")],
    "masking": [
        ("-----BEGIN PRIVATE KEY-----", "x"),
        ("://", "@"),
        ("secret_access_key", ""),
        ("password=", ""),
        ("Authorization: ", ""),
    ],
    "secrets in code": [('password = "', ""), ("/**", "")],
    "claims": [("", " tests pass"), ("tests ", " x pass"), ("tests pass", "x"), ("测试", "x通过")],
    "sentences": [("ok", "x"), ("if a", "x")],
    "scripts": [("{", "f"), ("import {f", "")],
}

# Inputs that once took seconds, at the size at which they did.
REPROS = {
    "20,000 blank lines": ("decisions", ("## D-1: a\n", "\n", "x"), 20_000),
    "a heading of 3,000 `~`": ("decisions", ("## ", "~", " a b x\n- Why: b"), 3_000),
    "40,000 `(` after Rejected": ("decisions", ("## D-1: a\n- Rejected: ", "(", ""), 40_000),
    "10,000 words with `test`": ("commands", ("npm ", "test ", ""), 50_000),
}


def shapes(name, pieces):
    for opening, ending in [("", "x"), *FRAMES.get(name, [])]:
        yield from ((opening, piece, ending) for piece in pieces)
    chance = random.Random(name)
    for _ in range(MIXTURES):
        yield tuple("".join(chance.choices(pieces, k=chance.randint(1, 3))) for _ in range(3))


def seconds(read, shape, length, tries=1):
    opening, piece, ending = shape
    text, times = opening + piece * ((length - len(opening + ending)) // len(piece)) + ending, []
    for _ in range(tries):
        start = time.process_time()
        read(text)
        times.append(time.process_time() - start)
    return min(times)


def growth(read, shape):
    """The long input's time, and its ratio to the short one's. A steep one is measured again."""
    for tries in (1, 5):
        long = seconds(read, shape, LONG, tries)
        ratio = long / max(seconds(read, shape, SHORT, tries), 1e-6)
        if ratio < STEEP * 0.6 or long < NOTICEABLE or long > 1:
            break
    return long, ratio


if __name__ == "__main__":
    gc.disable()  # Its passes land on whichever input happens to be running.
    steep = False
    print("| Reader | Inputs | Slowest | Its growth | Steepest growth |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or READERS:
        read, pieces = READERS[name]
        found = {shape: growth(read, shape) for shape in shapes(name, pieces)}
        long, its = max(found.values())
        ratios = {shape: ratio for shape, (took, ratio) in found.items() if took >= NOTICEABLE}
        worst = max(ratios.values(), default=its)
        print(f"| {name} | {len(found)} | {long * 1000:.0f} ms | {its:.0f}x | {worst:.0f}x |")
        for shape in (shape for shape, ratio in ratios.items() if ratio > STEEP):
            steep = True
            print(f"    {shape!r}: {found[shape][0] * 1000:.0f} ms, {ratios[shape]:.0f}x")
    print("\n| Input | Time |\n|---|---|")
    for title, (name, shape, length) in REPROS.items():
        print(f"| {title} | {seconds(READERS[name][0], shape, length, 3) * 1000:.0f} ms |")
    sys.exit(steep)
