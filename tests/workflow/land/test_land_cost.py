"""A landing starts few git processes, and any change can take the same tested path."""

import pytest

from aitboard.store import task_work
from aitboard.store.vcs.merging import merges
from aitboard.workflow.land.errors import FailedTests
from aitboard.workflow.land.land import land, land_change
from aitboard.workflow.land.merge import Change
from support.askers import Scripted
from support.gits import WrappedGit
from support.landings import work_on
from support.queues import use_tests
from support.shops import AUTH, CART, unchanged


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_a_landing_with_tests_on_a_base_that_has_moved_starts_at_most_70(shop, tmp_path, monkeypatch, method):
    shop.use_profile(create_worktree="true", land_by=method)
    use_tests(shop, "true")
    work_on(shop)
    shop.commit("Meanwhile", {CART: "other\n"})
    assert WrappedGit(tmp_path, monkeypatch).runs_of(lambda: shop.run("land", 1, "--yes")) <= 70
    assert (shop.read(AUTH), shop.worktree().root.exists()) == ("retry\n", False)


def test_the_work_is_read_once_and_once_more_to_see_that_it_has_not_changed(shop, monkeypatch):
    use_tests(shop, "true")
    shop.task(2)
    shop.save()
    tree, _ = work_on(shop), work_on(shop, 2, {CART: "other\n"})
    looks, look = [], task_work.Checkout
    monkeypatch.setattr(task_work, "Checkout", lambda folder, *env: looks.append(folder) or look(folder, *env))
    shop.do(land, "yes")
    assert looks.count(tree.root) == 2


def test_any_change_lands_only_if_it_passes_on_the_base(shop):
    git, start = shop.project.git, shop.head
    landed = shop.commit("Retry (t1)", {AUTH: "retry\n"})
    tree, _ = merges.apply_changes(git, landed, start, landed)
    revert = Change("1", "main", merges.private_commit(git, tree, [landed]), "Revert it (t1)")
    use_tests(shop, f"grep -q retry {AUTH}")
    with unchanged(shop), pytest.raises(FailedTests):
        land_change(shop.context(), Scripted(), revert)
    use_tests(shop, "true")
    landing = land_change(shop.context(), Scripted(), revert)
    assert (landing.files, landing.commit, shop.git("log", "-1", "--format=%s")) == (
        (AUTH,),
        shop.head,
        "Revert it (t1)",
    )
