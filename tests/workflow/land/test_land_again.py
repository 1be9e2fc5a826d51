"""Landing a task again after its pull request was changed or merged on the host."""

import pytest

from aitboard.workflow.land.land import land
from aitboard.workflow.land.pull_request import archive_merged
from support.askers import Scripted
from support.landings import BRANCH, Forge, subjects, work_on
from support.shops import AUTH, CART


@pytest.fixture
def forge(shop, monkeypatch):
    return Forge(shop, monkeypatch)


def archived(shop):
    shop.asker = Scripted()
    return [each.task for each in archive_merged(shop.context(), shop.asker)]


def test_a_landing_with_nothing_new_does_not_take_a_reviewers_commit_for_its_own(shop, forge):
    tree = work_on(shop)
    shop.do(land, "yes")
    theirs = forge.commit("Suggestion", {CART: "reviewed\n"}, branch=BRANCH)
    assert "t1 is in review" in shop.do(land)
    tree.commit("More (t1)", {"new.py": "new\n"})
    assert f"git merge origin/{BRANCH}" in shop.refusal("land", 1)
    assert forge.bare.git("rev-parse", BRANCH) == theirs


def test_a_branch_that_someone_replaced_is_not_called_the_tasks_work(shop, forge):
    work_on(shop)
    shop.do(land, "yes")
    theirs = forge.commit("Theirs", {CART: "other\n"})
    forge.bare.git("update-ref", f"refs/heads/{BRANCH}", theirs)
    forge.bare.git("update-ref", "refs/heads/main", f"{theirs}^")
    assert f"git merge origin/{BRANCH}" in shop.refusal("land", 1)


@pytest.mark.parametrize("squash", [False, True])
@pytest.mark.parametrize("later", [{AUTH: "better\n"}, {"new.py": None}])
def test_work_after_the_merge_is_not_archived_and_gets_a_pull_request_of_its_own(shop, forge, squash, later):
    tree = work_on(shop, files={AUTH: "retry\n", "new.py": "new\n"})
    shop.do(land, "yes")
    forge.merge(squash=squash)
    tree.commit("Later (t1)", later)
    assert archived(shop) == [] and "`aitboard land 1`" in shop.asker.told
    assert "t1 is in review" in shop.do(land, "yes")
    assert subjects(forge.bare, f"main..{BRANCH}") == ["Later (t1)"]
    assert forge.bare.git("diff", "--name-only", "main", BRANCH).split() == list(later)
    assert archived(shop) == []
    forge.merge(squash=squash)
    assert (archived(shop), tree.root.exists()) == (["1"], False)


@pytest.mark.parametrize("then", ["commits what was pushed", "merges the base"])
def test_commits_that_add_nothing_to_a_merged_pull_request_do_not_hold_it_back(shop, forge, then):
    tree = work_on(shop)
    tree.write("new.py", "new\n")
    shop.do(land, "yes")
    forge.merge(squash=True)
    tree.commit("The rest (t1)")
    if then == "merges the base":
        forge.commit("Theirs", {CART: "other\n"})
        tree.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
    forge.commit("Later", {AUTH: "later\n"})
    assert archived(shop) == ["1"]


@pytest.mark.parametrize("squash", [False, True])
def test_a_pull_request_that_was_merged_and_taken_back_is_not_archived(shop, forge, squash):
    work_on(shop)
    shop.do(land, "yes")
    forge.merge(squash=squash)
    forge.commit("Back out the login", {AUTH: "one\ntwo\nthree\n"})
    forge.commit("Later", {AUTH: "later\n"})
    assert archived(shop) == []
