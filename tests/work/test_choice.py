import pytest

from memory_harness.work import choice
from memory_harness.work.claims import AGENT, BROUGHT, DOUBTFUL, KEPT_BACK, LITTER, MIXED, OTHERS
from memory_harness.work.work import Work

NOTES = "PROGRESS.md"


def work_with(claims, **more):
    claims = claims | {NOTES: AGENT}
    ours = {path: claim for path, claim in claims.items() if claim != OTHERS}
    stored = {"tree": {"dirty": dict.fromkeys(claims, "new")}, "claims": ours}
    stored |= {"uncommitted": dict.fromkeys(ours, "@old"), "turn_paths": list(ours)}
    return Work().restore(stored | more), set(claims) - {NOTES}


def taken(claims, named, barred=(), **more):
    work, code = work_with(claims, **more)
    wanted = choice.wanted(work, code, named, [])
    barred = [*barred, *choice.half_moves(work, barred)]
    return choice.Choice(work, code, named, wanted, dict.fromkeys(barred, "why")).paths


@pytest.mark.parametrize(
    ("claim", "with_no_paths", "by_its_folder", "by_its_name", "gate"),
    [
        (AGENT, True, True, True, "asks"),
        (KEPT_BACK, False, True, True, "asks once"),
        (DOUBTFUL, False, False, True, "asks once"),
        (LITTER, False, False, True, "never asks"),
        (BROUGHT, False, False, True, "never asks"),
        (MIXED, False, False, False, "never asks"),
        (OTHERS, False, False, False, "never asks"),
    ],
)
def test_each_class(claim, with_no_paths, by_its_folder, by_its_name, gate):
    claims = {"src/a.py": claim}
    found = ["src/a.py" in taken(claims, named) for named in ([], ["src"], ["src/a.py"])]
    assert found == [with_no_paths, by_its_folder, by_its_name]
    assert "src/a.py" not in taken(claims, ["src/a.py"], barred=["src/a.py"])
    work, code = work_with(claims)
    own, unsure = choice.asked_for(work, code, [])
    assert ("src/a.py" in own, "src/a.py" in unsure) == (gate == "asks", gate == "asks once")
    work.pass_over(unsure)
    assert choice.asked_for(work, code, [])[1] == []


@pytest.mark.parametrize("pattern", ["gen/**", "**"])
def test_a_pattern_also_stands_for_the_doubtful_files_in_its_folder(pattern):
    claims = {
        f"gen/{claim}": claim for claim in (AGENT, DOUBTFUL, KEPT_BACK, LITTER, MIXED, OTHERS)
    }
    assert taken(claims, [pattern]) == [NOTES, "gen/agent", "gen/doubtful"]


def test_a_folder_does_not_stand_for_one_whose_name_begins_alike():
    assert taken({"src/a.py": AGENT, "src2/a.py": AGENT}, ["src"]) == [NOTES, "src/a.py"]


@pytest.mark.parametrize(
    ("claim", "named", "goes"),
    [
        *((claim, [], False) for claim in (KEPT_BACK, DOUBTFUL, MIXED)),
        *((claim, [], True) for claim in (OTHERS, LITTER, AGENT)),
        (OTHERS, ["a.py"], False),
        (KEPT_BACK, [NOTES], True),
    ],
)
def test_notes_wait_with_their_work(claim, named, goes):
    assert (NOTES in taken({"a.py": claim}, named)) == goes
    if not named:
        assert (NOTES in choice.asked_for(*work_with({"a.py": claim}), [])[0]) == goes


@pytest.mark.parametrize(
    ("new", "claim", "expected"),
    [("b.py", DOUBTFUL, [NOTES, "a.py", "b.py"]), ("b.py", MIXED, []), ("../b.py", None, [])],
)
def test_a_move_is_committed_whole_or_not_at_all(new, claim, expected):
    claims = {"a.py": AGENT} | ({new: claim} if claim else {})
    assert taken(claims, ["a.py"], renamed={new: "a.py"}) == expected
