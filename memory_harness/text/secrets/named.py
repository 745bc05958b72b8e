"""Secrets that are known by their name: in settings, code, options and sentences."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memory_harness.text.secrets import names, places, values
from memory_harness.text.secrets.vocabulary import Vocabulary

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_-"
_LONGEST_NAME = 80
_NEAR = 160  # How far from its name a value can begin.

_SIGNS = ("=", ":", "：", ">", "?", "<-", "(")

_CLOSING = r"\\?[\"'`]?[\]*]{0,2}"
_SPACE = r"[ \t]{0,40}+"
_QUOTE_NEXT = r"(?=[bru@]?\\?[\"'`])"
_NEXT_LINE = rf"\r?\n{_SPACE}"
# What stands between a name and its value, where the syntax leaves no doubt.
_ASSIGNED = "|".join(
    (
        rf"(?:: ?| )[\w&.\[\]]{{1,20}}(?: \| None)? = {_QUOTE_NEXT}",  # password: str = "…"
        rf"{_CLOSING},?\s{{1,40}}+\"?[Vv]alue\"? ?[:=] ?",  # name: PASSWORD, and then value: …
        rf": [|>]-?{_NEXT_LINE}",  # A block of YAML
        r" ?= ?(?:\"\"(?=\"\S)|''(?='\S))",  # Triple quotes
        rf"{_CLOSING} ?[:=](?: \()?{_NEXT_LINE}{_QUOTE_NEXT}(?!\S{{1,80}} ?[:=] )",
        rf"{_CLOSING}{_SPACE}(?:=>|[:?]=|:-|===?|=|:(?!:)|：|<-)(?:\*\*(?= ))?{_SPACE}",
        rf"{_CLOSING}\)? (?:\|\||\?\?|or) {_QUOTE_NEXT}",  # A fallback
        r">(?=[^<\n]{1,2000}+</)",  # XML
        rf"\({_QUOTE_NEXT}",  # setPassword("…")
        r" (?:is|was) |(?:是|为)：? ?",
    )
)
# Where the next thing is as likely to be something else.
_BESIDE = "|".join(
    (
        rf"[\"'], ?{_QUOTE_NEXT}",  # define('PASSWORD', '…')
        rf"{_CLOSING}{_SPACE}\|{_SPACE}",  # A table
        rf"{_CLOSING}(?: (?:--body|--value|-b|to|-|—|->))?[ \t]{{1,40}}+",
        r"(?<=[^\x00-\x7f])",
    )
)
# "the password for the staging database is …"
_IN_A_SENTENCE = (
    r"(?: (?!commit|sha|hash|id\b)[\w.@'()-]{1,30}+){0,6}?(?: is|'s| is now| to|:|,)\s{1,2}+"
    r"(?:```\w{0,10}\n)?"
)
_UP_TO_A_QUOTE = r"(?>(?:(?!\\?(?P=quote))[^\n“”‘’]){1,4000})"
_VALUE = (
    r"(?:(?:[bru@]?\\?(?P<quote>[\"'`])|[“‘])"
    # A password may have a quote or two inside it.
    rf"(?P<quoted>{_UP_TO_A_QUOTE}(?:\\?(?P=quote)(?=\w){_UP_TO_A_QUOTE}){{0,2}})"
    r"(?:\\?(?P=quote)|[”’])(?!\w)"
    r"|\\?[\"'`]?(?P<bare>(?>(?:(?![&;][\w -]{1,30}=|</|\\[n\"]|,[\w-]{1,30}=)[!#-&(-_a-~])+)))"
)
_AFTER_ASSIGNED = f"(?a)(?:{_ASSIGNED}){_VALUE}"
_AFTER_BESIDE = f"(?a)(?:{_BESIDE}){_VALUE}"
_AFTER_SENTENCE = f"(?a){_IN_A_SENTENCE}{_VALUE}"

_NO_PASSWORDS = frozenset(
    """required optional string text true false none null undefined empty unset hidden masked
    secure encrypted hashed enabled disabled default always never prompt value input field email
    current confirm new old name env file var id reset""".split()
)


def find(
    content: str, lowered: str, vocabulary: Vocabulary, *, is_code: bool
) -> Iterator[tuple[int, int]]:
    """`is_code`: a value without quotes is a variable, unless it is in a string or a comment."""
    covered = 0
    for start, end in _names(lowered, vocabulary):
        if start < covered or not _may_have_value(lowered[end : end + _NEAR]):
            continue
        if kind := _kind_at(content, start, end):
            span, read_to = _value_of(content, start, end, kind, is_code)
            if span:
                yield span
            # Names within a very long value are passed over, so that it is not read for each.
            if span or read_to - end > 2 * _NEAR:
                covered = read_to


def _names(lowered: str, vocabulary: Vocabulary) -> list[tuple[int, int]]:
    """Each whole name that has a cue in it."""
    found = set()
    for cue in filter(vocabulary.may_have, names.CUES):
        at = lowered.find(cue)
        while at >= 0:
            start = at
            end = at + len(cue)
            if cue.isascii():
                before = lowered[max(at - _LONGEST_NAME, 0) : at]
                after = lowered[end : end + _LONGEST_NAME]
                start -= len(before) - len(before.rstrip(_NAME_CHARACTERS))
                end += len(after) - len(after.lstrip(_NAME_CHARACTERS))
            found.add((start, end))
            at = lowered.find(cue, end)
    return sorted(found)


def _kind_at(content: str, start: int, end: int) -> str:
    name = content[start:end]
    earlier = content[max(start - _LONGEST_NAME, 0) : start]
    if earlier.endswith(":") and "arn:" in earlier.rpartition(" ")[2]:
        return ""  # Part of an address at AWS.
    if name.lower() in ("key", "token") and earlier.endswith(" "):
        # In a sentence a name has spaces: "public key", "API key".
        two_words = f"{earlier[:-1].rpartition(' ')[2]} {name}"
        if two_words.isascii() and not names.kind_of(two_words):
            return ""
    return names.kind_of(name)


def _may_have_value(after: str) -> bool:
    """A cheap look, so that "grep token src" and most sentences compile no pattern."""
    if after.lstrip("\\\"'`]* \t").startswith(_SIGNS) or after[:1] > "~":
        return True
    return any(_may_be_value(word) for word in after.split(maxsplit=10)[:10])


def _may_be_value(word: str) -> bool:
    word = word.strip(".,;:()`")
    has_digit_or_sign = any(character in "0123456789!#$%&@^=" for character in word)
    return len(word) >= 16 or (len(word) >= 6 and has_digit_or_sign) or word == "="


def _value_of(
    content: str, start: int, end: int, kind: str, is_code: bool
) -> tuple[tuple[int, int] | None, int]:
    """The secret after this name if there is one, and how far the text was read."""
    name = content[start:end]
    read_to = end
    for joint in (_AFTER_ASSIGNED, _AFTER_BESIDE, _AFTER_SENTENCE):
        found = re.compile(joint).match(content, end)
        if not found:
            continue
        read_to = max(read_to, found.end())
        begins, value = _value_in(found)
        # No program is written in a line of an environment file, whatever signs are in it.
        is_setting = not is_code and name.isupper() and content[end:begins] == "="
        may_be_code = found["bare"] and not (is_setting and _is_strong_password(value))
        if may_be_code and _is_variable(content, start, value, is_code):
            continue
        if values.is_placeholder(value) or values.is_address(value) or values.is_type_name(value):
            continue
        if kind != names.PASSWORD and values.is_expression(value):
            continue
        if joint is _AFTER_ASSIGNED or (joint is _AFTER_BESIDE and name.startswith("--")):
            is_secret = _suits(kind, value)
            if kind == names.PASSWORD and not is_code and not is_secret:
                is_secret = _is_plain_password(name, content[end:begins], value)
        else:
            is_secret = _stands_out(kind, value)
        if is_secret:
            return (begins, begins + len(value)), found.end()
    return None, read_to


def _value_in(found: re.Match[str]) -> tuple[int, str]:
    """Where the value begins, and the value without the punctuation around it."""
    if found["quoted"]:
        return found.start("quoted"), found["quoted"]
    value = found["bare"].rstrip(".,;:?\\")
    for opening, closing in ("()", "[]", "{}"):
        if opening not in value:
            value = value.rstrip(closing + ".,;")
    return found.start("bare"), value


def _is_variable(content: str, name_start: int, value: str, is_code: bool) -> bool:
    if values.is_expression(value):
        return True
    is_camel_case = value[:1].islower() and value.isalnum() and not value.islower()
    if is_camel_case and names.kind_of(value):
        return True  # As in `password=newPassword2`, even in a comment or a prompt.
    if not is_code:
        return False
    line = content[max(name_start - 200, 0) : name_start].rpartition("\n")[2]
    in_string = any(line.count(quote) % 2 for quote in "\"'`")
    in_comment = "# " in line or "// " in line
    before = line[-1:]
    if (in_string and before not in "\"'`") or in_comment:
        return False
    has_digits = sum(character.isdigit() for character in value) >= 2
    is_one_run = not any(sign in value for sign in "(),;.[]{}")
    return not (has_digits and is_one_run and values.is_generated(value, 24))


def _suits(kind: str, value: str) -> bool:
    """For a value that has been given to the name beyond doubt."""
    if kind == names.PASSWORD:
        return values.is_password(value)
    if kind == names.SECRET:
        return values.is_generated(value, 12) or _is_strong_password(value)
    return values.is_generated(value, 20)


def _stands_out(kind: str, value: str) -> bool:
    """For a value that only stands near the name."""
    if not any(character.isdigit() for character in value):
        return kind != names.KEY and value.isalpha() and values.is_generated(value, 16)
    if value.islower() and value.count("_") >= 2:
        return False  # The next in a list of names.
    if kind == names.KEY:
        return values.is_generated(value, 24)
    if kind == names.SECRET:
        return values.is_generated(value, 16) or _is_strong_password(value)
    return values.is_generated(value, 12) or _is_strong_password(value)


def _is_strong_password(value: str) -> bool:
    """One that rules for passwords would accept: a word, a number and a capital or a sign."""
    has_digit = any(character.isdigit() for character in value)
    has_sign = any(character in "!#$%&*@^" for character in value)
    has_both_cases = value not in (value.lower(), value.upper())
    return (
        len(value) >= 8 and has_digit and (has_sign or has_both_cases) and values.is_password(value)
    )


def _is_plain_password(name: str, joint: str, value: str) -> bool:
    """Mere words count where nothing else could be meant, as in `DB_PASSWORD=swordfish`."""
    is_setting = name.isupper() and joint.strip("\"'") in ("=", ": ")
    is_quoted = joint.strip(" \"'\\") in ("=", ":") and joint.endswith(("'", '"'))
    if not (is_setting or (is_quoted and value.islower())) or not value.isascii():
        return False
    words = values.words(value)
    if any(names.kind_of(word) or word in _NO_PASSWORDS for word in words):
        return False
    if " " in value:
        return len(words) >= 4 and (is_setting or "phrase" in name.lower())
    return len(value) >= 8 and not value.isupper() and places.is_literal_password(value)
