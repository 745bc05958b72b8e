"""The readers of what people and hosts write, on seeded random input."""

import json
from itertools import pairwise

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from memory_harness import hosts
from memory_harness.errors import Fault
from memory_harness.hosts import installer
from memory_harness.hosts.json_settings import JsonAdditions, SettingsFile
from memory_harness.memory import markdown
from memory_harness.memory.decisions import read as decisions
from memory_harness.memory.progress import edit as progress_edit
from memory_harness.memory.progress.outline import Outline
from memory_harness.project import config_schema
from memory_harness.text import decoding, fastjson, redact
from tests.support import tiers

fuzz = settings(
    max_examples=tiers.size(in_ci=300, elsewhere=50),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
PIECES = [
    *(
        "\n",
        "\n",
        "\n\n",
        "# ",
        "## ",
        "### ",
        "- ",
        "  ",
        "1. ",
        "- [ ] ",
        "|",
        "---",
        "===",
        "```",
    ),
    *(
        "<!--",
        "-->",
        "<!-- end D-1 -->",
        "**",
        ":",
        "：",
        "`",
        "Next",
        "Goal",
        "Uncommitted",
        "word",
    ),
    *("Rejected: ", "Why", "D-1 ", "2020-01-02", "2021年3月4日", "Session 3", "下一步", "\t", "²"),
]
documents = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=30).map("".join)
KEYS = "type message usage content input_tokens id payload info tokens"
KEYS += " hooks Stop command permissions allow"
values = st.recursive(
    st.sampled_from(
        [None, True, -1, 5, 1.5, "assistant", "gemini", "event_msg", "token_count", "é"]
    ),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4)
    ),
)


@fuzz
@given(documents)
def test_markdown_is_read_in_order_and_an_update_is_read_back(document):
    units = markdown.parse(document)
    assert all(a.end <= b.start for a, b in pairwise(units))
    outline = Outline(document)
    assert set(outline.newest_first()) == set(outline.units)
    for decision in decisions.parse(document, "D"):
        assert decision.summary() and all(decision.rejected)
    assert (
        Outline(progress_edit.update(document, "next", ["Ship it"]))
        .next_step()[0]
        .startswith("Ship it")
    )


@fuzz
@given(st.lists(values.map(lambda v: json.dumps(v).encode()) | st.binary(max_size=9), max_size=5))
def test_any_transcript_gives_a_count_or_none(tmp_path, lines):
    path = tmp_path / "transcript"
    path.write_bytes(b"\n".join(lines))
    for name in hosts.NAMES:
        usage = hosts.load(name).usage(str(path), 0)
        assert (usage.tokens or 0) >= 0 and usage.position <= path.stat().st_size


@fuzz
@given(
    values,
    st.sampled_from([None, 1]),
    st.sampled_from([h.name for h in installer.every() if isinstance(h.additions, JsonAdditions)]),
)
@example({"hooks": None}, None, "claude")
def test_any_settings_are_refused_or_come_back_the_same(tmp_path, value, indent, host):
    path, original = tmp_path / "settings.json", json.dumps(value, indent=indent)
    path.write_text(original)
    try:
        for action in (SettingsFile.install, SettingsFile.uninstall):
            file = installer.load(host).open(path)
            action(file)
            file.save()
            assert file.installed == (action is not SettingsFile.uninstall)
    except Fault as fault:
        assert "line" in str(fault)
    assert path.read_text() == original


@fuzz
@given(st.binary(max_size=30) | values.map(lambda v: json.dumps(v).encode()))
def test_any_bytes_are_read_or_refused_with_a_fix(data):
    if (loaded := fastjson.load_object(data)) is not None:
        assert json.loads(fastjson.dumps(loaded)) == loaded
    try:
        content = decoding.decode(data, "file")
    except Fault as fault:
        assert "Save it as UTF-8" in str(fault)
    else:
        assert redact.secret_lines(content) == [] and config_schema.parse(content, "file")[0]
