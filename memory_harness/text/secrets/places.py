"""Secrets that are known by where they stand: in a URL, a header, a command or a call."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from memory_harness.text.secrets import values
from memory_harness.text.secrets.vocabulary import Vocabulary

# In `://NAME:MORE@`, MORE is a password unless it is a port, with more text up to an address.
# That is told by a query after it, or by the web's schemes and a NAME that looks like a host.
_USER = r"[^\s/:@?#()\[\]，。、；（）]{0,100}+"
_QUERY = r"\?[\w.%\[\]-]{1,100}="
_HOST = rf"(?:(?:(?<=http://)|(?<=https://)){_USER}|localhost|[\w-]{{1,63}}\.[\w.-]{{1,190}})"
_PORT = rf"{_HOST}:(?:\d{{1,5}}[^A-Za-z0-9@%]|\w{{0,20}}{_QUERY})|{_USER}:\d{{1,5}}(?:{_QUERY}|/)"
_PASSWORD = r"[^\s/@]{1,200}+(?:@[^\s/@?,\"`\u2e80-\uffff]{0,100}+){0,5}"
_IN_URL = rf"://(?!{_PORT}){_USER}(?:@[\w.-]{{1,100}}+)?:({_PASSWORD})(?=@(?!sha\d+:))"
_WITH_SLASH = rf"://(?!{_PORT}){_USER}:([^\s@\"'`,:]{{1,200}}+)(?<!/)@(?!sha\d+:)"

_ARGUMENT = r"[\"']?([^\s\"'`]{1,200}+)"
_SAME_COMMAND = r"[^\n|;&]{0,200}?"
_TWO_STRINGS = r"\(\s?[\"'][^\"'\n]{1,100}[\"'],\s{0,20}[\"']([^\"'\n]{1,200})[\"']\s?\)"
_BEFORE_ITS_NAME = r"(?<!\S)[\"'`]?([^\s\"'`]{6,200}+)[\"'`]? [ai]s (?:the |my )?"
_JWT_SAMPLE = "eyJzdWIiOiIxMjM0NTY3ODkw"  # The subject 1234567890, which tutorials share.
_STOCK_PASSWORDS = frozenset(
    """password passwd pass pwd pw secret token key user username admin root guest postgres mysql
    redis mongo rabbitmq app dev db foo bar baz my the some api access mypassword somepassword
    mypass mysecret mysecretpassword supersecret topsecret""".split()
)


def is_literal_password(value: str) -> bool:
    """For a place where nothing but a password can stand, so that a plain word counts too."""
    if len(value) < 4 or values.is_placeholder(value):
        return False
    if value.isupper() and value.replace("_", "").isalpha():
        return False  # As manuals write what is to be filled in.
    # As in `devpassword`, where nothing marks the end of the first word.
    words = [word.removesuffix("password") or word for word in values.words(value)]
    return not _STOCK_PASSWORDS.issuperset(words) or not value.isascii()


def _is_password(value: str) -> bool:
    is_literal = not (values.is_placeholder(value) or values.is_address(value))
    return is_literal and values.is_password(value)


def _is_password_option(value: str) -> bool:
    """The same letter gives a port to other programs."""
    return not value.isdigit() and _is_password(value)


def _is_key(value: str) -> bool:
    return values.is_generated(value, 16) and not values.is_placeholder(value)


def _is_credential(value: str) -> bool:
    """Base64 of a short name and password is shorter than any key."""
    return values.is_generated(value, 8) and not values.is_placeholder(value)


def _is_signed(value: str) -> bool:
    return _JWT_SAMPLE not in value and not values.has_dummy_mark(value)


def _option(programs: str, flag: str) -> str:
    return rf"(?i:{programs})\b{_SAME_COMMAND} {flag}{_ARGUMENT}"


# Cues in lower case; a pattern whose group is the value; and what the value has to look like.
_PLACES: list[tuple[tuple[str, ...], str, Callable[[str], bool]]] = [
    (("bearer ",), r"(?ai)\bbearer +([\w.~+/|:-]{16,}+=*)", _is_key),
    (
        ("authorization",),
        r"(?ai)authorization[\\\"'\]]{0,3} ?[:=,] ?[\\\"'`]{0,2}(?:[a-z-]{3,20} )?([\w.~+/:-]++=*)",
        _is_credential,
    ),
    # Elsewhere "session" is an id to resume by, and "signature" a checksum.
    (("cookie",), r"(?ai)cookie\b[^\n]{0,200}?sess(?:ion)?(?:_?id)?=([\w.%+/-]++=*)", _is_key),
    (("sig=", "signature="), r"(?ai)[?&;](?:[\w-]{1,10}-)?sig(?:nature)?=([\w%+/-]++=*)", _is_key),
    (("basic ",), r"Basic ([A-Za-z0-9+/]{16,}+=*)", _is_key),
    (("eyj",), r"(?a)(?<![\w-])(eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,})", _is_signed),
    # A private key in base64 once more, as clusters keep it. The opening reads "-----BEGIN".
    (
        ("ls0tls1crudjti",),
        r"(LS0tLS1CRUdJTi(?:BSU0EgUFJJ|BQUklW|BFQyBQUkl|BPUEVOU1NI)[A-Za-z0-9+/=]{40,})",
        _is_signed,
    ),
    (("@tcp(", "@unix("), r":([^\s:\"'`]{1,200})@(?:tcp|unix)\(", is_literal_password),
    (
        ("jdbc:oracle", "sqlplus "),
        r"(?:oracle:\w{1,8}:|sqlplus (?:-\w )?)\w{1,60}/([^\s@]{1,200})@",
        is_literal_password,
    ),
    ((":5432:",), r"(?m)^[\w.*-]+:5432:[\w*-]+:[\w.*-]+:(\S+)", _is_password),  # .pgpass
    (
        ("identified ",),
        r"(?i)identified (?:with \w{1,40} )?by [\"']([^\"'\n]{1,200})[\"']",
        is_literal_password,
    ),
    (
        ("curl ",),
        r"(?<!\S)(?:-u ?|--(?:proxy-)?user[ =])[\"']?[^\s:\"']{0,100}:([^\s\"'`]{1,200}+)",
        _is_password_option,
    ),
    (("curl ",), r"(?<!\S)(?:-u ?|--user[ =])[\"']?([\w-]{16,200}+):", _is_key),
    (("mysql", "mariadb"), _option(r"mysql\w{0,5}|mariadb", "-p"), _is_password),
    (
        ("sshpass ", " login ", "mongosh ", "mongodump ", "mongorestore ", "mongo -"),
        _option(r"sshpass|login|mongo\w{0,7}", "-p ?"),
        _is_password_option,
    ),
    (("redis-cli ",), _option("redis-cli", "-a "), _is_password),
    (("sqlcmd ", "mosquitto_"), _option(r"sqlcmd|mosquitto_\w{3}", "-P ?"), _is_password_option),
    (("ldapsearch ", "ldapadd ", "ldapmodify "), _option(r"ldap\w{3,6}", "-w "), _is_password),
    (("zip -",), _option("zip", "-P "), _is_password),
    (("htpasswd -",), rf"htpasswd -\w{{0,3}}b\w{{0,3}} (?:\S++ ){{1,2}}{_ARGUMENT}", _is_password),
    (
        ("-stdin", "--with-token", "sudo -s", "chpasswd", " secret "),
        rf"echo (?:-n )?(?:[\"']?\w{{1,32}}:)?{_ARGUMENT}[\"']? ?\| ?{_SAME_COMMAND}"
        r"(?:-stdin|--with-token|sudo -S|chpasswd| secret )",
        _is_password,
    ),
    (
        ("securestring ",),
        r"SecureString (?:-String )?[\"']([^\"'\n]{1,200})[\"']",
        is_literal_password,
    ),
    (
        ("auth=(", "auth = (", "auth(", "login(", "credential(", "credentials(", "authenticate("),
        rf"(?i)(?:auth ?= ?|auth|login|credentials?|authenticate){_TWO_STRINGS}",
        _is_password,
    ),
    (
        ("login: ", "creds", "credentials: ", "credentials are ", "log in with ", "login with "),
        r"(?i)(?:login|log in|creds|credentials)(?::| are| is| with) `?[\w.@-]{1,60}+`?"
        r"(?: / |[/:]| and )`?([^\s`,]{1,200}(?<!\.))",
        _is_password_option,
    ),
    (
        ("log in ", "login ", "sign in "),
        r"(?i)\b(?:log ?in|sign in) (?:[\w.-]{1,40}+ ){0,4}?(?:as|with|using) [\w.@-]{1,60}+"
        r" / ([^\s`,]{1,200}(?<!\.))",
        _is_password_option,
    ),
    (
        ("s the password", " as password", "s my password"),
        rf"{_BEFORE_ITS_NAME}password",
        _is_password,
    ),
    (
        ("s my api key", "s the api key", "s my token", "s the token"),
        rf"(?i){_BEFORE_ITS_NAME}(?:api key|token)\b",
        _is_key,
    ),
]
_IN_URLS = [
    (_IN_URL, is_literal_password),
    (_WITH_SLASH, _is_password),
    (r"(?a)://([\w-]{20,200}+)(?::|:x-oauth-basic)?@", _is_key),
]


def find(content: str, lowered: str, vocabulary: Vocabulary) -> Iterator[tuple[int, int]]:
    chosen = [
        (place, accepts)
        for cues, place, accepts in _PLACES
        if any(vocabulary.may_have(cue) and cue in lowered for cue in cues)
    ]
    if _has_url_with_user(content):
        chosen += _IN_URLS
    for place, accepts in chosen:
        for found in re.finditer(place, content):
            if accepts(found[1]):
                yield found.span(1)


def _has_url_with_user(content: str) -> bool:
    if "://" not in content or "@" not in content:
        return False
    after_schemes = content.split("://")[1:]
    return any("@" in rest.partition(" ")[0].partition("\n")[0] for rest in after_schemes)
