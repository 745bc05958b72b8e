"""How much a name such as DB_PASSWORD or apiKey says about the value that is given to it."""

from __future__ import annotations

from memory_harness.text.secrets import values

# From the most telling to the least.
PASSWORD = "password"  # The value may be anything that a person chose.
SECRET = "secret"  # The value is generated, or else looks like a password.
KEY = "key"  # The name has innocent uses too, so the value has to be long and random.

# One of these, in lower case, is in every name that `kind_of` knows.
CUES = (
    *("pass", "pwd", "pw", "psk", "secret", "token", "key", "auth", "cred", "salt"),
    *("pepper", "sid", "sessionid", "cookie", "_pat", "密码", "口令", "密钥", "秘钥", "令牌"),
)

_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "passcode", "passwort", "密码", "口令")
_SHORT_FOR_PASSWORD = frozenset(
    "pass pwd pw psk requirepass masterauth storepass keypass dbpass sshpass rootpw bindpw".split()
)
_SECRET_ENDINGS = ("secret", "apikey", "accesskey", "secretkey", "密钥", "秘钥", "令牌")
_KEY_WORDS = frozenset(
    """key keys tokens secrets auth credential credentials cred creds salt pepper
    sessionid sessid jsessionid phpsessid sid cookie pat""".split()
)
_OF_SECRET_KEYS = frozenset(
    """api access secret private auth app client master signing encryption license account
    subscription service admin shared""".split()
)
# A key or token of these is public, or only tells one thing from another.
_OF_NO_SECRET = frozenset(
    """public pub publishable site cache idempotency partition sort foreign row object page next
    continuation cursor sync gpg pgp host recaptcha message routing dedup websocket""".split()
)
# What may follow the telling word and leave the name's meaning as it was.
_QUALIFIERS = frozenset(
    """value data string str base b hex raw plain text prod production live staging dev old new
    primary secondary v""".split()
)


def kind_of(name: str) -> str:
    """Empty if the name is not a secret's, as `token_url` and `max_tokens` are not."""
    words = [word for word in values.words(name) if not word.isdigit()]
    if not (words and name.isascii()):
        words = [name]
    while len(words) > 1 and words[-1] in _QUALIFIERS:
        words.pop()
    last = words[-1]
    before = words[-2] if len(words) > 1 else ""
    if last.endswith(_PASSWORD_ENDINGS):
        return PASSWORD
    if last in _SHORT_FOR_PASSWORD:
        # By itself, "pass" is more often what tests do.
        return SECRET if words == ["pass"] or not name.isupper() else PASSWORD
    if last.endswith(_SECRET_ENDINGS):
        return SECRET
    if before in _OF_NO_SECRET:
        return ""
    if last == "key" and before in _OF_SECRET_KEYS:
        return SECRET
    if last.endswith("token"):
        return SECRET if before or last != "token" else KEY
    if last in _KEY_WORDS or last.endswith("key"):
        return KEY
    return ""
