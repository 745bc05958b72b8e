ENTRY = "## D-2: Use *SQLite* (2021-01-01)\n\n<!-- mine -->\n- Why:  one file\n- Supersedes: D-1"


def test_decisions_are_listed_with_their_status_and_shown_as_written(box):
    old = "## D-0: Tabs (2020-01-01)\n- Why: w\n## D-1: Use Redis (2020-01-02)\n- Why: w\n"
    box.write(".agent-memory/archive/decisions-2020-01.md", old)
    box.write("DECISIONS.md", f"# Decisions\n\n{ENTRY}\n")
    listed = box.json("decisions")
    assert [d["status"] for d in listed] == ["archived", "superseded", "active"]
    assert box.json("decisions", "list") == listed
    assert box.cli("decisions", "--json", "list") == box.cli("decisions", "--json")
    assert "D-1      2020-01-02 superseded Use Redis\n" in box.cli("decisions")
    assert box.cli("decisions", "show", "d-2") == f"{ENTRY}\n\nDECISIONS.md:3, active\n"
    assert box.json("decisions", "show", "D-0") == listed[0]


def test_no_decisions_and_an_unknown_id_say_what_to_do(box):
    assert box.json("decisions") == [] and "memory-harness decide" in box.cli("decisions")
    assert "`memory-harness decisions` lists" in box.cli("decisions", "show", "D-9", status=1)


def test_a_secret_in_a_decision_is_masked(box):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    box.write("DECISIONS.md", f"## D-1: Deploy with {token}\n- Why: {token}\n")
    assert token not in box.cli("decisions", "show", "D-1", "--json")
