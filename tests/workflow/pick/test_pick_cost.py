import pytest

from support.gits import WrappedGit


@pytest.mark.parametrize("options", [["--no-launch"], []])
def test_the_first_pick_into_a_worktree_starts_at_most_40_git_processes(shop, agent, tmp_path, monkeypatch, options):
    shop.use_profile(create_worktree="true")
    assert WrappedGit(tmp_path, monkeypatch).runs_of(lambda: shop.run("pick", 1, *options)) <= 40
    assert shop.status() == "Implementing" and shop.worktree().root.is_dir()
