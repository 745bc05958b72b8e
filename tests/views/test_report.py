import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from tests.support.clients import UNSHARE, require

HOSTILE = "</td></pre></title><script>document.title='ran'</script><img src=//x.example/a>"
# Added to a copy of the page, without its policy, to ask the browser what it drew.
PROBE = """<script>document.title = [getComputedStyle(document.body).backgroundColor,
document.documentElement.scrollWidth <= innerWidth,
[...document.querySelectorAll('.mark')].every(m => m.getBoundingClientRect().width > 4)]</script>"""


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.classes, self.attributes, self.text = set(), [], set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)
        self.classes.append(dict(attributes).get("class"))

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def report(box, agent):
    box.cli("decide", HOSTILE, "--why", "x" * 300, "--rejected", "Redis: 太重")
    agent.write("<b>.py", "import redis", tokens=125_000)
    agent.checkpoint(HOSTILE)
    agent.stop()
    agent.start("compact")
    box.write(".agent-memory/boot/50-long.md", "- words\n" * 5_000)
    return box.root / box.cli("report").removeprefix("Wrote ").strip()


def render(path, *flags):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    require(browser and shutil.which("unshare"), "needs Chromium and unshare")
    # The namespace has no network at all, and makes its user root, whom Chromium's sandbox refuses.
    command = [*UNSHARE, browser, "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run"]
    command += [
        f"--user-data-dir={os.environ['HOME']}/browser",
        *flags,
        "--dump-dom",
        path.as_uri(),
    ]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout


@pytest.mark.slow
def test_the_page_holds_every_part_and_the_users_text_stays_text(report):
    page = Page(render(report))
    marks = {f"mark {kind}" for kind in ("request", "checkpoint", "compaction", "refusal")}
    assert marks | {"level threshold", "added"} <= set(page.classes)
    assert not page.tags & {"script", "img", "b", "link"} and not page.attributes & {"src", "href"}
    for words in (HOSTILE, "Redis: 太重", "redis, rejected by", "of 5000part", "<b>.py"):
        assert words in page.text


@pytest.mark.slow
@pytest.mark.parametrize(("scheme", "colour"), [(1, "rgb(245, 246, 248)"), (0, "rgb(18, 22, 28)")])
def test_it_draws_in_light_and_dark_within_a_narrow_window(report, scheme, colour):
    report.write_text(report.read_text().replace("Content-Security-Policy", "x") + PROBE)
    drawn = render(
        report, f"--blink-settings=preferredColorScheme={scheme}", "--window-size=500,900"
    )
    assert f"<title>{colour},true,true</title>" in drawn


def test_an_empty_project_has_a_report_too(bare):
    bare.cli("init")
    bare.cli("report", "-o", "out.html")
    assert "No session has been measured yet." in bare.read("out.html")


def test_a_control_character_is_raw_nowhere_not_even_in_a_tooltip(box, agent):
    agent.read(tokens=50_000)
    # Not a colour code, which the Markdown reader drops by itself.
    box.write("PROGRESS.md", "## Next step\nRing \x1b[2Jthe bell\n")
    box.cli("checkpoint")
    box.cli("report", "-o", "out.html")
    page = box.read("out.html")
    assert "\x1b" not in page
    assert re.search(r"<title>Checkpoint at [^<]*Ring \[2J", page)
