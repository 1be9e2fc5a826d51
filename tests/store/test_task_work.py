"""A task's work is what its worktree really holds against its recorded base."""

import shutil
from types import SimpleNamespace

import pytest

from aitboard.store.task_work import landing_branch, read_work
from aitboard.store.vcs.history.diffs import file_patch
from aitboard.workflow.worktree.diffs import files_of, task_changes
from support.fixtures import shop
from support.landings import add_submodule, set_up, sparse_file, work_on
from support.repos import Repo
from support.scripts import script
from support.shops import AUTH, CART, unchanged

__all__ = ["shop"]


def frozen(shop):
    return read_work(shop.snapshot(), "1")


def changes(shop):
    work = task_changes(shop.context(), shop.snapshot(), "1")
    return SimpleNamespace(old=work.fork, tree=work.tree, files=files_of(shop.project.git, work))


def skip_worktree(tree):
    tree.git("update-index", "--skip-worktree", CART)


def assume_unchanged(tree):
    tree.git("update-index", "--assume-unchanged", CART)


def both_flags(tree):
    skip_worktree(tree)
    assume_unchanged(tree)


def outside_a_sparse_checkout(tree):
    tree.git("sparse-checkout", "set", "--sparse-index", "aitasks")


def a_monitor_that_reports_nothing(tree):
    tree.git("config", "core.fsmonitor", script(tree.root.parents[2] / "monitor", r"printf 'token\0'"))
    for _ in range(2):
        tree.git("status")


@pytest.mark.parametrize(
    "hide", [skip_worktree, assume_unchanged, both_flags, outside_a_sparse_checkout, a_monitor_that_reports_nothing]
)
def test_an_edit_that_git_is_told_to_overlook_is_work(shop, hide):
    shop.claim()
    hide(tree := shop.worktree())
    assert frozen(shop).files == {}
    tree.write(CART, "hidden\n")
    with unchanged(shop):
        work = frozen(shop)
    assert list(work.files) == [CART]
    assert shop.git("diff", "--name-only", "main", work.tree) == CART


def test_new_files_and_modes_are_work_whatever_the_settings_say(shop):
    shop.git("config", "status.showUntrackedFiles", "no")
    shop.git("config", "core.fileMode", "false")
    shop.claim()
    shop.worktree().write("new/file.py", "new\n")
    (shop.worktree().root / CART).chmod(0o755)
    assert frozen(shop).files == {CART: "unstaged", "new/file.py": "untracked"}


def test_a_submodule_that_status_ignores_is_work(shop, monkeypatch):
    add_submodule(shop, monkeypatch)
    shop.git("config", "submodule.vendor/kit.ignore", "all")
    shop.git("config", "diff.ignoreSubmodules", "all")
    shop.claim()
    kit = Repo(set_up(shop).root / "vendor/kit")
    assert frozen(shop).files == {}
    kit.write("kit.txt", "edited\n")
    assert [str(each) for each in frozen(shop).left_out] == ["vendor/kit (edits inside a submodule)"]
    kit.commit("Edit")
    assert [(each.path, each.added) for each in changes(shop).files] == [("vendor/kit", 1)]


def rename_the_branch(shop):
    shop.worktree().git("branch", "-m", "feat/login")


def switch_to_a_new_branch(shop):
    shop.worktree().git("switch", "-qc", "mine")


def detach(shop):
    shop.worktree().git("switch", "-q", "--detach")


def move_and_rename(shop):
    rename_the_branch(shop)
    shop.git("worktree", "move", shop.worktree().root, shop.root.with_name("elsewhere"))


def rename_and_delete_the_folder(shop):
    rename_the_branch(shop)
    shutil.rmtree(shop.worktree().root)


def look_at_the_work(shop):
    shop.git("switch", "-q", "--detach", "aitask/t1_task")


def branch_from_the_work_and_lose_the_run_state(shop):
    shop.git("switch", "-qc", "review", "aitask/t1_task")
    shutil.rmtree(shop.project.state)


@pytest.mark.parametrize(
    "change",
    [
        *(rename_the_branch, switch_to_a_new_branch, detach, move_and_rename, rename_and_delete_the_folder),
        *(look_at_the_work, branch_from_the_work_and_lose_the_run_state),
    ],
)
def test_the_work_is_found_wherever_its_branch_its_folder_or_the_checkout_has_gone(shop, change):
    work_on(shop)
    change(shop)
    work = frozen(shop)
    assert (work.files, landing_branch(shop.snapshot(), "1", work.workspace)) == ({AUTH: "committed"}, "main")


def test_commits_on_the_branch_that_the_worktree_left_still_count(shop):
    tree = work_on(shop)
    tree.git("switch", "-qc", "second", "main")
    tree.commit("More (t1)", {CART: "more\n"})
    assert (sorted(frozen(shop).files), frozen(shop).parted) == ([AUTH, CART], True)


def test_a_push_to_a_deployment_remote_does_not_make_the_work_merged(shop):
    shop.add_origin()
    shop.git("update-ref", "refs/remotes/deploy/main", work_on(shop).head)
    assert list(frozen(shop).files) == [AUTH]


def test_huge_files_binary_files_and_other_repositories_are_named_and_not_read(shop):
    tree = work_on(shop)
    sparse_file(tree.root / "dump.sql", 200)
    tree.write("long.txt", "line\n" * 500_000)
    tree.write("logo.png", b"\0\1\2")
    Repo.create(tree.root / "fixture")
    tree.git("mv", CART, "lib/basket.py")
    found = changes(shop)
    assert [(each.path, each.kind, each.unread) for each in found.files] == [
        ("dump.sql", "added", "too large (200 MB)"),
        ("fixture/", "added", "a repository of its own"),
        (AUTH, "modified", ""),
        ("lib/basket.py", "renamed", ""),
        ("logo.png", "added", "binary"),
        ("long.txt", "added", "too large (2 MB)"),
    ]
    patches = {each.path: file_patch(shop.project.git, found.old, found.tree, each) for each in found.files}
    assert "+retry" in patches[AUTH] and f"rename from {CART}" in patches["lib/basket.py"] and not patches["long.txt"]
    assert "dump.sql" not in shop.git("ls-tree", found.tree)


def test_the_tree_of_a_task_in_the_shared_checkout_changes_only_with_its_work(shop):
    shop.use_profile(create_worktree="false")
    shop.claim()
    shop.commit("Retry (t1)", {AUTH: "retry\n"})
    first = changes(shop)
    shop.task(2)
    shop.commit("Other work (t2)", {CART: "other\n"})
    assert changes(shop) == first and [each.path for each in first.files] == [AUTH]
    shop.write("new.py", "new\n")
    assert [(each.path, each.uncommitted) for each in changes(shop).files] == [(AUTH, False), ("new.py", True)]


@pytest.mark.parametrize(
    ("plan", "branch"),
    [
        ("---\nTask: t1_task.md\nBase branch: main\nOutput branch: next\n---\n# Plan", "next"),
        ("# Plan\nOutput branch: `next`\n\n## Steps", "next"),
        ("---\nTask: t1_task.md\n---\nOutput branch: quoted", "staging"),
    ],
)
def test_the_output_branch_in_a_plans_header_comes_before_the_profiles(shop, plan, branch):
    shop.use_profile(output_branch="staging")
    shop.plan(1, plan)
    assert landing_branch(shop.snapshot(), "1") == branch
