"""Cutting text into words, in languages with and without spaces."""

from __future__ import annotations

import re
from itertools import groupby

# As a character class, these ranges would take a hook milliseconds to compile.
_CJK_RANGES = (
    ("\u3040", "\u30ff"),
    ("\u3400", "\u4dbf"),
    ("\u4e00", "\u9fff"),
    ("\uac00", "\ud7af"),
    ("\uf900", "\ufaff"),
)
_SPACED = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")

# One of these, added to a statement, makes it another statement.
QUALIFIERS = frozenset(
    """no not avoid without stop except unless only before after on off if
    不 别 勿 没 禁 无 只""".split()
)
_FILLERS = frozenset(
    "a an the always please you we i it is are be do should must that s t 的 了 请 要".split()
)
STOP_WORDS = frozenset(
    """a about after again all also always am an and any are as at be because been before being
    both but by can could d did do does doing don down each for from had has have having he her
    here him his how i if in into is it its just let lets ll m may me might more most much must my
    no not now of off ok okay on once only or other our out over please re s same shall she should
    so some such t than thank thanks that the their them then there these they this those through
    to too under until up us ve very was we were what when where whether which while who why will
    with would yes you your""".split()
)
STOP_CHARACTERS = frozenset("的了吗呢吧啊呀么把被给我你他她它们这那是在和或就都也还很请帮")


def is_cjk(character: str) -> bool:
    return character >= "\u3040" and any(low <= character <= high for low, high in _CJK_RANGES)


def runs(content: str) -> list[str]:
    """Words, and unbroken stretches of Chinese, Japanese or Korean."""
    found: list[str] = []
    for word in _SPACED.findall(content):
        if word.isascii():
            found.append(word)
        else:
            found += ["".join(run) for _, run in groupby(word, is_cjk)]
    return found


def spellings(word: str) -> list[str]:
    """`userStore` is found as itself, as `user` and as `store`."""
    parts = [word] if word.islower() else _HUMP.split(word)
    if len(parts) == 1:
        return [word.lower()]
    return [part.lower() for part in [word, *parts]]


def pairs(run: str) -> list[str]:
    return [run[i : i + 2] for i in range(len(run) - 1)]


def gist(content: str) -> list[str]:
    """What carries a statement's meaning, in order: `-d` is not `-D`, nor "on" "off"."""
    found: list[str] = []
    for token in re.findall(r"[^\s,;:!?\"'’`()*，。；：！？、（）]+", content):
        parts = [token.rstrip(".")] if token.isascii() else runs(token)
        for run in parts:
            word = run if run.startswith("-") else run.lower()
            if run and is_cjk(run[0]):
                found += [character for character in run if character not in _FILLERS]
            elif word in ("don", "dont", "doesn", "never"):
                found.append("not")
            elif word in QUALIFIERS:
                found.append(word)
            elif word and word not in _FILLERS:
                found.append(_stem(word))
    return found


def _stem(word: str) -> str:
    """Without its ending or a doubled last letter, so that "running" and "runs" are one word."""
    stem = re.sub(r"(?<=...)(?:ing|ed|es|s|e)$", "", word)
    return re.sub(r"([a-z])\1$", r"\1", stem)
