"""Work in a submodule or in another repository inside a worktree outlives a landing and a discard."""

import shutil

import pytest

from aitboard.workflow.finish.abort import abort
from aitboard.workflow.finish.restore import restore
from aitboard.workflow.land.land import land
from support.askers import text_of
from support.landings import add_submodule, work_on
from support.repos import Repo
from support.shops import AUTH, unchanged

KIT = "vendor/kit"


@pytest.fixture
def upstream(shop, monkeypatch):
    return add_submodule(shop, monkeypatch)


def library(shop):
    repo = Repo.create(shop.root.with_name("library"))
    repo.commit("Start", {"a": "a\n"})
    return repo


@pytest.mark.parametrize("committed", [True, False])
def test_a_link_to_a_repository_that_is_no_submodule_does_not_land(shop, committed):
    tree = work_on(shop)
    Repo.create(tree.root / "fixture").commit("Only here", {"a": "a\n"})
    tree.commit("Add a fixture (t1)") if committed else tree.git("add", "fixture")
    with unchanged(shop):
        refusal = shop.refusal("land", 1, "--yes", "--commit-changes")
    assert "fixture" in refusal and ".gitmodules" in refusal


def test_a_link_that_the_base_already_has_does_not_stop_a_landing(shop):
    Repo.create(shop.root / "fixture").commit("Start", {"a": "a\n"})
    shop.commit("Add a fixture")
    tree = work_on(shop)
    shop.do(land, "yes")
    assert (shop.read(AUTH), tree.root.exists()) == ("retry\n", False)


@pytest.mark.parametrize("cloned", [True, False])
def test_a_committed_repository_comes_back_after_a_discard(shop, cloned):
    tree = work_on(shop)
    if cloned:
        tree.git("clone", "-q", library(shop).root, "fixture")
    else:
        Repo.create(tree.root / "fixture").commit("Only here", {"a": "a\n"})
    commit = Repo(tree.root / "fixture").head
    tree.commit("Add a fixture (t1)")
    shop.do(abort, "discard")
    assert not tree.root.exists()
    shop.do(restore, "yes")
    assert (Repo(tree.root / "fixture").head, tree.read("fixture/a")) == (commit, "a\n")


def deinit(tree):
    tree.git("submodule", "-q", "deinit", "--force", KIT)


def delete_the_folder(tree):
    tree.git("submodule", "-q", "absorbgitdirs")
    shutil.rmtree(tree.root / KIT)
    (tree.root / KIT).mkdir()


def go_back(tree):
    tree.git("submodule", "-q", "update", "--init")


def hide_a_commit(shop, hide, *, filled_in_main):
    if not filled_in_main:
        shop.git("submodule", "-q", "deinit", "--all")
    tree = work_on(shop)
    commit = Repo(tree.root / KIT).commit("Two", {"kit.txt": "two\n"})
    hide(tree)
    return tree, commit


each_hiding = pytest.mark.parametrize("hide", [deinit, delete_the_folder, go_back])


@each_hiding
def test_a_commit_that_a_submodule_no_longer_shows_is_kept_in_the_main_checkout(shop, upstream, hide):
    tree, commit = hide_a_commit(shop, hide, filled_in_main=True)
    shop.do(land, "yes")
    kept = Repo(shop.root / KIT).git("for-each-ref", "--format=%(objectname)", "refs/aitboard/kept")
    assert (kept, tree.root.exists()) == (commit, False)


@each_hiding
def test_with_no_other_place_for_such_a_commit_a_landing_leaves_the_worktree(shop, upstream, hide):
    tree, _ = hide_a_commit(shop, hide, filled_in_main=False)
    shop.do(land, "yes")
    assert f"the only copy of commits of the submodule {KIT}" in shop.asker.told and tree.root.exists()


@each_hiding
def test_such_a_commit_comes_back_after_a_discard(shop, upstream, hide):
    tree, commit = hide_a_commit(shop, hide, filled_in_main=False)
    tree.git("reset", "-q", "--keep", "HEAD~")
    shop.do(abort, "discard")
    assert not tree.root.exists()
    shop.do(restore, "yes")
    assert Repo(tree.root / KIT).git("show", f"{commit}:kit.txt") == "two"


def test_such_a_commit_comes_back_although_the_worktree_was_deleted(shop, upstream):
    tree, commit = hide_a_commit(shop, go_back, filled_in_main=False)
    shutil.rmtree(tree.root)
    shop.do(abort, "discard")
    shop.do(restore, "yes")
    assert Repo(tree.root / KIT).git("show", f"{commit}:kit.txt") == "two"


def in_an_unfilled_submodule(shop):
    deinit(tree := work_on(shop))
    return tree.write(f"{KIT}/new/notes.log", "mine\n")


def ignored_in_a_submodule(shop):
    kit = Repo(work_on(shop).root / KIT)
    kit.write(kit.git("rev-parse", "--git-path", "info/exclude"), "*.log\n")
    return kit.write("notes.log", "mine\n")


each_file = pytest.mark.parametrize("write", [in_an_unfilled_submodule, ignored_in_a_submodule])


def test_a_file_in_an_unfilled_submodules_folder_stops_the_landing(shop, upstream):
    file = in_an_unfilled_submodule(shop)
    result = shop.cli("land", 1, "--commit-changes", code=1)
    assert file.read_text() == "mine\n" and KIT in result.stdout + result.stderr


def test_an_ignored_file_in_a_submodule_is_kept_by_a_landing(shop, upstream):
    file = ignored_in_a_submodule(shop)
    shop.cli("land", 1)
    shop.cli("restore", 1, "--yes")
    assert (shop.read(AUTH), file.read_text()) == ("retry\n", "mine\n")


@each_file
def test_a_file_in_a_submodules_folder_comes_back_after_a_discard(shop, upstream, write):
    file = write(shop)
    shop.do(abort, "discard")
    assert not file.exists()
    shop.do(restore, "yes")
    assert file.read_text() == "mine\n"


def test_what_the_set_up_builds_in_a_submodule_does_not_keep_the_worktree(shop, upstream):
    upstream.commit("Ignore", {".gitignore": "*.o\n"})
    shop.git("submodule", "-q", "update", "--remote")
    shop.settings(setup_command=f"touch {KIT}/kit.o")
    shop.claim("yes")
    assert (shop.worktree().root / KIT / "kit.o").exists()
    shop.do(abort, "keep")
    assert not shop.worktree().root.exists()


@pytest.mark.parametrize("place", ["deps/lib", "node_modules/@team/lib", ".tox/src/lib", "build/lib", "lib"])
def test_a_repository_that_git_status_does_not_show_comes_back_after_a_discard(shop, place):
    shop.commit("Ignore", {".gitignore": "deps/\nnode_modules/\n.tox/\nbuild/\n"})
    tree = work_on(shop)
    tree.write("build/big.bin", bytes(11_000_000))
    tree.git("init", "-q", place)
    commit = Repo(tree.root / place).commit("Only here", {"a": "a\n"})
    shop.do(abort, "discard")
    assert not tree.root.exists()
    shop.do(restore, "yes")
    assert (Repo(tree.root / place).head, tree.read(f"{place}/a")) == (commit, "a\n")


@pytest.mark.parametrize("change", ["none", "edit", "commit"])
def test_a_dependency_that_the_set_up_cloned_keeps_the_worktree_only_once_it_has_work(shop, change):
    shop.commit("Ignore", {".gitignore": "deps/\n"})
    (source := library(shop)).git("tag", "v1")
    shop.settings(setup_command=f"git clone -q --depth 1 --branch v1 file://{source.root} deps/lib")
    shop.claim("yes")
    inner = Repo(shop.worktree().root / "deps/lib")
    if change != "none":
        inner.write("a", "mine\n")
    if change == "commit":
        inner.commit("Mine")
    shop.do(abort, "keep")
    assert inner.root.exists() == ("deps/lib/" in text_of(shop.asker.questions[0])) == (change != "none")
    assert shop.cli_json("restore", "--list") == []


def test_two_tasks_in_turn_move_the_same_submodule(shop, upstream):
    shop.task(2)
    shop.save()
    for id in (1, 2):
        commit = upstream.commit("More", {"kit.txt": f"{id}\n"})
        shop.claim(id=id)
        shop.worktree(id).git("submodule", "-q", "update", "--init", "--remote")
        shop.worktree(id).commit(f"Use the new kit (t{id})")
        shop.do(land, "yes", id=id)
        assert shop.git("rev-parse", f"main:{KIT}") == commit
        assert "git submodule update" in text_of(shop.asker.questions[0])
        shop.write(f"{KIT}/kit.txt", "mine\n")
    assert shop.read(f"{KIT}/kit.txt") == "mine\n"
