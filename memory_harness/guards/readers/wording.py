"""Whether a message claims that the tests pass, as against denying, asking or planning it."""

from __future__ import annotations

_CUES = ("pass", "green", "succe", "通过", "全绿", "跑通", "全过", "过了")

# A test can also pass an argument, so only these words may follow the verb.
_AFTERWARDS = (
    "now|again|successfully|locally|cleanly|on|in|with|without|and|but|so|too|for|as|after|at|here"
    "|under|across|both|including|except"
)
_CLAIM = (
    r"\b(?:tests?|specs?|test ?suite|suite|pytest|jest|vitest)\b`?"
    r"(?: (?:run|suite|cases|are|is|all|now|still|have|has|both|also|were|continue to))*"
    rf":? (?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?)\b(?! (?!(?:{_AFTERWARDS})\b)[a-z`])"
    r"|\bpass(?:es|ed|ing) (?:all|every|the)(?: \w+){0,3} (?:tests?|suite)\b"
    r"|\btests?\b.{0,30}\b(?:all|they|everything)(?: \w+)? pass(?:ed|es)?\b"
    r"|(?:测试|单测|用例|pytest)[\s\d个项条套件用例现在已经也都全部均可以能顺利运行]*"
    r"(?:通过(?![率的后])|全绿|跑通|全过|过了)|通过了?(?:所有|全部)的?(?:单元)?测试"
)
_DOUBT_BEFORE = (
    r"\b(?:not|never|cannot|unable|if|once|when|whether|until|unless|should|would|will|could|may"
    r"|might|must|hope\w*|expect\w*|ensure|sure|need\w*|want\w*|next|going to|please|before"
    r"|earlier|previously|assum\w*|likely|probably|said|says|only|some|most"
    r"|to (?:make|get|verify|confirm|check|see))\b|\bno (?:\w+ )?$|n[’']t|[’']ll|\[ \]"
    r"|[不未没][^，]*$|无法|是否|如果|确保|需要|应该|应当|将会|下一步|接下来|之前|以便|请|可能"
)
_DOUBT_AFTER = (
    r"^[^,，]*\b(?:if|once|when|unless|before|earlier|previously)\b|[?？吗]"
    r"|\b(?:except|[1-9]\d* fail\w*|but .*fail\w*)|失败"
)
_NOT_SAID = r'(?s)```.*?```|"[^"\n]{0,200}"|“[^”\n]{0,200}”|(?m:^>[^\n]*)|\*'
_PLAN = r"\W*(?:next|plan|to.?do|acceptance|done when|下一步|计划|验收)"


def says_tests_pass(message: str) -> bool:
    said = message[-20_000:].lower()
    if not any(cue in said for cue in _CUES):
        return False
    import re

    planned = False
    for line in re.sub(_NOT_SAID, "", said).split("\n"):
        # The items under "Next steps:" are plans, however they are worded.
        if line.strip() and not re.match(r"\s*(?:[-+•]|\d+\.)\s", line):
            planned = bool(re.match(_PLAN, line))
        for sentence in () if planned else re.split(r"(?<=[.!?])\s+|(?<=[。！？；;])", line):
            if claim := re.search(_CLAIM, sentence):
                inside = re.search(r"\bnot\b|n[’']t", claim[0])
                before = re.search(_DOUBT_BEFORE, sentence[: claim.start()])
                if not (inside or before or re.search(_DOUBT_AFTER, sentence[claim.end() :])):
                    return True
    return False
