import pytest


@pytest.mark.slow
@pytest.mark.real_hooks
def test_the_demo_ends_with_yesterdays_rule_stopping_a_command(bare):
    last_beat = bare.cli("demo", "-o", "../demo.html").partition("The next day")[2]
    assert "denied a call: Never force-push" in last_beat
    assert "then: deny</td><td>1</td>" in bare.read("../demo.html")
