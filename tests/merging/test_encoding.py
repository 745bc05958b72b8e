"""The merge driver keeps a file's encoding and line endings."""

import pytest

from memory_harness.merging import driver

FORMS = {
    "plain": lambda text: text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


@pytest.fixture
def merge(tmp_path, monkeypatch):
    """Runs the driver on three versions of a note, and returns what it wrote."""
    (tmp_path / ".agent-memory").mkdir()
    (tmp_path / ".agent-memory/config.toml").touch()
    monkeypatch.chdir(tmp_path)

    def run(*versions):
        names = ("base", "ours", "theirs")
        for name, data in zip(names, versions, strict=True):
            (tmp_path / name).write_bytes(data)
        assert driver.merge(*names, ".agent-memory/notes/a.md", None) == driver.Outcome.MERGED
        return (tmp_path / "ours").read_bytes()

    return run


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ("CRLF", "CRLF", "CRLF", "CRLF"),
        ("BOM", "BOM", "BOM", "BOM"),
        ("UTF-16", "UTF-16", "UTF-16", "UTF-16"),
        ("plain", "CRLF", "plain", "CRLF"),
        ("plain", "plain", "CRLF", "CRLF"),
        ("CRLF", "CRLF", "plain", "plain"),
        ("plain", "UTF-16", "CRLF", "UTF-16"),
    ],
)
def test_the_result_has_our_form_unless_only_they_changed_it(merge, base, ours, theirs, merged):
    result = merge(FORMS[base]("- é\n"), FORMS[ours]("- é\n- a\n"), FORMS[theirs]("- é\n- b\n"))
    assert result == FORMS[merged]("- é\n- a\n- b\n")


def test_a_clean_merge_keeps_mixed_line_endings(merge):
    middle = b"- 1\n- 2\r\n- 3\n"
    result = merge(middle, b"- a\r\n" + middle, middle + b"- b\n")
    assert result == b"- a\r\n" + middle + b"- b\n"
