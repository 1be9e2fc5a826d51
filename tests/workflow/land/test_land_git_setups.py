"""Landing where git keeps refs in a reftable, runs filters, or has hooks that want a branch."""

import subprocess

import pytest

from aitboard.workflow.land.land import land
from support.landings import work_on
from support.scripts import hook
from support.shops import AUTH, CART, Shop, unchanged


@pytest.fixture(params=["files", "reftable"])
def either_shop(request, tmp_path):
    options = ["--ref-format=reftable"] if request.param == "reftable" else []
    if subprocess.run(["git", "init", *options, tmp_path / "probe"], capture_output=True).returncode:
        pytest.skip("this git has no reftable")
    return Shop.open(tmp_path / "shop", "plain", *options)


def stop_halfway(tree, *command):
    assert subprocess.run(["git", *command], cwd=tree.root, capture_output=True).returncode == 1
    tree.write(AUTH, "resolved\n")
    tree.git("add", AUTH)


@pytest.mark.parametrize("operation", ["cherry-pick", "revert"])
def test_a_half_done_cherry_pick_or_revert_does_not_land(either_shop, operation):
    tree = work_on(either_shop)
    tree.commit("Again (t1)", {AUTH: "again\n"})
    stop_halfway(tree, operation, "HEAD^")
    with unchanged(either_shop):
        assert f"a {operation} is under way" in either_shop.refusal("land", 1, "--commit-changes")


def test_a_series_of_reverts_that_has_commits_to_go_does_not_land(either_shop):
    tree = work_on(either_shop)
    tree.commit("Again (t1)", {AUTH: "again\n"})
    stop_halfway(tree, "revert", "HEAD^", "HEAD")
    tree.commit("The first of two (t1)")
    assert "revert is under way" in either_shop.refusal("land", 1)


def test_a_smudge_filter_that_fails_leaves_the_checkout_as_it_was(shop):
    for key, value in {"clean": "cat", "smudge": "cat", "required": "true"}.items():
        shop.git("config", f"filter.store.{key}", value)
    shop.commit("Filter", {".gitattributes": "*.bin filter=store\n", "m.bin": "old\n", "gone": "a\n", "z": "old\n"})
    tree = work_on(shop, files={AUTH: "retry\n", "docs/new.md": "new\n", "m.bin": "new\n", "gone": None, "z": "new\n"})
    tree.commit("A file becomes a folder (t1)", {"gone/inside": "b\n"})
    shop.write(CART, "mine\n")
    shop.git("config", "filter.store.smudge", "false")
    with unchanged(shop):
        assert "filter" in shop.refusal("land", 1)
    assert not (shop.root / "docs").exists()
    shop.git("config", "filter.store.smudge", "cat")
    shop.do(land, "yes")
    assert [shop.read(path) for path in (AUTH, "m.bin", CART)] == ["retry\n", "new\n", "mine\n"]


def test_an_edit_made_while_the_checkout_was_updated_is_not_rolled_back(shop):
    for key, value in {"clean": "cat", "smudge": f"echo mine > {AUTH}; false", "required": "true"}.items():
        shop.git("config", f"filter.store.{key}", value)
    shop.commit("Filter", {".gitattributes": "*.bin filter=store\n"})
    work_on(shop, files={AUTH: "retry\n", "m.bin": "new\n"})
    assert "filter" in shop.refusal("land", 1)
    assert shop.read(AUTH) == "mine\n"


def test_a_hook_that_needs_a_branch_changes_nothing_and_lets_committed_work_fast_forward(shop):
    tree = work_on(shop)
    tree.write("new.py", "new\n")
    hook(shop, "commit-msg", "git symbolic-ref HEAD")
    with unchanged(shop):
        assert "HEAD is not a symbolic ref" in shop.refusal("land", 1, "--commit-changes")
    tree.commit("The rest (t1)")
    shop.do(land, "yes")
    assert shop.read("new.py") == "new\n"
