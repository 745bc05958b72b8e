"""What a value looks like by itself: a placeholder, a piece of code, a password, or random."""

from __future__ import annotations

import re

_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+"
_RUN = r"[A-Za-z0-9]+"
_DUMMY_MARKS = (
    *("example", "placeholder", "changeme", "redacted", "dummy", "xxxxxx", "00000000", "..."),
    *("…", "***", "1234567890", "0123456789", "abcdefghij"),
)
_DUMMY_WORDS = frozenset(
    """your yours here insert replace change fake mock sample test testing todo fixme xxx xxxx
    xxxxx foobar invalid wrong""".split()
)
# $NAME, ${NAME}, $(command), {name}, {{ name }}, #{name}, <name>, %NAME%, %(name)s, @name@
_TEMPLATE = (
    r"\$[{(]|\{\{|<%|\{[\w.\[\]:!]*\}|%\(\w+\)|^[<{\[(].*[>}\])]$|^%\w+%$|^@\w+@$|^__\w+__$"
    r"|^\$(?:[A-Z0-9_]+|[a-z_]+\d?|[a-z]+(?:[A-Z][a-z]+)+|env:\w+)(?:$|[^\w!#%*^])|^%[sdrv]$"
)
_REGULAR_EXPRESSION = r"\(\?[:=!<]|\[(?:\^?\\[dsw]|a-z|A-Z|0-9)|\\[dsw][+*{]"
_ADDRESS = (
    r"[a-z][\w+.-]*://|arn:|(?:env|file|vault|ssm|secretsmanager|ref\+\w+):|ENC[\[(]"
    r"|(?:~|\.\.?)[/\\]|[A-Za-z]:\\|/[a-z][a-z_.-]+(?:/|$)|/Users/"
    r"|[\w./\\-]+\.(?:[a-z]{1,4}|p12|p8)(?::\d+)*$|[\w.+-]+@[\w-]+(?:\.[a-z]{2,})+$"
)
_EXPRESSION = r"[*&!@:]{0,2}[A-Za-z_$][\w$]*(?:[(\[<]|(?:\??\.|->|::)[A-Za-z_])"
_TYPE_NAME = r"[A-Za-z]{1,20}\d{1,3}(?:[a-z]+\d)?(?:[A-Z][a-z]{2,}){2,}"
_TERM = (
    r"(?i)(?:(?:sha|md|base|utf|aes|rsa|argon|pbkdf|pkcs|oauth|hmac|[hre]s|ed|x|u?int|[ui]|ipv"
    r"|rfc|iso|cve|v)-?\d[\d.]*(?:id)?|\d+(?:fa|[a-z]|ms|px|bits?|chars?|min|days?)|\d+\+?(?=-))"
    r"(?:$|[-_/(=])"
)


def words(name: str) -> list[str]:
    """In lower case, whether they were joined by signs or by capitals."""
    if name.isascii() and name.isalpha() and name[1:].islower():
        return [name.lower()]  # A word of prose, which needs no pattern.
    return [piece.lower() for piece in re.findall(_PIECE, name)]


def _is_pronounceable(piece: str) -> bool:
    vowels = sum(letter in "aeiouy" for letter in piece)
    # A long piece is words run together only if it has more vowels than chance would give it.
    least = 1 / 6 if len(piece) <= 15 else 0.29
    return len(piece) >= 3 and least < vowels / len(piece) < 0.7


def is_random(value: str) -> bool:
    """Whether it is made by a generator rather than of words, as a name in code is."""
    pieces = words(value)
    has_digit = any(piece.isdigit() for piece in pieces)
    has_both_cases = value not in (value.lower(), value.upper())
    if not value.isascii() or all(piece.isdigit() for piece in pieces):
        return False
    if not (has_digit or has_both_cases or (value.isalpha() and len(value) >= 20)):
        return False
    letters = [piece for piece in pieces if not piece.isdigit()]
    in_words = sum(len(piece) for piece in letters if _is_pronounceable(piece))
    share = in_words / sum(map(len, pieces))
    # Chance makes a few syllables, so each further change of case or kind counts against words.
    changes = len(pieces) - len(re.findall(_RUN, value))
    return share < 0.4 or (share < 0.7 and changes >= len(value) / 4)


def has_dummy_mark(value: str) -> bool:
    """Whether it has what no generator would put in, such as a run of x's."""
    lowered = value.lower()
    return any(mark in lowered for mark in _DUMMY_MARKS)


def is_placeholder(value: str) -> bool:
    """Whether it stands for a secret that is somewhere else, or for none."""
    if has_dummy_mark(value) or re.search(_TEMPLATE, value) or len(set(value)) <= 2:
        return True
    if re.search(_REGULAR_EXPRESSION, value):
        return True
    return not _DUMMY_WORDS.isdisjoint(words(value)) and not is_random(value)


def is_address(value: str) -> bool:
    """A path, a URL or a place in a vault."""
    return bool(re.match(_ADDRESS, value))


def is_expression(value: str) -> bool:
    """A call, an index or an attribute."""
    found = re.match(_EXPRESSION, value)
    return found is not None and not (len(value) >= 20 and is_random(value))


def is_type_name(value: str) -> bool:
    """Such as V1SecretVolume. People put the number at the end of a password."""
    return bool(re.fullmatch(_TYPE_NAME, value)) and not is_random(value)


def is_generated(value: str, shortest: int) -> bool:
    """Whether it could be a key that a service gave out."""
    is_one_word = len(value) >= shortest and " " not in value
    return is_one_word and is_random(value) and not re.match(_TERM, value)


def is_password(value: str) -> bool:
    """Whether a person could have chosen it as one, and it is no ordinary word or name."""
    if len(value) < 6 or " " in value or not value.isascii() or re.match(_TERM, value):
        return False
    if value.isdigit():
        return True
    if not any(character.isalpha() for character in value):
        return False
    if is_random(value) and len(value) >= 8:
        return True
    is_name = "_" in value and value in (value.lower(), value.upper())
    has_digit = any(character.isdigit() for character in value)
    has_sign = any(character in "!#$%&*@^" for character in value.strip("*!"))
    return (has_digit and not is_name) or has_sign
