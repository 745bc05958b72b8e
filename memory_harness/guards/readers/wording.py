"""Whether a message claims that the tests pass, as against denying, asking or planning it."""

from __future__ import annotations

import re

from memory_harness.calls import shell, test_runs

# The patterns are strings, so that they are compiled only for a message that has one of the cues.
_CUES = ("pass", "green", "succe", "fail", "✅", "通过", "全绿", "跑通", "全过", "过了", "成功")
_REACH = 300  # How far from a claim a word can still put it in doubt.

_TESTS = r"\b(?:tests?|specs?|test ?suites?|suites?|pytest|jest|vitest)\b"
_CHECK = (
    r"(?:the )?(?:lint\w*|builds?|type[- ]?check\w*|types|checks?|format\w*|tsc|ruff|mypy|clippy"
    r"|vet|ci|e2e|code)(?: checks?)?"
)
_LINK = (
    r"(?: (?:run|suite|cases|are|is|all|now|still|have|has|both|also|were|continues? to|keeps?"
    r"|remains?|stays?|fully|\d+)){0,6}"
)
# A test can also pass an argument, so only these words may follow the verb.
_AFTERWARDS = (
    r"now|again|\w+ly|on|in|with|without|and|but|so|too|for|as|after|at|here|under|across|both"
    r"|including|except|against|fine|end.to.end"
)
_PASS = rf"(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?)\b(?! (?!(?:{_AFTERWARDS})\b)[a-z])"
# Words may part the tests from their verb only where the tests open the clause. Elsewhere they
# may be another verb's object: "I added tests and lint passed".
_OPENING = (
    r"(?:^|[:;,—] )[^\w\[❌]{0,8}(?:and )?"
    rf"(?:(?:all|the|both|new|existing|unit|integration|full|\d+|and|{_CHECK},?) ){{0,8}}"
)
_BETWEEN = (
    rf"(?:(?:,? and|,| &| \+) {_CHECK}){{1,5}}"
    r"| (?:in|for|across|under|of|from)(?: (?!(?:that|which|where|when|and|whose)\b)[\w./-]+){1,3}"
)
_CLAIM = "|".join(
    (
        rf"{_TESTS}{_LINK} {_PASS}",
        rf"{_OPENING}{_TESTS}(?:{_BETWEEN}){_LINK} {_PASS}",
        # A report's line or a table's row: "Tests: all 563 PASS".
        rf"(?:{_TESTS}|\btesting)(?: results?| status)? ?[:|→—–✅-][\s:|✅(]{{0,6}}"
        rf"(?:(?:all|\d+) ){{0,3}}{_PASS}",
        rf"{_OPENING}{_TESTS}[\s:|]{{1,4}}(?:all \d+ )?✅",
        rf"(?:tests|suite){_LINK} (?:ran|runs?|completed?|finished) successfully",
        r"\b(?:no|zero|0) (?:failing tests|test failures)\b(?! (?:to|were (?!found)))",
        r"\bpass(?:es|ed|ing) (?:all|every|the)(?: \w+){0,3} (?:tests?|suite)\b",
        rf"\btests?\b.{{0,30}}\b(?:all|they|everything)(?: \w+)? {_PASS}",
        r"\bpass(?:es|ed)?(?:, including|:) [\w ,]{0,40}\btests(?:\W*$|,| and)",
        r"(?:测试|单测|用例|pytest|tests)(?:[和与及、] ?(?:lint|构建|编译|类型检查))?"
        r"(?:[\s\d个项条套件用例现在已经也都全部均可以能顺利运行结果:：✅]|all){0,30}"
        r"(?:通过(?![率的后]|(?![了啦且并])[\u4e00-\u9fff])|全绿|跑通|全过|过了|(?<=[部都均])成功)",
        r"通过了?(?:所有|全部)的?(?:单元)?测试",
    )
)
_DOUBT_BEFORE = (
    r"\b(?:if|once|when|whenever|whether|until|unless|should|would|will|could|may|might|must"
    r"|hope\w*|expect\w*|ensure|sure|need\w*|want\w*|requir\w+|goal|next|going to|please|let me"
    r"|before|earlier|previously(?! failing)|assum\w*|likely|probably|said|says|claims|as soon as"
    r"|as long as|to (?:make|get|verify|confirm|check|see)|confirm|verify)\b|[’']ll|\[ \]|❌"
    r"|\bafter (?:\w+ ){0,2}$|[不未没][^，]*$|无法|是否|如果|确保|需要|应该|应当|将会|下一步"
    r"|接下来|之前|以便|请|可能"
)
# These reach only to the end of their clause.
_DENIED = (
    r"\b(?:not|never|cannot|unable|only|some|most|half|none|neither|few)\b|n[’']t"
    r"|\b(?:no|0|zero) (?:\w+ )?$|\d ?(?:/|of|out of) ?\d"
)
_NEW_CLAUSE = r", (?:and|but) "
_DOUBT_AFTER = (
    r"^[^,，]*\b(?:if|once|when|unless|before|earlier|previously|yesterday)\b|[?？吗]"
    r"|\b(?:except|[1-9]\d* fail\w*|but .*fail\w*|could ?n[o’']t)|失败"
)
_NOT_SAID = r'(?s)```.*?```|"[^"\n]{0,200}"|“[^”\n]{0,200}”|(?m:^>[^\n]*)|\*'
_PLAN = r"\W*(?:next|plan|to.?do|remaining|acceptance|done when|下一步|计划|验收)"


def _for_code(code: str) -> str:
    """A command that runs tests stands for them, and a count for itself. The rest is a name."""
    if code[:1].isdecimal():
        return code
    runner = test_runs.runner_among(shell.commands(code), "")
    return "tests" if runner and runner.is_likely else "code"


def says_tests_pass(message: str) -> bool:
    said = message[-20_000:].lower()
    if not any(cue in said for cue in _CUES):
        return False
    is_plan = False
    for line in _simplified(said).split("\n"):
        # The items under "Next steps:" are plans, however they are worded.
        is_item = re.match(r"\s*(?:[-+•]|\d+\.)\s", line)
        if line.strip() and not is_item:
            is_plan = bool(re.match(_PLAN, line))
        sentences = re.split(r"(?<=[.!?])\s+|(?<=[。！？；;])", line)
        if not is_plan and any(map(_is_claim, sentences)):
            return True
    return False


def _simplified(said: str) -> str:
    """Without quotations, code and harmless asides, and with "12 of 12" as "all 12"."""
    said = re.sub(_NOT_SAID, "", said)
    said = re.sub(r"`([^`\n]{1,200})`", lambda code: _for_code(code[1]), said)
    said = re.sub(r"(?<!\d)([1-9]\d{0,6}) ?(?:/|of|out of) ?\1(?!\d)", r"all \1", said)
    return re.sub(r"(?<=\w) ?[(（](?![^)）]{0,40}(?:fail|not|失败))[^)）\n]{0,40}[)）]", "", said)


def _is_claim(sentence: str) -> bool:
    claim = re.search(_CLAIM, sentence)
    if not claim:
        return False
    before = sentence[: claim.start()][-_REACH:]
    after = sentence[claim.end() :][:_REACH]
    clause = re.split(_NEW_CLAUSE, before)[-1]
    return not (
        re.search(_DOUBT_BEFORE, before)
        or re.search(_DENIED, clause)
        or re.search(r"\bnot\b|n[’']t|\b0 (?!fail|test fail)", claim[0])
        or re.search(_DOUBT_AFTER, after)
    )
