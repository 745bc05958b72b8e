"""Telling a test run, and a failed one, from a shell command and its output."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Call

_RUNNERS = frozenset(
    "pytest py.test unittest doctest tox nox jest vitest mocha ava rspec phpunit pest ctest prove "
    "bats nextest gotestsum".split()
)
_ONLY_LOOK = frozenset(
    "cat ls grep rg head tail find echo printf git sed awk wc which cd mkdir touch rm mv cp chmod "
    "diff less tree pip pip3 apt apt-get brew test [ #".split()
)
_NO_RUN = frozenset("install add uninstall --version --help --collect-only --co --no-run".split())
_TASKS = ("test", "check", "spec", "verify")
_SEPARATORS = dict.fromkeys(map(ord, ";|&()"), "\n")


def is_one(command: str, configured: str) -> bool:
    """Generous on purpose: missing a real run would accuse an honest agent."""
    if configured and configured in command:
        return True
    for part in _without_heredocs(command[:20_000]).translate(_SEPARATORS).split("\n"):
        words = [word.strip("'\"") for word in part.split() if "=" not in word]
        if not words or words[0] in _ONLY_LOOK or _NO_RUN.intersection(words):
            continue
        names = [word.rpartition("/")[2] for word in words]
        if names[0] == "memory-harness":
            runs = names[1:2] == ["verify"]
        elif _RUNNERS.intersection(names) or names[:2] in (["npm", "t"], ["pnpm", "t"]):
            runs = True
        else:
            linter = "ruff" in names or "biome" in names or names[0] in ("cargo", "mypy", "eslint")
            tasks = _TASKS[:1] if linter else _TASKS
            named = [w for w in words[:6] if not w.startswith("-") or w == "--test"]
            runs = any(t in w.lower() for w in named for t in tasks if not (linter and w != t))
        if runs:
            return True
    return False


def _without_heredocs(command: str) -> str:
    kept, ending = [], ""
    for line in command.split("\n"):
        if ending:
            ending = "" if line.strip() == ending else ending
        else:
            kept.append(line)
            ending = "".join(line.partition("<<")[2].split()[:1]).strip("-'\"")
    return "\n".join(kept)


def failed(call: Call) -> bool:
    """Only what is known: a pipe hides the exit code, but not the runner's own summary."""
    for line in call.result[-3_000:].split("\n"):
        words = line.replace(",", " ").replace(";", " ").split()
        pairs = ((words[at - 1], words[at]) for at in range(1, len(words)))
        if any(n.isdecimal() and int(n[:9]) and w in ("failed", "failing") for n, w in pairs):
            return True
        if words[:1] in (["FAILED"], ["FAIL"]):
            return True
    # In `pytest && git commit`, the exit code may be the commit's.
    return call.failed and not ("&&" in call.command and " passed" in call.result)
