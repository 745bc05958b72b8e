"""What a project's own files say of its language and its build and test commands."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from memory_harness.text.fastjson import load_object, table

# A marker file, then the language, build command and test command that it implies.
_MARKERS = (
    ("Cargo.toml", "Rust", "cargo build", "cargo test"),
    ("go.mod", "Go", "go build ./...", "go test ./..."),
    ("pom.xml", "Java", "mvn package", "mvn test"),
    ("gradlew", "Java or Kotlin", "./gradlew build", "./gradlew test"),
    ("Package.swift", "Swift", "swift build", "swift test"),
    ("mix.exs", "Elixir", "mix compile", "mix test"),
    ("*.sln", "C#", "dotnet build", "dotnet test"),
    ("CMakeLists.txt", "C or C++", "cmake -B build && cmake --build build", ""),
    (".rspec", "Ruby", "", "bundle exec rspec"),
    ("Gemfile", "Ruby", "", ""),
    ("composer.json", "PHP", "", ""),
)
_PYTHON_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini")
_PYTHON_RUNNERS = {"uv.lock": "uv run ", "poetry.lock": "poetry run "}
_NODE_TOOLS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}


@dataclass
class Detected:
    languages: list[str] = field(default_factory=list)
    build: str = ""
    test: str = ""

    def add(self, language: str, build: str, test: str) -> None:
        """The first command that is found for each job stays."""
        if language and language not in self.languages:
            self.languages.append(language)
        self.build = self.build or build
        self.test = self.test or test

    def lines(self) -> list[str]:
        lines = []
        if self.languages:
            lines.append(f"- Language: {', '.join(self.languages)}")
        if self.build:
            lines.append(f"- Build: `{self.build}`")
        if self.test:
            lines.append(f"- Test: `{self.test}`")
        return lines


def detect(root: Path) -> Detected:
    detected = Detected()
    _from_makefile(
        root, detected
    )  # It comes first, as the project's own word on how to run things.
    _from_python(root, detected)
    _from_node(root, detected)
    for pattern, language, build, test in _MARKERS:
        if any(root.glob(pattern)):
            detected.add(language, build, test)
    return detected


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _by_lock_file(root: Path, choices: dict[str, str], default: str) -> str:
    return next((choice for name, choice in choices.items() if (root / name).exists()), default)


def _from_makefile(root: Path, detected: Detected) -> None:
    targets = re.findall(rb"(?m)^(build|test|check):", _read(root / "Makefile"))
    if b"build" in targets:
        detected.add("", "make build", "")
    for target in ("test", "check"):
        if target.encode() in targets:
            detected.add("", "", f"make {target}")


def _from_python(root: Path, detected: Detected) -> None:
    if not any((root / name).exists() for name in _PYTHON_FILES):
        return
    names_pytest = any(b"pytest" in _read(root / name) for name in _PYTHON_FILES)
    test = ""
    if names_pytest or any(root.glob("tests/**/test_*.py")) or any(root.glob("test_*.py")):
        test = _by_lock_file(root, _PYTHON_RUNNERS, "") + "pytest"
    detected.add("Python", "", test)


def _from_node(root: Path, detected: Detected) -> None:
    package = load_object(_read(root / "package.json"))
    if package is None:
        return
    scripts = table(package.get("scripts"))
    tool = _by_lock_file(root, _NODE_TOOLS, "npm")
    build = f"{tool} run build" if "build" in scripts else ""
    test = ""
    # `npm init` writes a test script that only complains.
    if "test" in scripts and "no test specified" not in str(scripts["test"]):
        test = (
            "bun run test" if tool == "bun" else f"{tool} test"
        )  # `bun test` is bun's own runner.
    detected.add("TypeScript" if (root / "tsconfig.json").exists() else "JavaScript", build, test)
