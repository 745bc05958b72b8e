import pytest

from memory_harness.errors import Fault
from memory_harness.text import decoding

CODECS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize(
    "content", ["# Goal\nShip.\n", "一个上线目标\n- Ship it.\n", "Цель\n", "目标 abc"]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_is_read_and_written_back_as_it_was_saved(codec, mark, content, newline):
    if not mark and codec != "utf-8":
        content = f"# {content}"
    saved = (mark + content).replace("\n", newline).encode(codec)
    assert decoding.decode(saved, "file") == content
    assert decoding.encode_like(saved, content) == saved


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("content", ["一个上线目标\n- Ship it.\n", "Цель\n", "目标 abc"])
def test_a_wide_file_with_no_mark_and_no_ascii_at_its_start_is_refused(codec, content):
    with pytest.raises(Fault, match="Save it as UTF-8"):
        decoding.decode(content.encode(codec), "file")


@pytest.mark.parametrize("start", ["# Goal\n\nShip.\n", "# Goal\n\nShip it.\n"])
def test_a_file_in_two_encodings_is_refused(start):
    with pytest.raises(Fault, match="Save it as UTF-8"):
        decoding.decode(start.encode() + "- hi\r\n".encode("utf-16-le"), "file")
