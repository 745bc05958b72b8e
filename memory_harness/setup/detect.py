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
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}


@dataclass
class Detected:
    languages: list[str] = field(default_factory=list)
    build: str = ""
    test: str = ""

    def add(self, language: str, build: str, test: str) -> None:
        if language and language not in self.languages:
            self.languages.append(language)
        self.build = self.build or build
        self.test = self.test or test

    def lines(self) -> list[str]:
        facts = {
            "Language": ", ".join(self.languages),
            "Build": self.build and f"`{self.build}`",
            "Test": self.test and f"`{self.test}`",
        }
        return [f"- {name}: {value}" for name, value in facts.items() if value]


def detect(root: Path) -> Detected:
    def read(name: str) -> bytes:
        return (root / name).read_bytes() if (root / name).is_file() else b""

    found = Detected()
    # A Makefile comes first: it is how the project itself says to run things.
    targets = re.findall(rb"(?m)^(build|test|check):", read("Makefile"))
    test = next((f"make {t.decode()}" for t in (b"test", b"check") if t in targets), "")
    found.add("", "make build" if b"build" in targets else "", test)
    if any((root / name).exists() for name in _PYTHON_FILES):
        mentioned = any(b"pytest" in read(name) for name in _PYTHON_FILES)
        tested = mentioned or any(root.glob("tests/**/test_*.py")) or any(root.glob("test_*.py"))
        runners = {"uv.lock": "uv run ", "poetry.lock": "poetry run "}
        runner = next((r for lock, r in runners.items() if (root / lock).exists()), "")
        found.add("Python", "", f"{runner}pytest" if tested else "")
    if (package := load_object(read("package.json"))) is not None:
        scripts = table(package.get("scripts"))
        tool = next((t for lock, t in _LOCKS.items() if (root / lock).exists()), "npm")
        tested = "no test specified" not in str(scripts.get("test", "no test specified"))
        found.add(
            "TypeScript" if (root / "tsconfig.json").exists() else "JavaScript",
            f"{tool} run build" if "build" in scripts else "",
            f"{tool} {'run ' * (tool == 'bun')}test" if tested else "",
        )
    for pattern, *facts in _MARKERS:
        if any(root.glob(pattern)):
            found.add(*facts)
    return found
