import pytest


def test_init_overwrites_nothing_and_repeats_quietly(bare):
    bare.write("progress.md", "mine")
    bare.write("CLAUDE.md", "Mine.\r\n")
    bare.cli("init")
    bare.commit()
    assert bare.read("progress.md") == "mine" and not (bare.root / "PROGRESS.md").exists()
    protocol = (bare.root / "CLAUDE.md").read_bytes()
    assert (
        protocol.startswith(b"Mine.\r\n\r\n<!-- memory-harness:begin")
        and b"progress.md" in protocol
    )
    assert not (bare.root / "AGENTS.md").exists()
    assert bare.cli("init") == "Nothing is missing.\n" and bare.sh("git status --porcelain") == ""


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pyproject.toml": "[tool.pytest]", "uv.lock": ""}, "Python\n- Test: `uv run pytest`"),
        (
            {"package.json": '{"scripts": {"test": "x", "build": "y"}}', "yarn.lock": ""},
            "JavaScript\n- Build: `yarn run build`\n- Test: `yarn test`",
        ),
        (
            {"go.mod": "", "Makefile": "test:\n"},
            "Go\n- Build: `go build ./...`\n- Test: `make test`",
        ),
    ],
)
def test_init_fills_in_what_it_detects(bare, files, expected):
    for name, content in files.items():
        bare.write(name, content)
    bare.cli("init")
    assert expected in bare.cli("boot")
