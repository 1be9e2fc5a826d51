import pytest

from aitboard.store.errors import Refused
from aitboard.workflow.finish.archive import archive
from support.shops import AUTH, unchanged


def live(shop):
    return sorted(shop.snapshot().backlog.tasks)


def test_the_task_and_its_plan_are_archived_in_one_commit(any_shop):
    any_shop.plan(1, "Retry.")
    any_shop.save()
    any_shop.do(archive)
    fields = any_shop.fields("aitasks/archived/t1_task.md")
    assert fields["status"] == "Done" and fields["completed_at"] > "2026-01-01"
    assert any_shop.data.git("show", "--format=", "--name-only", "--no-renames").split() == [
        "aiplans/archived/p1_task.md",
        "aiplans/p1_task.md",
        "aitasks/archived/t1_task.md",
        "aitasks/t1_task.md",
    ]
    assert any_shop.dirt == ""


def test_the_last_child_archives_its_parent(any_shop):
    any_shop.task(10, children_to_implement="[10_1, t10_2]")
    any_shop.task("10_1")
    any_shop.task("10_2")
    any_shop.task("10_3", status="Done", completed_at="2025-01-01 10:00")
    any_shop.plan("10_2", "Plan.")
    any_shop.save()
    any_shop.do(archive, id="10_1")
    assert (live(any_shop), any_shop.fields(10)["children_to_implement"]) == (["1", "10", "10_2", "10_3"], "[t10_2]")
    any_shop.do(archive, id="10_2")
    assert (live(any_shop), any_shop.dirt) == (["1"], "")
    assert any_shop.status("aitasks/archived/t10_task.md") == "Done"
    assert any_shop.fields("aitasks/archived/t10/t10_3_task.md")["completed_at"] == "2025-01-01 10:00"
    assert any_shop.read("aiplans/archived/p10/p10_2_task.md") == "Plan.\n"


@pytest.mark.parametrize("sibling", ["not synced yet", "unreadable"])
def test_a_parent_stays_while_a_child_may_be_open(shop, sibling):
    shop.task(1, children_to_implement="[1_1, 1_2]")
    shop.task("1_1")
    if sibling == "unreadable":
        shop.task("1_2", status="Wat")
    shop.do(archive, id="1_1")
    assert live(shop) == ["1"]


@pytest.mark.parametrize(("status", "cause"), [("Ready", "open children"), ("Wat", "cannot be read")])
def test_a_parent_is_not_archived_before_its_children(shop, status, cause):
    shop.task("1_1", status=status)
    with unchanged(shop), pytest.raises(Refused, match=cause):
        shop.do(archive)


def test_nothing_in_the_archive_is_overwritten(shop):
    shop.write("aitasks/archived/t1_task.md", "older\n")
    with unchanged(shop), pytest.raises(Refused, match="already exists"):
        shop.do(archive)


def test_deferred_items_go_to_a_new_task_that_inherits_the_baseline(any_shop):
    checklist = "- [x] Log in\n- [defer] Log out\n  on a phone\n- [fail] Pay\n* [DEFER] Reset"
    baseline = f"{any_shop.first} @ 2026-01-01 10:00"
    any_shop.task(1, body=checklist, issue_type="manual_verification", verifies="[10_2]", premise_baseline=baseline)
    any_shop.go_stale()
    assert "deferred items are in t2" in any_shop.do(archive)
    fields = any_shop.fields(2)
    assert (fields["followup_kind"], fields["premise_baseline"], fields["status"]) == ("carry_over", baseline, "Ready")
    assert any_shop.snapshot().backlog.tasks["2"].verifies == ("10_2",)
    assert any_shop.read("aitasks/t2_task_carryover.md").endswith("\n\n- [ ] Log out\n  on a phone\n- [ ] Reset\n")
    assert any_shop.dirt == ""


def test_only_a_manual_verification_carries_items_over(shop):
    shop.task(1, body="- [defer] Log out")
    shop.do(archive)
    assert live(shop) == []


def test_archiving_merges_nothing_and_keeps_unmerged_work(shop):
    shop.claim()
    shop.worktree().commit("Retry (t1)", {AUTH: "retry\n"})
    shop.do(archive)
    assert (shop.worktree().read(AUTH), shop.read(AUTH), shop.locks) == ("retry\n", "one\ntwo\nthree\n", {})
    assert "not merged" in shop.asker.told
