"""Commits that are not on a task's branch are neither lost nor taken for merged, and discarded ones stay discarded."""

import shutil
import subprocess

import pytest

from aitboard.workflow.finish.abort import abort
from aitboard.workflow.finish.archive import archive
from aitboard.workflow.finish.restore import restore
from aitboard.workflow.land.land import land
from support.askers import text_of
from support.landings import BRANCH, Forge, work_on
from support.shops import AUTH, CART, unchanged


def collect_garbage(shop):
    shop.git("worktree", "prune")
    shop.git("reflog", "expire", "--expire=now", "--all")
    shop.git("gc", "-q", "--prune=now")


@pytest.mark.parametrize("command", ["rebase --merge", "rebase --apply", "merge"])
def test_an_autostash_is_saved_with_discarded_work(shop, command):
    tree = work_on(shop)
    shop.commit("Meanwhile", {AUTH: "other\n"})
    tree.write(CART, "precious\n")
    assert subprocess.run(["git", *command.split(), "--autostash", "main"], cwd=tree.root).returncode == 1
    assert tree.read(CART) == "cart\n"
    shop.do(abort, "discard")
    collect_garbage(shop)
    shop.do(restore, "yes")
    advice = shop.asker.told.split("`")[1].split()
    assert advice[:3] == ["git", "stash", "apply"] and len(advice[3]) == len(shop.head)
    tree.git(*advice[1:])
    assert tree.read(CART) == "precious\n"


def test_an_autostash_alone_keeps_the_worktree(shop):
    shop.claim()
    (tree := shop.worktree()).write(CART, "precious\n")
    tree.git("-c", "sequence.editor=echo break >", "rebase", "--interactive", "--autostash", "HEAD")
    shop.do(abort, "keep")
    assert "autostash" in text_of(shop.asker.questions[0])
    tree.git("rebase", "--abort")
    assert tree.read(CART) == "precious\n"


def commit_aside(tree, *switch):
    tree.git("switch", "-q", *switch)
    commit = tree.commit("Experiment", {CART: "experiment\n"})
    tree.git("switch", "-q", BRANCH)
    return commit


each_side = pytest.mark.parametrize("switch", [("--detach",), ("-c", "side")])


@each_side
def test_a_task_whose_only_commits_are_off_its_branch_is_not_taken_for_merged(shop, switch):
    shop.claim()
    commit = commit_aside(tree := shop.worktree(), *switch)
    with unchanged(shop):
        assert f"`git merge {commit[:10]}`" in shop.refusal("land", 1, "--yes")
    tree.git("merge", "-q", commit[:10])
    shop.do(land, "yes")
    assert (shop.read(CART), tree.root.exists()) == ("experiment\n", False)


@each_side
def test_commits_off_the_branch_are_named_when_the_rest_lands(shop, switch):
    commit = commit_aside(tree := work_on(shop), *switch)
    shop.do(land, "yes")
    assert commit[:10] in text_of(shop.asker.questions[0])
    assert (shop.read(CART), tree.root.exists()) == ("cart\n", "side" not in switch)


def test_commits_that_were_amended_reset_copied_or_only_looked_at_are_no_hidden_work(shop):
    shop.git("branch", "theirs", shop.git("commit-tree", "-p", "HEAD", "-m", "Theirs", f"{shop.first}^{{tree}}"))
    tree = work_on(shop)
    for branch in ("theirs", BRANCH):
        tree.git("switch", "-q", branch)
    tree.write(AUTH, "better\n")
    tree.git("commit", "-qa", "--amend", "--no-edit")
    tree.commit("Mistake", {"mistake": "mistake\n"})
    tree.git("reset", "-q", "--hard", "HEAD~")
    tree.git("cherry-pick", commit_aside(tree, "--detach", "main"))
    shop.commit("Meanwhile", {"other": "other\n"})
    tree.git("rebase", "-q", "main")
    shop.do(land, "yes")
    assert "does not land" not in text_of(shop.asker.questions[0]) and not tree.root.exists()


@pytest.mark.parametrize(("step", "answers"), [(abort, ["keep"]), (archive, [])])
def test_a_commit_on_no_branch_keeps_the_worktree(shop, step, answers):
    shop.claim()
    commit = commit_aside(shop.worktree(), "--detach")
    shop.do(step, *answers)
    assert commit[:10] in shop.asker.told and shop.worktree().root.exists()


def test_a_commit_on_no_branch_is_saved_however_long_ago_it_was_left(shop):
    shop.claim()
    commit = commit_aside(tree := shop.worktree(), "--detach")
    for _ in range(210):
        tree.git("reset", "-q")
    shop.do(abort, "discard")
    collect_garbage(shop)
    shop.do(restore, "yes")
    assert commit[:10] in shop.asker.told and shop.git("show", f"{commit}:{CART}") == "experiment"


def detach_commit_and_delete(shop, start="HEAD"):
    tree = work_on(shop)
    tree.git("switch", "-q", "--detach", start)
    commit = tree.commit("More", {CART: "more\n"})
    shutil.rmtree(tree.root)
    return commit


def test_commits_on_the_detached_head_of_a_deleted_worktree_land(shop):
    detach_commit_and_delete(shop)
    shop.do(land, "yes")
    assert (shop.read(AUTH), shop.read(CART)) == ("retry\n", "more\n")
    assert "t1_task" not in shop.git("worktree", "list") + shop.git("branch")


def test_if_they_lack_the_branchs_commits_the_landing_says_how_to_join_them(shop):
    commit = detach_commit_and_delete(shop, "HEAD~")
    assert commit[:10] in shop.refusal("land", 1, "--yes")
    shop.git("switch", "-q", BRANCH)
    shop.git("merge", "-q", commit)
    shop.git("switch", "-q", "main")
    shop.do(land, "yes")
    assert (shop.read(AUTH), shop.read(CART)) == ("retry\n", "more\n")
    assert "t1_task" not in shop.git("worktree", "list")


@pytest.mark.parametrize("answer", ["keep", "discard"])
def test_they_come_back_with_the_next_pick_or_a_restore(shop, answer):
    commit = detach_commit_and_delete(shop)
    shop.do(abort, answer)
    if answer == "discard":
        collect_garbage(shop)
        shop.do(restore, "yes")
    shop.claim()
    tree = shop.worktree()
    assert (tree.head, tree.read(CART), tree.git("status", "--porcelain")) == (commit, "more\n", "")


@pytest.mark.parametrize("moved", [False, True])
def test_a_deleted_worktree_that_was_on_its_branch_comes_back_with_its_staged_files(shop, moved):
    (tree := work_on(shop)).write(CART, "staged\n")
    tree.git("add", CART)
    folder = shop.root.with_name("elsewhere") if moved else tree.root
    if moved:
        shop.git("worktree", "move", tree.root, folder)
    shutil.rmtree(folder)
    shop.do(abort, "keep")
    shop.claim()
    assert (tree.git("branch", "--show-current"), tree.git("status", "--porcelain")) == (BRANCH, f"M  {CART}")
    assert "prunable" not in shop.git("worktree", "list") and tree.read(AUTH) == "retry\n"


def test_they_outlive_the_archiving_of_their_task(shop):
    commit = detach_commit_and_delete(shop)
    shop.do(archive)
    collect_garbage(shop)
    assert shop.git("show", f"{commit}:{CART}") == "more"


def test_a_commit_that_a_deleted_worktree_had_left_is_saved(shop):
    commit = commit_aside(tree := work_on(shop), "--detach")
    shutil.rmtree(tree.root)
    shop.do(land, "yes")
    collect_garbage(shop)
    assert commit[:10] in text_of(shop.asker.questions[0]) and shop.git("show", f"{commit}:{CART}") == "experiment"


@pytest.fixture
def forge(shop, monkeypatch):
    forge = Forge(shop, monkeypatch)
    work_on(shop)
    shop.do(land, "yes")
    return forge


@pytest.mark.parametrize("reviewed", [False, True])
def test_the_pick_after_a_discarded_pull_request_starts_afresh(shop, forge, reviewed):
    shop.do(abort, "discard")
    assert f"`git push origin --delete {BRANCH}`" in shop.asker.told
    if reviewed:
        forge.commit("Suggestion", {"more": "more\n"}, branch=BRANCH)
        shop.git("fetch", "-q")
    assert work_on(shop, files={CART: "second\n"}).read(AUTH) == "one\ntwo\nthree\n"
    assert f"`git push origin --delete {BRANCH}`" in shop.refusal("land", 1, "--yes")
    forge.bare.git("branch", "-D", BRANCH)
    shop.do(land, "yes")
    assert forge.bare.git("diff", "--name-only", "main", BRANCH) == CART


def test_a_discarded_pull_request_can_be_restored_and_carried_on(shop, forge):
    shop.do(abort, "discard")
    shop.do(restore, "yes")
    work_on(shop, files={CART: "second\n"})
    shop.do(land, "yes")
    assert forge.bare.git("diff", "--name-only", "main", BRANCH).split() == [AUTH, CART]


def test_a_pick_says_so_when_it_carries_on_from_the_remotes_branch(shop, forge):
    shop.do(abort, "discard")
    shop.cli("restore", 1, "--forget", "--yes")
    assert f"carries on from the work on the remote's branch {BRANCH}" in shop.run("pick", 1, "--no-launch").stderr
