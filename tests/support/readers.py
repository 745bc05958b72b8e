"""Each pattern-based reader as a function of one text, with the pieces that it reacts to."""

from memory_harness.calls import dependencies, matching, shell
from memory_harness.calls.reading import Reading
from memory_harness.events import Call
from memory_harness.guards.readers import definitions, wording
from memory_harness.journal import sentences
from memory_harness.memory import markdown
from memory_harness.memory.decisions import read as decisions
from memory_harness.memory.progress.outline import Outline
from memory_harness.text import globs, redact


def outcome(command, output="", exit_code=0, configured=""):
    """None if it is no test run."""
    call = Call("shell")
    call.command, call.result = command, output
    call.exit_code, call.failed = exit_code, bool(exit_code)
    run = Reading(call, configured).tests
    return run and run.outcome


def read_outline(text):
    outline = Outline(text)
    return outline.next_step(), outline.live("goal"), outline.newest_first()


def read_decisions(text):
    found = decisions.parse(text, "DECISIONS.md")
    return [(d.summary(), d.identity, d.rejected) for d in found]


def read_command(text):
    return outcome(text), dependencies.names_installed(shell.commands(text))


def read_line(text):
    commands = shell.commands(text)
    line = matching.Line(commands)
    triggers = ("git a a a -f", "sudo rm -rf a", "A=1 *a --a a")
    return [line.matching(t) for t in triggers], [matching.innermost(c) for c in commands]


def read_trigger(text):
    line = matching.Line(shell.commands("A=1 sudo git -a a --a=a && ./a/a"))
    return matching.problem(text), matching.cue(text), line.matching(text)


def read_script(text):
    code = text.encode()
    uses = [definitions.uses(path, code, "f", "lib.ts") for path in ("a.ts", "lib.ts")]
    return definitions.lost("lib.ts", b"function f() {}", code), uses


_SIGNS = [*" \t\n-*_~`#|:()[]<>=.,;!?/\\\"'1a", "\n\n", "中", "（", "：", "a "]
_MARKDOWN = [
    *("# ", "## ", "- ", "  - ", "1. ", "- [ ] ", "```", "~~", "**", "<!--", "-->", "---\n"),
    *("| a ", "2026-01-02 ", "May ", "20", "\x1b[", "- a\n", "## a\n", "  a\n", "a\n"),
]
_DECISIONS = [
    *("## D-1: ", "## D-1: a\n- Rejected: ", "- Why: ", "Rejected: ", "Supersedes: ", "D-1 "),
    *("(superseded)", "superseded by ", "<!-- end D-1 -->\n", " or ", "| Decision | Why |\n"),
]
_SHELL = [
    *("pytest ", "test ", "npm ", "run ", "go ", "sh -c ", "$(", "$((", "((", "))", "$'", "<<E"),
    *("\nE\n", " && ", "a;", "2>&1 ", "A=1 ", "pip install ", "'a b' ", "ssh a ", "-c "),
]
_WRAPPED = [
    *("git ", "rm ", "sudo ", "eval ", "bash ", "find ", "-exec ", "yarn ", "timeout ", "time "),
    *("-a ", "--a ", "--a a ", "-- ", "-rf", "case a in ", ";;", "esac", "a=(", "echo ", "<<<"),
]
_OUTPUT = [
    *("1 failed", "2 passed", "0 fail", "FAIL", "--- FAIL: ", "ok  \t", "# fail ", "Tests: "),
    *("\x1b[31m", "\x1b[", "not ok ", "Failures: ", "²", "\r"),
]
_SECRETS = [
    *("://", "http://", "a:", "@", "sk-", "sk-ant-", "eyJ", "eyJaaaaaaaa.", "Bearer ", "ghp_"),
    *("-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----", "A" * 16, "\\n", "AKIA"),
    *("secret_access_key", "Proc-Type:", "?a=", "[redacted]", "xoxb-", "glpat-"),
    *("password", "PASSWORD=", 'key="a', "token: ", " is ", "secret>", "密码", "Zq7", "--token "),
    *("Authorization: ", "Cookie: ", "curl -u ", "mysql -p", "echo ", "-stdin", "login ", "@tcp("),
    *(":5432:", "/**", '"""', "${", "htpasswd -b ", " as password"),
]
_CLAIMS = [
    *("tests ", "pass", "tests pass ", "all ", "and ", "not ", "but ", "3/3 ", "```", "“", "✅"),
    *("测试", "通过", "不", "next", "`npm test` ", "if ", "tests, ", "passed "),
]
_SENTENCES = ["never ", "ok ", "please ", "if ", "add ", "yes", "```\n", "。", "stop ", "e.g. "]
_SCRIPT = [*"{}", "/*", "*/", "//", "f", "f(", "f,", "import ", "const ", " from './lib'", "async "]

READERS = {
    "Markdown": (lambda text: [unit.body for unit in markdown.parse(text)], _MARKDOWN + _SIGNS),
    "progress": (read_outline, [*_MARKDOWN, "## Next\n", "Goal: ", "next", "Day 1", *_SIGNS]),
    "decisions": (read_decisions, _DECISIONS + _MARKDOWN + _SIGNS),
    "commands": (read_command, _SHELL + _SIGNS),
    "matching": (read_line, _WRAPPED + _SHELL + _SIGNS),
    "triggers": (read_trigger, [".*", "[z-a]", "@", *_WRAPPED, *_SHELL, *_SIGNS]),
    "test output": (lambda text: outcome("pytest | tail", text), _OUTPUT + _SIGNS),
    "masking": (redact.redact, _SECRETS + _SIGNS),
    "secrets in code": (lambda text: redact.secret_lines(text, "app.js"), _SECRETS + _SIGNS),
    "claims": (wording.says_tests_pass, _CLAIMS + _SIGNS),
    "sentences": (lambda text: [s.may_stand for s in sentences.cut(text)], _SENTENCES + _SIGNS),
    "scripts": (read_script, _SCRIPT + _SIGNS),
    "globs": (lambda path: globs.covers("**/a*a*b/**/*.[ch]", path, False), ["a/", *_SIGNS]),
}
