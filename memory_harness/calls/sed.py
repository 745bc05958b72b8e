"""Telling what a `sed` command writes. Only its plain forms are understood."""

from __future__ import annotations

from memory_harness.calls import shell


def only_reads(given: list[str]) -> bool:
    options = [word for word in given if word.startswith("-")]
    if any(option.startswith("--") for option in options):
        return False
    scripts, _ = _scripts_and_files(given)
    return shell.short_letters(options) <= set("nEresz") and all(map(_is_plain_script, scripts))


def edited_files(given: list[str]) -> list[str]:
    """The files that `sed -i` rewrites, if it writes no other."""
    options = {word for word in given if word.startswith("-")}
    scripts, names = _scripts_and_files(given)
    is_plain = options <= {"-i", "-E", "-r", "-e", "-Ei", "-ri", "--in-place"}
    return names if is_plain and all(map(_is_plain_script, scripts)) else []


def _scripts_and_files(given: list[str]) -> tuple[list[str], list[str]]:
    """An empty word is neither: on macOS it is the suffix that `-i` takes."""
    scripts = []
    operands = []
    for option, word in zip(["", *given], given, strict=False):
        if option.startswith("-") and not option.startswith("--") and option.endswith("e"):
            scripts.append(word)
        elif word and not word.startswith("-"):
            operands.append(word)
    if scripts:
        return scripts, operands
    return operands[:1], operands[1:]


def _is_plain_script(script: str) -> bool:
    """Whether it only prints, deletes or substitutes: `w` writes a file, and `e` runs a command."""
    at = 0
    while at < len(script):
        character = script[at]
        if character == "/":
            at = _past(script, at + 1, "/")
        elif character == "s" and at + 1 < len(script):
            mark = script[at + 1]
            at = _past(script, _past(script, at + 2, mark), mark)
        elif character in "0123456789,$;+~!{} \npqdgI=":
            at += 1
        else:
            return False
    return True


def _past(script: str, at: int, mark: str) -> int:
    """The place after the next `mark` that is not escaped."""
    while at < len(script) and script[at] != mark:
        at += 2 if script[at] == "\\" else 1
    return at + 1
