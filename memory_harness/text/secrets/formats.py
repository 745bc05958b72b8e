"""Secrets that say what they are: vendors' tokens, webhooks and private keys."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memory_harness.text.secrets import values
from memory_harness.text.secrets.vocabulary import Vocabulary

# What follows the prefix, for each group of prefixes. Each body has to look random as well.
_BODIES = {
    r"[\w-]{16,}": """sk- sk_live_ sk_test_ rk_live_ rk_test_
        glpat- gldt- glrt- glptt- glcbt- gloas- GOCSPX- sq0atp- sq0csp-
        xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp- NRAK- NRII- tskey-""",
    r"[\w-]{30,}": """ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ AIza pypi-AgE dckr_pat_ dop_v1_ doo_v1_
        dor_v1_ shpat_ shpss_ shpca_ shppa_ lin_api_ xkeysib- xsmtpsib- pplx- xai- gsk_ nvapi-
        lsv2_ pcsk_ sbp_ pscale_ PMAK- figd_ glsa_ rubygems_ nfp_ pul- HRKU- bkua_ CCIPAT_ sqp_
        squ_ sqa_ tvly- sntryu_ CFPAT- 1//0 AGE-SECRET-KEY-1 dp.st. dp.pt. dp.sa.""",
    r"[\w+/-]{24,}=*": "whsec_ glc_ sntrys_ ops_eyJ fm2_",
    r"[\w=-]{60,}": "ATATT ATCTT",
    r"[A-Za-z0-9]{44,}": "sk_",
    r"[A-Za-z0-9]{30,}": "hf_ npm_ r8_ ntn_ secret_ ATBB AKCp",
    r"[A-Za-z0-9]{12,}": "LTAI",
    r"[A-Za-z0-9]{32}\b": "AKID",
    r"[0-9a-f]{32}\b": "dapi key-",
    r"[\w-]{20,}+(?:\.[\w-]{16,}+)*": "SG. ya29. hvs. hvb. sk.eyJ atlasv1. dt0c01.",
    r"[A-Za-z0-9]{8}_[A-Za-z0-9]{24}\b": "re_",
    r"[\w-]{56,}": "EAAA",
}
_AFTER_PREFIX = [(f"(?a){body}", prefixes.split()) for body, prefixes in _BODIES.items()]

_BASE64 = "[A-Za-z0-9+/=]"
# Between the lines of a key: line breaks, escaped or not, and what quotes or joins them.
# Groups are atomic, not possessive: Python before 3.11.5 matches a possessive group wrongly.
_GAP = r"(?>(?:[\s\"'`,+>#]|\\{1,2}[nr]|\\\n)*)"
_PRIVATE_KEY = (
    r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----"
    rf"(?>(?:{_GAP}(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{{0,100}}+){{0,4}})"
    rf"(?>(?:{_GAP}{_BASE64}{{16,}}+)+)"
    rf"(?:(?:{_GAP}{_BASE64}{{1,15}}+){{0,2}}{_GAP}-----END [A-Z ]{{0,40}}-----)?)"
)
# `\b` sees no boundary between a Chinese character and a token, so the edge is spelled out.
_EDGE = r"(?<![A-Za-z0-9])"

# A cue, and a pattern whose group is the secret. It is compiled only when its cue is in the text.
_SHAPES = {
    "PRIVATE KEY": _PRIVATE_KEY,
    "Private-Lines:": rf"Private-Lines: \d+\s+((?:{_BASE64}{{16,}}+\s?\s?)*{_BASE64}{{16,}})",
    "AKIA": rf"{_EDGE}(AKIA[A-Z0-9]{{16}})(?![A-Z0-9])",
    "ASIA": rf"{_EDGE}(ASIA[A-Z0-9]{{16}})(?![A-Z0-9])",
    "hooks.slack.com/": r"hooks\.slack\.com/\w{1,12}/([A-Za-z0-9/]{30,})",
    "/api/webhooks/": r"/api/webhooks/\d{15,22}/([\w-]{40,})",
    "/IncomingWebhook/": r"/IncomingWebhook/([\w/-]{32,})",
    "hooks.zapier.com/": r"hooks\.zapier\.com/hooks/catch/(\d+/\w{5,})",
    ":AA": r"(?<!\d)(\d{8,10}:AA[\w-]{30,})",  # A Telegram bot
    "Q~": r"(?<![\w~.-])([\w~.-]{3}\dQ~[\w~.-]{30,36})(?![\w~.-])",  # A Microsoft Entra client
    # Mailchimp. The digit keeps "re-use" from being a cue.
    **{f"-us{digit}": rf"{_EDGE}([0-9a-f]{{32}}-us\d\d?)\b" for digit in "123456789"},
}


def find(content: str, vocabulary: Vocabulary) -> Iterator[tuple[int, int]]:
    yield from _prefixed(content, vocabulary)
    for cue, shape in _SHAPES.items():
        if vocabulary.may_have(cue) and cue in content:
            for found in re.finditer(shape, content, re.ASCII):
                if not _is_dummy(found[1]):
                    yield found.span(1)


def _is_dummy(secret: str) -> bool:
    # A private key may hold runs of one character, so only its opening is looked at.
    return values.has_dummy_mark(secret[:100])


def _prefixed(content: str, vocabulary: Vocabulary) -> Iterator[tuple[int, int]]:
    for body, prefixes in _AFTER_PREFIX:
        for prefix in filter(vocabulary.may_have, prefixes):
            start = content.find(prefix)
            while start >= 0:
                end = start + len(prefix)
                if _begins_a_word(content, start):
                    found = re.compile(body).match(content, end)
                    if found:
                        end = found.end()
                        if _is_issued(found[0]):
                            yield start, end
                start = content.find(prefix, end)


def _begins_a_word(content: str, start: int) -> bool:
    before = content[max(start - 2, 0) : start]
    follows_a_word = before[-1:].isascii() and before[-1:].isalnum()
    return not follows_a_word or before in ("\\n", "\\t")


def _is_issued(body: str) -> bool:
    """Tells a token from a name that begins as one does, such as `sk-learn-compatible-models`."""
    if _is_dummy(body):
        return False
    longest_run = max(body[:200].replace("_", "-").split("-"), key=len)
    has_digits = sum(character.isdigit() for character in longest_run) >= 2
    if len(longest_run) >= 20 and has_digits:
        return True
    return len(longest_run) >= 10 and values.is_random(body[:200])
