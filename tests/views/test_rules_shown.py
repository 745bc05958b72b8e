"""The rules in `status`, the report, `drill` and `recall`."""

from memory_harness.rules import hits

RULES = ".agent-memory/RULES.md"


def test_status_stays_short_and_names_the_rules_that_spoke_most(box):
    lines = (f"- Rule {n} [R-{n:06}; command: `tool{n}`]\n" for n in range(200))
    box.write(RULES, "".join(lines) + "- Plain\n")
    hits.add(box.project, ["R-000150", "R-000150", "R-000070"])
    said = box.cli("status")
    assert "201 in force, 200 with a trigger" in said and len(said.splitlines()) < 20
    assert said.index("R-000150 spoke 2 times: Rule 150") < said.index("R-000070 spoke once")
    assert box.json("status")["rules"] == box.json("rule", "list")


def test_the_report_shows_a_rule_as_text_with_its_count(box):
    box.write(RULES, "- No <script>x</script> [R-aaaaaa; edit: `<b>.js`; why: <i>unsafe</i>]\n")
    hits.add(box.project, ["R-aaaaaa"] * 3)
    box.cli("report", "-o", "../page.html")
    page = box.read("../page.html")
    assert "<td>No &lt;script&gt;x&lt;/script&gt;</td>" in page and "<td>3</td>" in page
    assert not any(tag in page for tag in ("<script", "<b>", "<i>"))


def test_drill_takes_a_recorded_rule_for_a_constraint(agent):
    def constraints():
        return agent.box.json("drill", status=1)[-1]

    agent.prompt("Never store amounts as floats.")
    assert constraints()["answer"] == "None is recorded."
    agent.box.cli("rule", "add", "Amounts are whole cents", "--local")
    assert constraints()["answer"] == "Amounts are whole cents"


def test_recall_finds_local_and_user_rules(box):
    box.cli("rule", "add", "There is no Docker here", "--local")
    box.cli("rule", "add", "Answer in Dutch", "--user")
    assert "no Docker here" in box.cli("recall", "docker")
    assert "Answer in Dutch" in box.cli("recall", "dutch")


def test_a_frozen_path_counts_its_refusals_too(agent):
    agent.box.cli("freeze", "app.py", "--why", "It is signed")
    agent.write("app.py")
    assert "spoke once: `app.py`: It is signed" in agent.box.cli("status")


def test_the_chart_marks_a_call_that_a_rule_denied(box, agent):
    def refusals():
        box.cli("report", "-o", "../page.html")
        return box.read("../page.html").count("mark refusal")

    box.cli("rule", "add", "No Docker", "--command", "docker", "--then", "deny")
    agent.write("cart.py", tokens=20_000)
    before = refusals()
    assert agent.before("docker ps").decision == "deny" and refusals() == before + 1
