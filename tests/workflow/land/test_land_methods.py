"""Merging, squashing and rebasing, on repositories with hooks, rules and work that got there by another way."""

import pytest

from aitboard.store.errors import Refused
from aitboard.workflow.finish.abort import abort
from aitboard.workflow.land.land import land
from support.askers import text_of
from support.landings import add_submodule, set_up, subjects, work_on
from support.repos import Repo
from support.scripts import hook, script
from support.shops import AUTH, CART, unchanged

ARCHIVED = "aitasks/archived/t1_task.md"
each_method = pytest.mark.parametrize("method", ["merge", "squash", "rebase"])


def behind_the_base(shop, method="merge"):
    shop.use_profile(create_worktree="true", land_by=method)
    tree = work_on(shop)
    shop.commit("Meanwhile", {CART: "other\n"})
    return tree


@pytest.mark.parametrize(
    ("method", "added", "merges"),
    [
        ("merge", ["Retry (t1)", "chore: Finish task (t1)", "chore: Merge task (t1)"], 1),
        ("squash", ["chore: task (t1)"], 0),
        ("rebase", ["Retry (t1)", "chore: Finish task (t1)"], 0),
    ],
)
def test_each_method_makes_its_own_history_with_the_commit_prefix(shop, method, added, merges):
    shop.settings(commit_prefix="chore: ")
    tree = behind_the_base(shop, method)
    tree.write("new.py", "new\n")
    before = shop.head
    shop.do(land, "yes")
    assert subjects(shop, f"{before}..") == [*added, "chore: ait: Archive t1"]
    assert shop.git("rev-list", "--count", "--merges", "HEAD") == str(merges)
    assert [shop.read(path) for path in (AUTH, CART, "new.py")] == ["retry\n", "other\n", "new\n"]
    assert (tree.root.exists(), shop.git("branch", "--list", "aitask/*"), shop.dirt) == (False, "", "")


def test_a_rebase_keeps_a_conflict_that_the_agent_resolved_by_merging(shop):
    tree = behind_the_base(shop, "rebase")
    shop.go_stale()
    tree.git("merge", "-q", "-s", "ours", "--no-commit", "main")
    tree.commit("Merge main (t1)", {AUTH: "resolved\n", CART: "other\n"})
    shop.do(land, "yes")
    assert (shop.read(AUTH), shop.git("rev-list", "--merges", "HEAD")) == ("resolved\n", "")


@each_method
def test_commits_are_signed_and_a_failure_to_sign_lands_nothing(shop, tmp_path, method):
    behind_the_base(shop, method)
    shop.git("config", "commit.gpgSign", "true")
    shop.git("config", "gpg.program", "false")
    with unchanged(shop):
        assert "recover" not in shop.refusal("land", 1)
    signer = "cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED ' >&2; echo '-----BEGIN PGP SIGNATURE-----'"
    shop.git("config", "gpg.program", script(tmp_path / "gpg", signer))
    shop.do(land, "yes")
    assert "gpgsig" in shop.git("cat-file", "commit", shop.result.commit)


@each_method
def test_merge_settings_of_the_user_do_not_change_a_landing(shop, method):
    behind_the_base(shop, method)
    shop.git("config", "merge.ff", "only")
    shop.git("config", "branch.main.mergeOptions", "--no-ff")
    shop.do(land, "yes")
    assert shop.git("show", f"main:{AUTH}") == "retry"


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_hooks_in_an_ignored_folder_run_with_the_tools_of_the_main_checkout(shop, tmp_path, method):
    shop.commit("Ignore", {".gitignore": "tools/\n"})
    shop.write(".husky/_/.gitignore", "*\n")
    script(shop.root / "tools/lint", f'head -1 "$1" >> {tmp_path}/linted')
    script(shop.root / ".husky/_/commit-msg", 'tools/lint "$1"')
    shop.git("config", "core.hooksPath", ".husky/_")
    behind_the_base(shop, method)
    shop.do(land, "yes")
    assert "task (t1)" in (tmp_path / "linted").read_text() and (shop.root / "tools/lint").exists()


@each_method
def test_what_a_hook_rewrites_does_not_land(shop, method):
    behind_the_base(shop, method).write("new.py", "new\n")
    hook(shop, "pre-commit", "echo unseen >> new.py; git add new.py")
    with unchanged(shop), pytest.raises(Refused, match=r"hook.* new\.py"):
        shop.do(land, "yes")


def test_a_task_is_not_archived_unless_the_base_holds_its_work_afterwards(shop):
    tree = behind_the_base(shop)
    hook(shop, "post-merge", f'test "$PWD" != {shop.root} || git reset -q --hard ORIG_HEAD')
    with pytest.raises(Refused, match="main does not hold the work"):
        shop.do(land, "yes")
    assert (shop.status(), tree.read(AUTH), shop.snapshot().runs["1"].step) == ("Implementing", "retry\n", "")


def squash_by_hand(shop):
    shop.git("merge", "-q", "--squash", "aitask/t1_task")
    shop.commit("Work (#1)")


def rebase_by_hand(shop):
    shop.git("cherry-pick", "main..aitask/t1_task")


@pytest.mark.parametrize("by_hand", [squash_by_hand, rebase_by_hand])
def test_work_that_the_base_got_another_way_and_built_on_is_only_archived(shop, by_hand):
    tree = behind_the_base(shop)
    tree.commit("More (t1)", {"new.py": "new\n"})
    by_hand(shop)
    shop.commit("Later", {AUTH: "later\n", "new.py": None})
    shop.do(land, "yes")
    assert (shop.read(AUTH), (shop.root / "new.py").exists(), tree.root.exists()) == ("later\n", False, False)


def test_work_that_was_squashed_and_reverted_lands_again(shop):
    behind_the_base(shop)
    squash_by_hand(shop)
    shop.git("revert", "--no-edit", "HEAD")
    shop.do(land, "yes")
    assert shop.read(AUTH) == "retry\n"


def test_work_that_was_merged_and_reverted_is_not_called_landed(shop):
    behind_the_base(shop)
    shop.git("merge", "-q", "--no-edit", "aitask/t1_task")
    shop.git("revert", "--no-edit", "-m1", "HEAD")
    with unchanged(shop):
        assert "then reverted" in shop.refusal("land", 1)


@pytest.mark.parametrize("move", [("branch", "-m", "mine"), ("switch", "-qc", "mine"), ("switch", "-q", "--detach")])
def test_the_worktree_lands_whatever_it_is_on(shop, move):
    tree = behind_the_base(shop)
    tree.git(*move)
    tree.commit("More (t1)", {"new.py": "new\n"})
    shop.do(land, "yes")
    assert (shop.read(AUTH), shop.read("new.py"), tree.root.exists()) == ("retry\n", "new\n", False)


@pytest.mark.parametrize("move", [("branch", "-m", "mine"), ("switch", "-qc", "mine")])
def test_work_on_another_branch_with_no_worktree_is_named_and_not_archived(shop, move):
    shop.claim()
    shop.worktree().git(*move)
    shop.worktree().commit("Untagged" if "-m" in move else "Retry (t1)", {AUTH: "retry\n"})
    shop.git("worktree", "remove", shop.worktree().root)
    with unchanged(shop):
        assert "git branch -M mine aitask/t1_task" in shop.refusal("land", 1)


def test_two_lines_of_work_are_refused(shop):
    work_on(shop).git("switch", "-qc", "second", "main")
    with unchanged(shop):
        assert "lacks some of its commits" in shop.refusal("land", 1)


@pytest.mark.parametrize("away", [("-c", "other"), ("--detach",)])
@pytest.mark.parametrize("step", [land, abort])
def test_the_claim_ends_on_the_base_although_the_checkout_has_left_it(shop, away, step):
    work_on(shop)
    shop.git("switch", "-q", *away)
    shop.do(step, "yes" if step is land else "keep")
    shop.git("switch", "-q", "main")
    assert (
        (shop.status(ARCHIVED) == "Done" and shop.read(AUTH) == "retry\n") if step is land else shop.status() == "Ready"
    )
    assert shop.snapshot().in_flight == ()


def test_work_goes_to_the_output_branch_and_the_base_stays(shop):
    shop.git("branch", "staging")
    shop.use_profile(create_worktree="true", output_branch="staging")
    tree = work_on(shop)
    assert "merged into staging" in shop.do(land, "yes")
    assert (shop.git("show", f"staging:{AUTH}"), shop.read(AUTH), tree.root.exists()) == (
        "retry",
        "one\ntwo\nthree\n",
        False,
    )


@pytest.mark.parametrize("filled_in_main", [True, False])
def test_the_only_copy_of_a_submodules_commit_is_never_removed(shop, monkeypatch, filled_in_main):
    add_submodule(shop, monkeypatch)
    shop.settings(test_command="grep -q two vendor/kit/kit.txt")
    if not filled_in_main:
        shop.git("submodule", "-q", "deinit", "--all")
    shop.claim()
    tree = set_up(shop)
    commit = Repo(tree.root / "vendor/kit").commit("Two", {"kit.txt": "two\n"})
    tree.commit("Use the new kit (t1)")
    shop.do(land, "yes", "yes")
    assert "not pushed" in text_of(shop.asker.questions[0])
    keeper = shop if filled_in_main else tree
    assert Repo(keeper.root / "vendor/kit").git("for-each-ref", "--contains", commit) or tree.root.exists()
    assert tree.root.exists() != filled_in_main


def test_a_stash_of_the_task_is_named_and_outlives_the_landing(shop):
    tree = work_on(shop)
    tree.write(CART, "stashed\n")
    tree.git("stash", "-q")
    shop.do(land, "yes")
    assert "stash@{0}" in text_of(shop.asker.questions[0]) and "+stashed" in shop.git("stash", "show", "-p")


def test_with_a_sparse_checkout_the_tests_see_all_the_code_and_no_file_is_deleted(shop):
    shop.commit("More", {"docs/guide.md": "guide\n"})
    shop.settings(test_command="test -f docs/guide.md")
    shop.git("sparse-checkout", "set", "lib", "aitasks")
    tree = behind_the_base(shop, "squash")
    tree.write("lib/new.py", "new\n")
    shop.do(land, "yes", "yes")
    assert (shop.git("show", "main:docs/guide.md"), shop.read("lib/new.py"), tree.root.exists()) == (
        "guide",
        "new\n",
        False,
    )


def test_a_change_that_a_merge_driver_would_drop_is_a_conflict(shop):
    shop.commit("Keep ours", {".gitattributes": f"{AUTH} merge=ours\n"})
    shop.git("config", "merge.ours.driver", "true")
    work_on(shop)
    shop.go_stale()
    with unchanged(shop):
        assert shop.cli_json("land", 1, code=1)["conflicts"] == [AUTH]


def test_an_edit_in_the_way_is_named_before_the_tests_run(shop):
    shop.settings(test_command="false")
    work_on(shop)
    shop.git("update-index", "--assume-unchanged", AUTH)
    shop.write(AUTH, "mine\n")
    with unchanged(shop):
        assert f"uncommitted edits to {AUTH}" in shop.refusal("land", 1, "--trust")
