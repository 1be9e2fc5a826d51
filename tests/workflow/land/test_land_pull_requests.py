"""Landing by pull request on a remote whose base branch takes no push."""

import pytest

from aitboard.store.forges.addresses import NewRequest, repository_at
from aitboard.workflow.land.errors import FailedTests, LandingConflict
from aitboard.workflow.land.land import land
from aitboard.workflow.land.pull_request import archive_merged
from support.askers import Scripted
from support.landings import BRANCH, Forge, subjects, work_on
from support.shops import AUTH, CART


@pytest.fixture
def forge(shop, monkeypatch):
    return Forge(shop, monkeypatch)


def archived(shop):
    return [each.task for each in archive_merged(shop.context(), Scripted())]


def test_only_the_tasks_commits_are_pushed_on_top_of_the_remotes_base(shop, forge):
    shop.commit("Not pushed", {"private.py": "mine\n"})
    work_on(shop).write("new.py", "new\n")
    forge.commit("Theirs", {CART: "other\n"})
    result = shop.cli_json("land", 1, "--commit-changes")
    assert subjects(forge.bare, f"main..{BRANCH}") == ["Retry (t1)", "Finish task (t1)"]
    assert forge.bare.git("diff", "--name-only", "main", BRANCH).split() == [AUTH, "new.py"]
    assert (result["outcome"], result["address"]) == ("in_review", Forge.ADDRESS)
    assert forge.calls()[0].startswith(f"pr create --base=main --head={BRANCH} --title=task (t1)")
    assert (shop.row().phase, shop.snapshot().in_flight, archived(shop)) == ("in review", ("1",), [])


@pytest.mark.parametrize("how", ["merge", "squash", "squash with a reviewer's edit"])
def test_the_task_is_archived_once_git_shows_it_merged(shop, forge, how):
    tree = work_on(shop)
    shop.do(land, "yes")
    forge.commit("Theirs", {CART: "other\n"})
    if "edit" in how:
        forge.commit("Suggestion", {AUTH: "reviewed\n"}, branch=BRANCH)
        assert archived(shop) == []
    forge.merge(squash="squash" in how)
    forge.commit("Later", {AUTH: "later\n"})
    assert archived(shop) == ["1"]
    assert (shop.locks, tree.root.exists(), shop.snapshot().backlog.tasks) == ({}, False, {})


def test_a_closed_pull_request_is_not_taken_for_a_merged_one(shop, forge):
    work_on(shop)
    shop.do(land, "yes")
    forge.bare.git("branch", "-D", BRANCH)
    assert archived(shop) == []


def test_land_sees_the_merge_even_after_the_run_state_was_deleted(shop, forge):
    work_on(shop)
    shop.do(land, "yes")
    forge.merge(squash=True)
    shop.context().runs.forget("1")
    assert "t1 is archived" in shop.do(land, "yes")


def test_the_next_task_starts_from_what_was_merged_on_the_remote(shop, forge):
    shop.task(2)
    work_on(shop)
    shop.do(land, "yes")
    forge.merge(squash=True)
    archived(shop)
    assert work_on(shop, 2, {CART: "next\n"}).read(AUTH) == "retry\n"


def test_landing_again_updates_the_branch_and_never_drops_a_reviewers_commit(shop, forge):
    tree = work_on(shop)
    shop.do(land, "yes")
    tree.commit("Answer the review (t1)", {AUTH: "better\n"})
    shop.do(land, "yes")
    assert forge.bare.git("show", f"{BRANCH}:{AUTH}") == "better"
    theirs = forge.commit("Suggestion", {CART: "reviewed\n"}, branch=BRANCH)
    tree.commit("More (t1)", {"new.py": "new\n"})
    assert f"git merge origin/{BRANCH}" in shop.refusal("land", 1)
    assert forge.bare.git("rev-parse", BRANCH) == theirs
    tree.git("merge", "-q", "--no-edit", "-Xours", f"origin/{BRANCH}")
    shop.do(land, "yes")
    assert forge.bare.git("diff", "--name-only", "main", BRANCH).split() == [AUTH, CART, "new.py"]


def test_a_conflict_with_the_remotes_base_can_be_resolved_by_merging_it(shop, forge):
    tree = work_on(shop)
    forge.commit("Theirs", {AUTH: "theirs\n"})
    with pytest.raises(LandingConflict, match="merge origin/main into"):
        land(shop.context(), Unattended(), "1")
    tree.git("merge", "-q", "--no-edit", "-Xours", "origin/main")
    shop.do(land, "yes")
    assert forge.bare.git("diff", "--name-only", "main", BRANCH) == AUTH


class Unattended(Scripted):
    def ask(self, question):
        return question.unattended


def test_nothing_is_pushed_unless_the_tests_pass_on_the_remotes_base(shop, forge):
    shop.settings(test_command="! test -f broken")
    work_on(shop)
    forge.commit("Theirs", {"broken": "\n"})
    with pytest.raises(FailedTests):
        shop.do(land, "yes", "yes")
    assert (forge.bare.git("branch", "--list", BRANCH), forge.calls()) == ("", [])


def test_a_rejected_push_leaves_nothing_to_recover(shop, forge):
    work_on(shop)
    forge.hook("echo no new branches; exit 1")
    assert "no new branches" in shop.refusal("land", 1)
    assert "Nothing was interrupted" in shop.cli("recover").stdout


def test_without_a_working_tool_the_address_is_printed(shop, forge):
    work_on(shop)
    forge.tool("echo 'not logged in'; exit 4")
    shop.git("config", f"url.{forge.bare.root}.insteadOf", "git@github.com:team/shop.git")
    shop.git("remote", "set-url", "origin", "git@github.com:team/shop.git")
    assert shop.do(land, "yes").endswith(f"https://github.com/team/shop/compare/main...{BRANCH}?expand=1")
    assert "not logged in" in shop.asker.told and shop.row().phase == "in review"


@pytest.mark.parametrize(
    ("remote", "start"),
    [
        ("https://me:secret@github.com/team/shop.git", "https://github.com/team/shop/compare/main...b"),
        ("ssh://git@gitlab.example.com:2222/a/b/shop.git", "https://gitlab.example.com/a/b/shop/-/merge_requests/new"),
        ("git@bitbucket.org:team/shop", "https://bitbucket.org/team/shop/pull-requests/new?source=b&dest=main"),
    ],
)
def test_the_page_for_a_new_request_follows_the_host_and_holds_no_password(remote, start):
    assert NewRequest(repository_at(remote), repository_at(remote), "b", "main").page.startswith(start)
