import pytest

from aitboard.store.errors import Refused
from aitboard.workflow.finish.abort import abort
from aitboard.workflow.land.land import land
from support.askers import after, text_of
from support.scripts import hook
from support.shops import AUTH, CART, unchanged
from support.waiting import wait_for

ARCHIVED = "aitasks/archived/t1_task.md"


def work_on(shop):
    shop.claim()
    shop.worktree().commit("Retry (t1)", {AUTH: "retry\n"})
    return shop.worktree()


@pytest.fixture
def work(shop):
    return work_on(shop)


def test_landing_shows_the_diff_then_merges_and_archives(any_shop):
    work = work_on(any_shop)
    any_shop.commit("Meanwhile", {CART: "other\n"})
    with unchanged(any_shop):
        any_shop.do(land, "no")
    assert "+retry" in text_of(any_shop.asker.questions[0]) and CART not in text_of(any_shop.asker.questions[0])
    any_shop.do(land, "yes")
    assert (any_shop.read(AUTH), any_shop.read(CART), any_shop.status(ARCHIVED)) == ("retry\n", "other\n", "Done")
    assert (any_shop.locks, any_shop.dirt, work.root.exists(), any_shop.snapshot().runs) == ({}, "", False, {})


def test_what_others_have_staged_or_edited_in_the_checkout_stays_so(shop, work):
    shop.commit("Meanwhile", {"notes.txt": "one\n"})
    shop.write("notes.txt", "two\n")
    shop.write(CART, "staged\n")
    shop.git("add", CART)
    shop.do(land, "yes")
    assert shop.git("status", "--porcelain").split("\n") == [f"M  {CART}", " M notes.txt"]


def test_the_tests_run_in_the_worktree_before_the_merge(shop, work):
    shop.settings(test_command=f"grep -q retry {AUTH} && ! grep -q retry ../../{AUTH}")
    shop.do(land, "yes", "yes")
    assert shop.read(AUTH) == "retry\n"


def test_failing_tests_leave_everything_as_it_was(shop, work):
    shop.settings(test_command="echo 2 failed; exit 1")
    with unchanged(shop), pytest.raises(Refused, match="test_command exited with 1"):
        shop.do(land, "yes", "yes")
    assert "2 failed" in shop.asker.told


@pytest.mark.parametrize("uncommitted", [False, True])
def test_a_merge_conflict_leaves_everything_as_it_was(shop, work, uncommitted):
    shop.go_stale()
    if uncommitted:
        work.write("more.py", "more\n")
    with unchanged(shop), pytest.raises(Refused, match=f"conflicts in {AUTH}"):
        shop.do(land, "no")
    assert shop.asker.topics == ["merge conflict"], "it is said before any question about landing"
    assert not shop.snapshot().runs["1"].step


def test_a_merge_conflict_can_be_handed_to_the_agent(shop, agent):
    shop.pick()
    shop.worktree().commit("Retry (t1)", {AUTH: "retry\n"})
    shop.go_stale()
    with unchanged(shop):
        shop.do(land, "yes")
    assert f"conflicts in {AUTH}. Merge main" in wait_for(lambda: agent.heard)[0]


def edit_in_the_way(shop):
    shop.write(AUTH, "mine\n")


def rebase_in_the_checkout(shop):
    shop.git("-c", "sequence.editor=echo break >", "rebase", "-i", "HEAD")


def rebase_in_the_worktree(shop):
    rebase_in_the_checkout(shop.worktree())


def hook_that_rejects_the_merge(shop):
    shop.commit("Meanwhile", {CART: "other\n"})
    hook(shop, "pre-merge-commit", "exit 1")


@pytest.mark.parametrize(
    "obstacle", [edit_in_the_way, rebase_in_the_checkout, rebase_in_the_worktree, hook_that_rejects_the_merge]
)
def test_a_merge_that_cannot_be_made_leaves_everything_as_it_was(shop, work, obstacle):
    obstacle(shop)
    with unchanged(shop):
        assert "recover" not in shop.refusal("land", 1)


def test_uncommitted_work_is_shown_and_lands_only_when_the_user_says_so(shop, work):
    work.write("new.py", "untracked\n")
    with unchanged(shop):
        assert "--commit-changes" in shop.refusal("land", 1, "--yes")
    shop.do(land, "yes")
    assert "+untracked" in text_of(shop.asker.questions[0])
    assert (shop.read("new.py"), work.root.exists()) == ("untracked\n", False)


def test_only_the_work_that_was_shown_lands(shop, work):
    with pytest.raises(Refused, match="changed after its diff was shown"):
        shop.do(land, after(lambda: work.commit("Unseen (t1)", {CART: "unseen\n"}), "yes"))
    assert (shop.read(CART), shop.status()) == ("cart\n", "Implementing")


def test_a_file_that_appears_after_the_diff_stops_the_landing(shop, work):
    with pytest.raises(Refused, match="changed after its diff was shown"):
        shop.do(land, after(lambda: work.write("late.py", "late\n"), "yes"))
    assert (shop.status(), work.read("late.py")) == ("Implementing", "late\n")


def test_a_task_that_was_taken_over_during_the_question_does_not_land(shop, work):
    with pytest.raises(Refused, match=r"other@example\.com"):
        shop.do(land, after(shop.lock, "yes"))
    assert shop.read(AUTH) != "retry\n"


def test_work_lands_on_its_base_branch_although_another_is_checked_out(shop):
    shop.git("branch", "release")
    shop.use_profile(create_worktree="true", base_branch="release")
    work = work_on(shop)
    shop.do(land, "yes")
    assert (shop.git("show", f"release:{AUTH}"), shop.read(AUTH), work.root.exists()) == (
        "retry",
        "one\ntwo\nthree\n",
        False,
    )


def test_work_picked_on_a_detached_head_waits_for_a_branch_to_land_on(shop):
    shop.git("switch", "-q", "--detach")
    work_on(shop)
    with unchanged(shop), pytest.raises(Refused, match="no base branch"):
        shop.do(land)
    shop.git("switch", "-q", "-c", "next")
    shop.do(land, "yes")
    assert shop.git("show", f"next:{AUTH}") == "retry"


def test_work_done_in_the_checkout_is_shown_and_the_task_archived(shop):
    shop.use_profile(create_worktree="false")
    shop.claim()
    shop.commit("Retry (t1)", {AUTH: "retry\n"})
    shop.write(CART, "loose\n")
    shop.do(land, "yes")
    assert "+retry" in text_of(shop.asker.questions[0])
    assert (shop.status(ARCHIVED), shop.read(CART), shop.locks) == ("Done", "loose\n", {})


def test_abort_shows_the_work_and_keeps_it_for_the_next_pick(shop, work):
    plan = shop.plan(1, "Retry.")
    work.write("new.py", "untracked\n")
    with unchanged(shop):
        shop.do(abort, "no")
    shop.do(abort, "keep")
    assert "+retry" in text_of(shop.asker.questions[0]) and "+untracked" in text_of(shop.asker.questions[0])
    assert (shop.status(), shop.locks, shop.read(plan)) == ("Ready", {}, "Retry.\n")
    assert str(work.root) in shop.claim().brief.read_text()
    assert (work.read(AUTH), work.read("new.py")) == ("retry\n", "untracked\n")


def test_abort_discards_work_only_when_told_to(shop, work):
    shop.cli("abort", 1)
    assert work.read(AUTH) == "retry\n"
    assert "+retry" in shop.cli("abort", 1, "--discard").stdout
    assert (work.root.exists(), shop.git("branch", "--list", "aitask/*")) == (False, "")


def test_abort_does_not_discard_work_that_changed_after_it_was_shown(shop, work):
    work.write("new.py", "seen\n")
    shop.do(abort, after(lambda: work.write("new.py", "unseen\n"), "discard"))
    assert (shop.status(), work.read("new.py")) == ("Ready", "unseen\n")


def test_ignored_files_count_as_work(shop):
    shop.commit("Ignore", {".gitignore": ".env\n"})
    shop.claim()
    shop.worktree().write(".env", "secret\n")
    shop.do(abort, "keep")
    assert ".env" in text_of(shop.asker.questions[0]) and shop.worktree().read(".env") == "secret\n"


@pytest.mark.parametrize("command", ["abort", "land", "archive"])
def test_someone_elses_claim_is_ended_only_by_force(shop, command):
    shop.task(1, status="Implementing")
    shop.lock()
    with unchanged(shop):
        assert "--force" in shop.refusal(command, 1)
    shop.cli(command, 1, "--force")
    assert shop.locks == {}


@pytest.mark.parametrize("command", ["abort", "land", "restart"])
def test_a_task_that_is_not_in_flight_has_nothing_to_end_or_restart(shop, agent, command):
    with unchanged(shop):
        assert "t1 is" in shop.refusal(command, 1)
