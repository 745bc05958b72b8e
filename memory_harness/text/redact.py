"""Finding and hiding secrets in whatever the harness stores or injects."""

from __future__ import annotations

MASK = "[redacted]"

# `\b` sees no boundary between a Chinese character and a token, so the edge is spelled out.
_EDGE = r"(?<![A-Za-z0-9])"
_TOKEN = r"[A-Za-z0-9_-]"

# In `://NAME:MORE@`, MORE is a password unless it is a port, with more text up to an address.
# That is told by a query after it, or by the web's schemes and a NAME that looks like a host.
_USER = r"[^\s/:@?#()\[\]，。、；（）]{0,100}"
_QUERY = r"\?[\w.%\[\]-]+="
_HOST = rf"(?:(?:(?<=http://)|(?<=https://)){_USER}|localhost|[\w-]{{1,63}}\.[\w.-]{{1,190}})"
_PORT = rf"{_HOST}:(?:\d{{1,5}}[^A-Za-z0-9@%]|\w{{0,20}}{_QUERY})|{_USER}:\d{{1,5}}{_QUERY}"
_PASSWORD = r"(?![$<{*]|\[redacted\])[^\s/@]{1,200}(?:@[^\s/@?,\"`\u2e80-\uffff]{0,100}){0,5}"

# A pattern is compiled only when its cue is in the text, which keeps `re` off most hook runs.
_SECRETS = (
    (
        "PRIVATE KEY",
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----"
        r"(?:(?:\s|\\n)*+(?:(?:Proc-Type|DEK-Info):.*|[A-Za-z0-9+/=]{16,}))*+"
        r"(?:(?:\s|\\n)*+[A-Za-z0-9+/=]*+(?:\s|\\n)*+-----END [A-Z ]{0,40}-----)?",
    ),
    ("sk-", rf"{_EDGE}sk-(?:(?:ant|proj|or|svcacct|admin)-{_TOKEN}{{16,}}|[A-Za-z0-9]{{20,}})"),
    ("k_live_", rf"{_EDGE}[sr]k_live_[A-Za-z0-9]{{16,}}"),
    ("k_test_", rf"{_EDGE}[sr]k_test_[A-Za-z0-9]{{16,}}"),
    *((f"gh{kind}_", rf"{_EDGE}gh{kind}_[A-Za-z0-9]{{30,}}") for kind in "pousr"),
    ("github_pat_", r"github_pat_[A-Za-z0-9_]{30,}"),
    ("glpat-", rf"glpat-{_TOKEN}{{20,}}"),
    ("AKIA", rf"{_EDGE}AKIA[A-Z0-9]{{16}}"),
    ("ASIA", rf"{_EDGE}ASIA[A-Z0-9]{{16}}"),
    ("secret_access_key", r"(secret_access_key[\"' ]*[=:][\"' ]*)[A-Za-z0-9/+]{40}"),
    ("SECRET_ACCESS_KEY", r"(SECRET_ACCESS_KEY[\"' ]*[=:][\"' ]*)[A-Za-z0-9/+]{40}"),
    ("LTAI", rf"{_EDGE}LTAI[A-Za-z0-9]{{12,}}"),
    ("AIza", rf"{_EDGE}AIza{_TOKEN}{{35,}}"),
    ("xox", rf"{_EDGE}xox[abeprs]-[A-Za-z0-9-]{{10,}}"),
    ("hf_", rf"{_EDGE}hf_[A-Za-z0-9]{{30,}}"),
    ("npm_", rf"{_EDGE}npm_[A-Za-z0-9]{{36,}}"),
    ("pypi-", rf"pypi-AgE{_TOKEN}{{40,}}"),
    ("eyJ", rf"(?<!{_TOKEN})eyJ{_TOKEN}{{8,}}+\.eyJ{_TOKEN}{{8,}}+\.{_TOKEN}{{8,}}"),
    ("Bearer ", r"(Bearer )(?=[A-Za-z._~+/-]{0,60}\d)[A-Za-z0-9._~+/-]{24,}=*"),
    ("://", rf"(://(?!{_PORT}){_USER}:){_PASSWORD}(?=@(?!sha\d+:))"),
)


def redact(content: str) -> str:
    """`content` with each secret masked and its line breaks kept, so line numbers hold."""
    for cue, pattern in _SECRETS:
        if cue in content:
            import re

            content = re.sub(
                pattern,
                lambda hit: "".join(hit.groups()) + MASK + "\n" * hit[0].count("\n"),
                content,
            )
    return content


def secret_lines(content: str) -> list[int]:
    pairs = zip(content.split("\n"), redact(content).split("\n"), strict=True)
    return [number for number, (was, now) in enumerate(pairs, 1) if was != now and MASK in now]
