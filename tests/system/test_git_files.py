import pytest

from memory_harness.system.git_files import Checkout, checkout_top


@pytest.fixture
def main(tmp_path):
    """A checkout and a worktree inside it, as files alone."""
    top = tmp_path.resolve() / "main"
    (top / ".git/worktrees/side").mkdir(parents=True)
    (top / ".git/worktrees/side/commondir").write_text("../..\n")
    (top / "side/shop").mkdir(parents=True)
    (top / "side/.git").write_text("gitdir: ../.git/worktrees/side\n")
    return top


def test_a_worktree_has_its_own_folder_and_shares_the_main_one(main):
    top = checkout_top(f"{main}/side/shop")
    checkout = Checkout(top, f"{main}/side/shop")
    assert (top, checkout.prefix) == (f"{main}/side", "shop/")
    assert checkout.index == f"{main}/.git/worktrees/side/index"
    assert checkout.common_folder() == f"{main}/.git" and checkout.has_other_worktrees()


@pytest.mark.parametrize("log", ["logs/HEAD", "reftable/tables.list"])
def test_the_stamp_of_head_follows_either_kind_of_log(main, log):
    checkout = Checkout(str(main), str(main))
    before = checkout.head_stamp()
    (main / ".git" / log).parent.mkdir()
    (main / ".git" / log).write_text("moved\n")
    assert checkout.head_stamp() != before
