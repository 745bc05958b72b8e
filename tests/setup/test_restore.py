"""`restore` gives back a file's bytes, and not only its text."""

import pytest

from tests.support.sandbox import QuickAgent, progress

TEXT = progress("Zähle die Käufe.")
CRLF = TEXT.replace("\n", "\r\n")
FORMS = {
    "crlf": CRLF.encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": CRLF.encode("utf-16"),
    "utf-16 without a mark": TEXT.encode("utf-16-be"),
}
MIXED = TEXT.replace("\n", "\r\n", 2).encode()


def on_disk(box):
    return (box.root / "PROGRESS.md").read_bytes()


@pytest.mark.parametrize("data", [*FORMS.values(), MIXED], ids=[*FORMS, "mixed"])
def test_a_commit_comes_back_byte_for_byte(box, data):
    box.write("PROGRESS.md", data)
    box.commit()
    for choice in (["--from", "HEAD"], ["--from", box.sh("git rev-parse HEAD")[:10]]):
        box.write("PROGRESS.md", "Mangled.\n")
        box.cli("restore", *choice)
        assert on_disk(box) == data


@pytest.mark.parametrize("attribute", ["text eol=crlf", "working-tree-encoding=UTF-16LE"])
def test_a_commit_comes_back_as_a_checkout_would_write_it(box, attribute):
    box.sh(f"echo 'PROGRESS.md {attribute}' > .git/info/attributes")
    box.sh("rm PROGRESS.md; git checkout PROGRESS.md")
    checked_out = on_disk(box)
    assert checked_out != progress().encode()
    for choice in (["--from", "HEAD"], []):
        box.sh("rm PROGRESS.md")
        box.cli("restore", *choice)
        assert on_disk(box) == checked_out


@pytest.mark.parametrize("source", ["copy", "checkpoint"])
@pytest.mark.parametrize("form", FORMS)
def test_what_git_never_saw_comes_back_in_its_encoding_and_line_ends(box, form, source):
    box.write("PROGRESS.md", FORMS[form])
    if source == "checkpoint":
        box.cli("checkpoint")
    QuickAgent(box).start()
    box.write("PROGRESS.md", "Mangled.\n")
    listed = box.cli("restore", "--list").splitlines()
    box.cli("restore", "--from", next(row.split()[0] for row in listed if source in row))
    assert on_disk(box) == FORMS[form]


def test_what_a_command_replaced_comes_back_in_its_encoding(box):
    box.write("PROGRESS.md", FORMS["utf-16"])
    box.cli("checkpoint", "--next", "Another step.")
    box.sh("rm PROGRESS.md")
    listed = box.cli("restore", "--list").splitlines()
    box.cli("restore", "--from", [row.split()[0] for row in listed if "copy" in row][-1])
    assert on_disk(box) == FORMS["utf-16"]


@pytest.mark.parametrize("per_branch", ["false", "true"])
def test_a_restored_rule_is_in_force_again(box, per_branch):
    box.cli("config", "set", "memory.per_branch", per_branch)
    box.commit()
    box.sh("git checkout -qb cart")
    box.cli("rule", "add", "Amounts are whole cents")
    box.commit()
    rules = box.json("rule", "list")
    box.cli("rule", "drop", rules[-1]["id"])
    box.cli("restore", "RULES.md")
    assert box.json("rule", "list") == rules
