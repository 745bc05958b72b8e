import pytest

from memory_harness.setup.detect import Detected, detect

NO_TEST = '{"scripts": {"test": "echo Error: no test specified && exit 1"}}'
TESTED = '{"scripts": {"test": "x"}}'


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, Detected()),
        ({"Makefile": "check:\ntest:\nbuild:\n"}, Detected([], "make build", "make test")),
        ({"Makefile": "check:\n"}, Detected([], "", "make check")),
        ({"setup.py": ""}, Detected(["Python"])),
        (
            {"setup.py": "", "test_a.py": "", "poetry.lock": ""},
            Detected(["Python"], "", "poetry run pytest"),
        ),
        ({"package.json": NO_TEST}, Detected(["JavaScript"])),
        ({"package.json": TESTED, "tsconfig.json": ""}, Detected(["TypeScript"], "", "npm test")),
        ({"package.json": TESTED, "bun.lock": ""}, Detected(["JavaScript"], "", "bun run test")),
        ({"package.json": "not JSON"}, Detected()),
        ({".rspec": "", "Gemfile": ""}, Detected(["Ruby"], "", "bundle exec rspec")),
        ({"Cargo.toml": "", "go.mod": ""}, Detected(["Rust", "Go"], "cargo build", "cargo test")),
    ],
)
def test_what_a_projects_files_show(tmp_path, files, expected):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert detect(tmp_path) == expected
