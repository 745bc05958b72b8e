import pytest

from memory_harness.checkpoints import records

NOON = 12 * 3_600 + 0.25


@pytest.mark.parametrize(
    ("latest", "moment"),
    [
        (None, "19700101T120000250000"),
        ("19700101T110000000000", "19700101T120000250000"),
        ("19700101T120000250000", "19700101T120000250001"),
        ("20300101T000000000009", "20300101T000000000010"),
        ("copied-here-by-hand", "19700101T120000250000"),
    ],
)
def test_an_id_sorts_last_even_if_the_clock_was_set_back(latest, moment):
    earlier = [f"{latest}-abcd-checkpoint.json"] if latest else []
    assert records.new_id(NOON, earlier).partition("-")[0] == moment
