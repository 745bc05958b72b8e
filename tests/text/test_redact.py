"""What is taken for a secret. In each form, @@ stands for the value."""

import base64
import json
import re
import time
from unittest import mock

import pytest

from memory_harness.text import redact, unmask
from tests.support.secrets import HEX, KEY, PASSWORD, TOKEN, generated, private_key

PASSWORD_FORMS = [
    "DB_PASSWORD=@@",
    "export PGPASSWORD='@@'",
    "Server=db;User Id=sa;Password=@@;Encrypt=true",
    "host=db user=app password=@@ dbname=shop",
    "database:\n  password: @@\n  port: 5432",
    "- name: DB_PASSWORD\n  value: @@",
    '{"user": "etl", "password": "@@"}',
    r'"{\"password\": \"@@\"}"',
    "<password>@@</password>",
    "define('DB_PASSWORD', '@@');",
    'password: str = "@@"',
    "postgres://app:@@@db/shop",
    "app:@@@tcp(db:3306)/shop",
    "mysql -u root -p@@ shop",
    "curl -u admin:@@ https://shop.test",
    "deploy --password @@ --now",
    "CREATE USER app IDENTIFIED BY '@@';",
    "the password for the staging database is @@.",
    "use @@ as the password",
    "the wifi password's @@",
    "PASSWORD = '''@@'''",
    "log in as ana@shop.test / @@ and look",
    "数据库密码是@@，请连接",
]
KEY_FORMS = [
    "API_KEY=@@",
    '"SecretAccessKey": "@@"',
    "client_secret: @@",
    "https://shop.test/v1?q=a&api_key=@@&page=2",
    "https://files.test/a.zip?sp=r&sig=@@",
    "https://@@@git.test/shop.git",
    "authorization: bearer @@",
    "Authorization: Token @@",
    "X-Api-Key: @@",
    "Cookie: theme=dark; session=@@",
    "here is the token: @@ thanks",
    "@@ is my API key",
    "api key:\n```\n@@\n```",
]
SECRETS = [
    *((form, PASSWORD) for form in PASSWORD_FORMS),
    *((form, KEY) for form in KEY_FORMS),
    *(("use @@ now", prefix + KEY) for prefix in ("whsec_", "GOCSPX-", "sk_live_", "sk-ant-")),
    ("https://hooks.slack.com/services/@@", f"T{generated(8)}/B{generated(9)}/{generated(24)}"),
    ("Authorization: Basic @@", base64.b64encode(f"app:{PASSWORD}".encode()).decode()),
    ("postgres://app:@@@db/shop", f"{generated(7)}/{generated(9)}"),
    ('password = "@@"', f'{PASSWORD}\\"{generated(5)}'),
    ("DB_PASSWORD=@@", f"ab.C9({generated(5)}"),
    ("DB_PASSWORD=@@", "sword" + "fish"),
]


@pytest.mark.parametrize(("form", "value"), SECRETS, ids=[form for form, _ in SECRETS])
def test_the_value_is_masked_and_nothing_else(form, value):
    text = form.replace("@@", value, 1)
    masked = form.replace("@@", redact.MASK, 1)
    assert redact.redact(text) == masked
    assert redact.redact(masked) == masked
    assert redact.secret_lines(text, "notes.md") == [form.partition("@@")[0].count("\n") + 1]


@pytest.mark.parametrize(
    "text",
    [
        "DB_PASSWORD=${DB_PASSWORD}",
        "DB_PASSWORD=$PASSWORD",
        "DB_PASSWORD=",
        "API_KEY=<your key>",
        "API_KEY=your-api-key-here",
        "password: changeme",
        "password: {{ vault_password }}",
        "token: ${{ secrets.NPM_TOKEN }}",
        "GITHUB_TOKEN=ghp_" + "x" * 36,
        "postgres://user:password@localhost/shop",
        "postgres://app:devpassword@db/shop",
        "postgres://NAME:SECRET_WORD@localhost/shop",
        r'PASSWORD = "^(?=.*\d)[a-z0-9!#]{8,}$"',
        "log_in(password=newPassword2)",
        "password_file: /run/secrets/db1",
        "max_tokens: 128000",
        '"password": "Password"',
        '"secret": "V1SecretVolumeSource"',
        '"output_token": "Jobs[-1].JobId"',
        "arn:aws:secretsmanager:eu-west-1:1:secret:prod/db-a1B2c3",
        "The password is hashed with argon2id.",
        "All 1204 tests pass: test_cart_v2 too.",
        "Resume session 0b3f5f78-2805-47e0-8d4d-92ef2e7265e9",
        f"Fixed the token refresh in commit {generated(40, HEX)}",
        f"Release GPG key: {generated(40, HEX).upper()}",
        f"Signature: {generated(32, HEX)}",
    ],
)
def test_a_placeholder_or_a_look_alike_stays(text):
    assert redact.redact(text) == text
    assert redact.secret_lines(text, "notes.md") == []


@pytest.mark.parametrize(
    ("path", "content", "lines"),
    [
        ("app.py", f'import os\npassword = "{PASSWORD}"\n', [2]),
        ("app.py", "password = hunter2value\n", []),
        ("deploy.sh", "password=hunter2value\n", [1]),
        ("app.py", 'password = os.environ["DB_PASSWORD"]\n', []),
        ("app.py", f"# password={PASSWORD}\n", [1]),
        ("app.py", f'def log_in():\n    """Such as password="{PASSWORD}"."""\n', []),
        ("app.py", f'def log_in():\n    """Such as {TOKEN}."""\n', [2]),
        ("app.py", f'"""A\nb."""\nSETTINGS = """\npassword="{PASSWORD}"\n"""\n', [4]),
        ("app.js", f'/**\n * password: "{PASSWORD}"\n */\npassword = "{PASSWORD}"', [4]),
        ("app.min.js", 'u.password="",i=u.href)),J&&(j.delete("a")', []),
        ("tests/test_login.py", f'password = "{PASSWORD}"\n', []),
        ("src/login.spec.ts", f'password = "{PASSWORD}"\n', []),
        (".env.example", f"DB_PASSWORD={PASSWORD}\n", []),
        ("tests/test_login.py", f'\ntoken = "{TOKEN}"\n', [2]),
        ("src/com/example/App.java", f'password = "{PASSWORD}";', [1]),
        ("specs/login/plan.md", f"DB_PASSWORD={PASSWORD}\n", [1]),
        (".env", f"A=İİİ\r\nDB_PASSWORD={PASSWORD}\r\nB={TOKEN} {TOKEN}\r\n", [2, 3]),
        ("tests/certs/server.key", private_key(), []),
        ("tests/account.json", json.dumps({"private_key": private_key()}), [1]),
        ("app.js", "var a=1;" * 200 + f'b={{password:"{PASSWORD}"}}', []),
        ("app.js", "var a=1;" * 200 + f'b="{TOKEN}"', [1]),
        ("app.js", f"key = {json.dumps(private_key())}", [1]),
        ("README.md", "Pass `--disable-warning=WRN004`", []),
        ("README.md", f"Pass `{TOKEN}`", [1]),
        ("README.md", f"Pass the password `{PASSWORD}`", [1]),
        ("README.md", f"![](https://ci.test/badge.svg?token={KEY})", []),
        ("README.md", "password: 'secret123'", []),
        ("RECORD", f"a.py,sha256=glc_{KEY},1", []),
        ("app.py", f'dsn = "https://{generated(32, HEX)}@o1.ingest.sentry.io/4"', []),
        ("id_rsa", f"\n{private_key()}\n", [2]),
    ],
    ids=lambda given: given if isinstance(given, str) and len(given) < 25 else "",
)
def test_the_kind_of_file_decides_what_keeps_it_from_a_commit(path, content, lines):
    assert redact.secret_lines(content, path) == lines


def test_json_is_masked_by_its_names_too_and_keeps_its_shape():
    value = {"password": PASSWORD, "rows": [{"title": f"a\n{TOKEN}"}], TOKEN: None, "tokens": 7}
    assert redact.in_json(value) == {
        "password": redact.MASK,
        "rows": [{"title": f"a\n{redact.MASK}"}],
        redact.MASK: None,
        "tokens": 7,
    }


def test_a_masked_copy_gets_its_values_back_from_the_original():
    original = f"Old\nDB_PASSWORD={PASSWORD}\n{private_key()}\nEnd\n"
    copy = redact.redact(original).replace("Old", "New")
    assert unmask.like(original, copy) == original.replace("Old", "New")


def test_a_line_that_could_be_either_of_two_stays_masked():
    copy = f"use {redact.MASK}\n"
    assert unmask.like(f"use {TOKEN}\nuse sk-ant-{KEY}\n", copy) == copy


@pytest.mark.slow
@pytest.mark.parametrize("piece", ['key="a', "key=“a", "password=", "://a:", "sk-", "curl -u "])
def test_hostile_text_is_read_in_good_time(piece):
    started = time.process_time()
    redact.redact(piece * (200_000 // len(piece)))
    assert time.process_time() - started < 3


def test_ordinary_words_are_read_without_compiling_a_pattern():
    text = "The author: Ana, 2020-01-02. Tests pass on all 12 hosts. Next: grep token src"
    re.purge()
    with mock.patch("re._compiler.compile", side_effect=AssertionError):
        assert redact.redact(text) == text


@pytest.mark.parametrize("offset", [0, 2, 50, 62, 104])
def test_a_long_text_is_masked_as_a_short_one_is_wherever_it_is_cut_for_reading(offset):
    short = (
        f"ghp_{generated(36)} and Authorization: Bearer {generated(40)}\nPASSWORD={generated(20)}\n"
    )
    padding = "a " * ((200_000 - offset) // 2)
    masked = redact.redact(short)
    assert masked.count(redact.MASK) == 3
    assert redact.redact(padding + short + padding)[len(padding) : -len(padding)] == masked


def test_a_colour_code_hides_no_secret_and_is_otherwise_left_alone():
    assert redact.redact(f"token \x1b[1;32mghp_{'a1' * 20}\x1b[0m\nok") == "token [redacted]\nok"
    assert redact.redact("\x1b[32m4 passed\x1b[0m") == "\x1b[32m4 passed\x1b[0m"
