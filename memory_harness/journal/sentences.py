"""Cutting a message into sentences, and guessing which of them lay down a rule."""

from __future__ import annotations

from memory_harness.events import PASTE_BEGIN, PASTE_END
from memory_harness.text.pattern import pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Iterator


def _cues(spaced: str, unspaced: str) -> re.Pattern[str]:
    return pattern(rf"(?i)\b(?:{spaced})\b|{unspaced}")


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
_JOB = pattern(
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
_WHENEVER = pattern(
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
_ASSENT = pattern(rf"(?i)(?:\W*+(?:{_YES}|please|hi|hello)){{0,8}}\W*")
_OPENS_WITH_ASSENT = pattern(rf"(?i)\W*(?:please\W+)?{_YES}(?:\s*[,.!，。]|\W*$| please| \w\W*$)")
_END = pattern(
    r"(?<!\be\.g)(?<!\bi\.e)(?<![\d.!?])[.!?]++[\"')\]]*+\s+|\d[.!?]\s+(?=[A-Z])|[。！？]+\s*"
)
_BULLET = pattern(r"\s*(?:[-*+•]|\d{1,3}[.)、])\s*\S")
_NO_WORDS = pattern(r"[^\w\s,.'’，。、]|[\d_]")
_NO = pattern(r"(?i)\W*(?:no|nope)\b")
GAP = "[…]"
LONG_MESSAGE = 500
_LONGEST = 500
_LONGEST_ASSENT = 100


class Sentence:
    def __init__(self, message: str, start: int, end: int, *, marked: bool, prose: bool) -> None:
        self.start = start
        self.end = end
        self.text = message[start:end].strip()
        self.marked = marked  # The host says that it was pasted.
        self.prose = prose  # As against code, a log or data.

    @property
    def cue(self) -> int:
        return 3 if self.is_firm else 2 if _WEAK.search(self.text) else 0

    @property
    def is_firm(self) -> bool:
        return bool(_STRONG.search(self.text))

    @property
    def is_question(self) -> bool:
        return self.text.endswith(("?", "？", "吗"))

    @property
    def is_job(self) -> bool:
        is_asked = _JOB.match(self.text) or _REPORT.search(self.text) or self.is_question
        return bool(is_asked) and not _GRANT.search(self.text)

    @property
    def may_grant(self) -> bool:
        """All may, but a job, mere assent, and a firm rule with no word of permission in it."""
        if _GRANT.search(self.text):
            return True
        return not (self.is_job or self.is_firm or _ASSENT.fullmatch(self.text))

    @property
    def may_stand(self) -> bool:
        """Whether it can outlast its turn: it is no job, report, question, permission or assent."""
        if _ASSENT.fullmatch(self.text):
            return False
        if self.is_firm or _WHENEVER.search(self.text):
            return True
        return not (self.is_job or _GRANT.search(self.text) or self.text.startswith("/"))


def names_a_job(message: str) -> bool:
    """A long one is taken to, and comes with its own opening."""
    is_unknown = len(message) > LONG_MESSAGE or GAP in message
    return is_unknown or any(sentence.is_job for sentence in cut(message))


def needs_a_job(message: str) -> bool:
    """Permissions have too many wordings to list, so this asks what the message is surely not."""
    return not names_a_job(message) and any(s.may_grant for s in cut(message))


def goes_on_with(prompt: str, last_reply: str) -> bool:
    """Whether the prompt means nothing without what came before it, as "yes" or "the second"."""
    if len(prompt) > _LONGEST_ASSENT:
        return False
    if _ASSENT.fullmatch(prompt) or _OPENS_WITH_ASSENT.match(prompt):
        return True
    brief = len(prompt.split()) <= 6 and len(prompt.encode()) <= 40 and "\n" not in prompt
    return brief and last_reply.endswith(("?", "？")) and not _JOB.match(prompt)


def declines(prompt: str) -> bool:
    return bool(_NO.match(prompt))


def _is_prose(line: str) -> bool:
    indented = line.startswith(("    ", "\t")) and not _BULLET.match(line)
    sample = line[:400]
    signs = len(_NO_WORDS.findall(sample)) / len(sample.strip() or " ")
    # A rule may well name a long path.
    return not indented and (signs < 0.25 or (signs < 0.5 and bool(_STRONG.search(sample))))


def _passages(message: str) -> Iterator[tuple[int, int, bool, bool]]:
    """Each line, or wrapped run of lines: its start and end, whether marked, whether prose."""
    lines = message.split("\n")
    fences = [n for n, line in enumerate(lines) if line.lstrip().startswith(("```", "~~~"))]
    fenced = {n for a, b in zip(fences[::2], fences[1::2], strict=False) for n in range(a, b + 1)}
    start = at = 0
    marked = False
    for number, line in enumerate(lines):
        at += len(line) + 1
        following = lines[number + 1] if number + 1 < len(lines) else ""
        prose = number not in fenced and line not in (PASTE_BEGIN, PASTE_END) and _is_prose(line)
        if prose and 50 < len(line) < 120 and line[-1].isalpha() and following[:1].islower():
            continue
        marked = line == PASTE_BEGIN or (marked and line != PASTE_END)
        if line.strip():
            yield start, at - 1, marked, prose
        start = at


def cut(message: str) -> Iterator[Sentence]:
    for start, end, marked, prose in _passages(message):
        stops = [found.end() for found in _END.finditer(message, start, end)] if prose else []
        for stop in [*stops, end]:
            while start < stop:
                # Text with no full stop is cut at a comma or a space. Chinese may have neither.
                reach = start + _LONGEST
                gaps = (message.rfind(m, start + 100, reach) + 1 for m in ("，", "；", ", ", " "))
                piece = stop if stop <= reach else next(filter(None, gaps), reach)
                yield Sentence(message, start, piece, marked=marked, prose=prose)
                start = piece
