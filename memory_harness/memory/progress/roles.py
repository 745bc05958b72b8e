"""Which role a hand-written heading or label plays in a progress file, in several languages."""

from __future__ import annotations

import re

_ROLES = {
    "legend": r"(?:\w+ )?(?:legend[ae]?|key|leyenda|légende|图例|凡例|범례)\W*$",
    "uncommitted": r"uncommitted|未提交",
    "others": r"other\s+open\s+goals\b",
    "next": (
        r"(?:(?:immediate|recommended|suggested|the) )?next(?!\.?js)\b|up next|what.?s next"
        r"|where am i going|resume here|下一?步|接下来|后续|後續|다음|次の|次に|nächste"
        r"|prochaine|pr[oó]xim[oa]|siguiente|prossim|следующ|дальше|sonraki|sıradaki"
    ),
    "todo": (
        r"(?:to.?dos?|remaining|pending|in progress)(?: (?:work|tasks?|items?|steps?|list))?"
        r"\W*(?:[/(].*)?$|待办|待辦|待完成|进行中|미완성|할 일"
    ),
    "goal": (
        r"(?:(?:current|project|main|overall) )?(?:goals?|objectives?|mission)\b"
        r"|current task|what.?s the goal|(?:当前|项目|总体)?目[标標](?!用户|客户|平台)"
        r"|当前任务|목표|ziel|objectif"
        r"|objetivo|цель|hedef"
    ),
    "blockers": r"block(?:ers?|ed|ing)\b|阻塞项?|阻碍|블로커|차단|bloque\w*",
    "constraints": r"constraints?\b|约束|約束|제약|制約",
    "done": r"done\b|completed?\b|(?:current )?state\b|已完成|完成|완료",
    "prompt": r"original prompt",
    "risks": (
        r"(?:main |known )?risks?\b|open (?:questions|issues)|known issues"
        r"|风险|風險|未解决|待解决|課題"
    ),
}
# These stand in for a role, but say something else too, so that no command changes them.
_STAND_INS = {"prompt": "goal", "risks": "blockers"}
_ANY_ROLE = "|".join(f"(?P<{role}>{names})" for role, names in _ROLES.items())
_ROLE = re.compile(rf"[\W\d_]{{0,12}}(?:{_ANY_ROLE})")
# What may follow a role's name: the ending of the word, and then at most an aside.
_NO_MORE = re.compile(r"[a-zа-я]{0,3}[\W_]*(?:(?:[/(（:：—]|\s[-–]\s).*)?")
_STEP = (
    r"(?:step|action|task|focus|up\b|session|priorit|pass?[oi]s?\b|schritt|[eé]tape|шаг|adım"
    r"|步|计划|工作|단계|작업|할 일|ステップ|やること)"
)
_HOW_MANY_OR_SOON = (
    r"(?:\d\S*|few|two|three|five|immediate|concrete|planned|recommended|suggested|logical|best)"
)
# Any other word before "tasks" names a topic, as in "Next release tasks".
_OF_STEPS = re.compile(rf"(?<=步).*|\w{{0,3}}\W*(?:{_HOW_MANY_OR_SOON} )?{_STEP}.*")
REPLACED = ("goal", "next")  # The roles that hold one answer. The others are lists.


def role_of(words: str) -> str:
    """Empty if the words begin with no role's name."""
    match = _ROLE.match(words.lower())
    if not match or not match.lastgroup:
        return ""
    return _STAND_INS.get(match.lastgroup, match.lastgroup)


def is_named(words: str) -> bool:
    """Whether the words are a role's name and no more.

    "Next Auth setup" may be about what comes next, but "Next step" surely is.
    """
    words = words.lower()
    match = _ROLE.match(words)
    if not match or match.lastgroup in _STAND_INS:
        return False
    if words.startswith("next/") and not role_of(words.removeprefix("next/")):
        return False  # A module of Next.js.
    if _NO_MORE.fullmatch(words, match.end()):
        return True
    return match.lastgroup == "next" and bool(_OF_STEPS.fullmatch(words, match.end()))
