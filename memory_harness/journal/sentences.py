"""Cutting a message into sentences, and guessing which of them lay down a rule.

The patterns are kept as strings. Each start imports this module, few use it, and compiling them
all would slow every start.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from memory_harness.events import PASTE_BEGIN, PASTE_END


def _cues(spaced: str, unspaced: str) -> str:
    """Words of languages that are written with spaces, and of those that are not."""
    return rf"(?i)\b(?:{spaced})\b|{unspaced}"


_STRONG = _cues(
    r"never|always|must|\w+n['’]t ever|do ?n['’o]?t|only|instead|keep|prefer\w*|avoid|from now on"
    r"|going forward|remember|every|whenever|no more|rather than|make sure|stop \w+ing|leave"
    r"|nie(?:mals)?|immer|nur|muss|müssen|statt|jamais|toujours|seulement|doit|doivent|plutôt"
    r"|nunca|siempre|sempre|s[oó]lo|apenas|debe\w*|deve\w*|mai|invece"
    r"|никогда|всегда|только|долж\w+|нельзя|вместо|asla|her zaman|sadece|yerine",
    r"不要|不许|不准|不能|不得|不用|[别別勿]|禁止|必[须須]|一律|一定|始终|总是|永远|只[用能要准许]|保[持留]"
    r"|以后|今后|记住|统一|每次|务必|절대|항상|반드시|지 ?마|대신|絶対|必ず|常に|ないで|だけ",
)
_WEAK = _cues(
    r"should\w*|use|using|not|no|without|need\w*|want|all|any|each|before|after|when|unless|stay\w*"
    r"|nicht|kein\w*|soll\w*|verwende\w*|ohne|pas|sans|utilis\w+|us[ae]\w?|sin|sem|n[ãa]o|non"
    r"|не|без|использ\w+|kullan\w*|lütfen",
    r"应该|應該|用|需要|所有|都|不|之前|优先|사용|해야|使|べき",
)
_LEAD_IN = (
    r"(?i)\W*(?:(?:ok(?:ay)?|please|now|next|then|also|and|so|first|great|thanks|just|let['’]?s|go"
    r"|(?:can|could|would) you|i (?:want|need|['’]d like) (?:you )?to)\W+)*"
)
# "Write a parser" is a job. "Write comments in French" may well be a rule.
_JOB = (
    _LEAD_IN + r"(?:(?:add|fix|create|implement|remove|delete|drop|rename|refactor|change|move|bump"
    r"|update|upgrade|deploy|show|explain|look|find|investigate|debug|try|continue|finish|carry on"
    r"|go on|proceed|revert|undo|install|set up|convert|migrate|replace|summari[sz]e|generate|help"
    r"|extract|wire|git|i need an?)\b"
    r"|(?:write|run|make|do|put|test|give|open|document|build|commit|push|merge|check|read|review"
    r"|tell|list|split|clean|port|ship|start|send|email)"
    r"(?: (?:an?|the|this|that|it|them|some|me|up|and|if|whether)\b|\W*$))"
    r"|\W*(?:请|现在|然后|再|先|接下来)*(?:帮我|添加|加[一个上]|新增|实现|修复|修一|创建|删[除掉]|重构"
    r"|写[一个]|看[一看下]|检查|解释|继续|提交(?![信前时])|运行|跑一|把)"
)
_REPORT = _cues(
    r"crash\w*|broken|fails|failing|failed|throws|bug|wrong|incorrect|blank|[45]\d\ds"
    r"|(?:does ?n['’o]?t|not|isn['’]t) (?:work|load|show)\w*",
    r"报错|崩溃|不对",
)
# What ties a job to an occasion makes it a rule.
_WHENEVER = (
    r"(?i)^\W*(?:if|when|before|after)\b.*,|\b(?:before (?:you|\w+ing)|after each|from here on)\b"
)
_GRANT = _cues(
    r"you (?:can|may)(?!['’]t| ?not| never| only)|feel free|go ahead and|(?<!not )allowed to"
    r"|(?:ok(?:ay)?|fine) to|this (?:one )?time|(?:this|just) once|for now|permission to"
    r"|darfst|diesmal|tu peux|cette fois|puedes|esta vez|pode|можешь|этот раз|bu sefer",
    r"(?<!不)可以|这次|今回|이번",
)
_YES = (
    r"(?:(?:y|yes|yeah|yep|no|nope|ok(?:ay)?|sure|thanks?|thank you|great|good|nice|perfect|fine"
    r"|lgtm|looks good|sounds good|go(?: ahead| on)?|do it|continue|proceed|carry on|keep going"
    r"|option|ja|oui|s[ií]|да|\d{1,2})(?![^\W\u2e80-\uffff])|好的?|可以|是的?|行|对|谢谢|嗯|继续|はい|네)"
)
_ASSENT = rf"(?i)(?:\W*+(?:{_YES}|please|hi|hello)){{0,8}}\W*"
_OPENS_WITH_ASSENT = rf"(?i)\W*(?:please\W+)?{_YES}(?:\s*[,.!，。]|\W*$| please| \w\W*$)"
_END = r"(?<!\be\.g)(?<!\bi\.e)(?<![\d.!?])[.!?]++[\"')\]]*+\s+|\d[.!?]\s+(?=[A-Z])|[。！？]+\s*"
_BULLET = r"\s*(?:[-*+•]|\d{1,3}[.)、])\s*\S"
_NO_WORDS = r"[^\w\s,.'’，。、]|[\d_]"
_NO = r"(?i)\W*(?:no|nope)\b"
_QUESTION_MARK = r"\?(?![a-zA-Z0-9])|[？؟]"  # Not the one inside a link.
GAP = "[…]"
LONG_MESSAGE = 500
_LONGEST_SENTENCE = 500
_LONGEST_ASSENT = 100


class Sentence:
    def __init__(self, message: str, start: int, end: int, *, pasted: bool, prose: bool) -> None:
        self.start = start
        self.end = end
        self.text = message[start:end].strip()
        self.is_pasted = pasted  # The host has marked it so.
        self.is_prose = prose  # It is not code, a log or data.

    @property
    def cue(self) -> int:
        """How much its wording suggests a rule."""
        if self.is_firm:
            return 3
        return 2 if re.search(_WEAK, self.text) else 0

    @property
    def is_firm(self) -> bool:
        return bool(re.search(_STRONG, self.text))

    @property
    def is_question(self) -> bool:
        return self.text.endswith(("?", "？", "吗"))

    @property
    def is_job(self) -> bool:
        is_asked = re.match(_JOB, self.text) or re.search(_REPORT, self.text) or self.is_question
        # "Go on" names no job of its own.
        return bool(is_asked) and not (
            re.search(_GRANT, self.text) or re.fullmatch(_ASSENT, self.text)
        )

    @property
    def may_grant(self) -> bool:
        """Whether it may give a permission. A job, a firm rule or mere assent must say so."""
        if re.search(_GRANT, self.text):
            return True
        return not (self.is_job or self.is_firm or re.fullmatch(_ASSENT, self.text))

    @property
    def may_stand(self) -> bool:
        """Whether it can outlast its turn: it is no job, report, question, permission or assent."""
        if re.fullmatch(_ASSENT, self.text):
            return False
        if self.is_firm or re.search(_WHENEVER, self.text):
            return True
        return not (self.is_job or re.search(_GRANT, self.text) or self.text.startswith("/"))


def names_a_job(message: str) -> bool:
    """A long or shortened message is assumed to, since it is always shown with its opening."""
    is_unknown = len(message) > LONG_MESSAGE or GAP in message
    return is_unknown or any(sentence.is_job for sentence in cut(message))


def needs_a_job(message: str) -> bool:
    """Whether it may be a permission for an earlier job.

    Permissions have too many wordings to list, so this rules out what is surely not one.
    """
    return not names_a_job(message) and any(sentence.may_grant for sentence in cut(message))


def grants_without_a_job(message: str) -> bool:
    """A firm word makes it an instruction, as in "never push for now"."""
    is_a_grant = re.search(_GRANT, message) and not re.search(_STRONG, message)
    return bool(is_a_grant) and not names_a_job(message)


def goes_on_with(prompt: str, last_reply: str) -> bool:
    """Whether the prompt means nothing without what came before it, as "yes" or "the second"."""
    if len(prompt) > _LONGEST_ASSENT:
        return False
    if re.fullmatch(_ASSENT, prompt) or re.match(_OPENS_WITH_ASSENT, prompt):
        return True
    return is_brief(prompt) and asks(last_reply) and not re.match(_JOB, prompt)


def is_brief(prompt: str) -> bool:
    return len(prompt.split()) <= 6 and len(prompt.encode()) <= 40 and "\n" not in prompt


def asks(reply: str) -> bool:
    """The options often follow the question, so it need not end the reply."""
    return bool(re.search(_QUESTION_MARK, re.sub(r"`[^`]*`", "", reply)))


def declines(prompt: str) -> bool:
    return bool(re.match(_NO, prompt))


def _is_prose(line: str) -> bool:
    if line in (PASTE_BEGIN, PASTE_END):
        return False
    if line.startswith(("    ", "\t")) and not re.match(_BULLET, line):
        return False
    sample = line[:400]
    share_of_signs = len(re.findall(_NO_WORDS, sample)) / max(len(sample.strip()), 1)
    if share_of_signs < 0.25:
        return True
    return share_of_signs < 0.5 and bool(re.search(_STRONG, sample))  # A rule may name a long path.


def _fenced_lines(lines: list[str]) -> set[int]:
    """The numbers of the lines in code blocks. A fence that is never closed makes no block."""
    fences = [n for n, line in enumerate(lines) if line.lstrip().startswith(("```", "~~~"))]
    fenced: set[int] = set()
    for opening, closing in zip(fences[::2], fences[1::2], strict=False):
        fenced.update(range(opening, closing + 1))
    return fenced


def _is_wrapped(line: str, following: str) -> bool:
    return 50 < len(line) < 120 and line[-1].isalpha() and following[:1].islower()


def _passages(message: str) -> Iterator[tuple[int, int, bool, bool]]:
    """Each line, or wrapped run of lines: its start and end, and whether it is pasted and prose."""
    lines = message.split("\n")
    fenced = _fenced_lines(lines)
    start = 0
    next_start = 0
    pasted = False
    for number, (line, following) in enumerate(pairwise([*lines, ""])):
        next_start += len(line) + 1
        prose = number not in fenced and _is_prose(line)
        if prose and _is_wrapped(line, following):
            continue
        if line in (PASTE_BEGIN, PASTE_END):
            pasted = line == PASTE_BEGIN
        if line.strip():
            yield start, next_start - 1, pasted, prose
        start = next_start


def _end_of_piece(message: str, start: int, stop: int) -> int:
    """Text with no full stop is cut at a comma or a space. Chinese may have neither."""
    reach = start + _LONGEST_SENTENCE
    if stop <= reach:
        return stop
    for mark in ("，", "；", ", ", " "):
        at = message.rfind(mark, start + 100, reach)
        if at >= 0:
            return at + 1
    return reach


def cut(message: str) -> Iterator[Sentence]:
    sentence_end = re.compile(_END)
    for start, end, pasted, prose in _passages(message):
        stops = []
        if prose:
            stops = [match.end() for match in sentence_end.finditer(message, start, end)]
        for stop in [*stops, end]:
            while start < stop:
                piece_end = _end_of_piece(message, start, stop)
                yield Sentence(message, start, piece_end, pasted=pasted, prose=prose)
                start = piece_end
