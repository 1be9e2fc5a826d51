import os

import pytest

from aitboard.store.errors import Refused
from aitboard.workflow.pick.approve import approve, request_changes, submit
from aitboard.workflow.pick.pick import PickOutcome
from support.askers import Scripted
from support.scripts import LISTEN, use_agent
from support.shops import AUTH, CART, dead_process, unchanged
from support.waiting import wait_for

REVIEWED = f"Retry.\n\n## Evidence review\n- `{AUTH}`: the change is harmless\n- `{CART}`: still as assumed"


@pytest.fixture
def shown(shop):
    """The commit of a stale premise with two rows."""
    shop.watching(1, AUTH, CART)
    return shop.commit("Change both (t9)", {AUTH: "new\n", CART: "new\n"})


def test_submit_names_what_the_plan_lacks(shop, shown):
    shop.claim("replan")
    with pytest.raises(Refused, match=r"no plan: write it to .*aiplans/p1_task\.md"):
        submit(shop.context(), "1")
    shop.plan(1, f"Edit {CART}.\n\n## Evidence review\n- `{AUTH}`: harmless")
    submitted = submit(shop.context(), "1")
    assert (submitted.unreviewed, shop.row().phase) == ((CART,), "plan to approve")
    assert "edits:" in submitted.missing[0] and CART in submitted.missing[1]
    shop.plan(1, REVIEWED, edits=[AUTH])
    assert submit(shop.context(), "1").missing == ()


def test_a_plan_is_handed_in_only_for_a_task_in_flight(shop):
    shop.plan(1, "Retry.")
    with pytest.raises(Refused, match="pick it first"):
        submit(shop.context(), "1")


def test_a_plan_written_in_the_worktree_is_moved_to_where_plans_live(any_shop):
    any_shop.claim()
    path = any_shop.worktree().plan(1, "Retry.", edits=[AUTH])
    submit(any_shop.context(), "1")
    assert any_shop.read(path).endswith("Retry.\n") and not (any_shop.worktree().root / path).exists()


def test_approval_commits_the_plan_and_tells_the_agent(any_shop, agent):
    any_shop.pick()
    path = any_shop.plan(1, "Retry.", edits=[AUTH])
    any_shop.do(approve)
    assert any_shop.data.git("show", "--format=", "--name-only").split() == [path, "aitasks/t1_task.md"]
    assert wait_for(lambda: agent.heard) == ["The plan for t1 is approved. Implement it now."]
    assert (any_shop.status(), any_shop.row().phase) == ("Implementing", "implementing")
    assert "plan_approved_at" in any_shop.fields()


def test_an_agent_that_has_exited_is_started_again_with_the_result(shop, monkeypatch, tmp_path, tmux):
    agent = use_agent(monkeypatch, tmp_path, "exit 0")
    shop.pick()
    wait_for(lambda: shop.row().state == "exited")
    shop.plan(1, "Retry.", edits=[AUTH])
    assert "started again" in shop.do(approve)
    assert "is approved. See what is already done" in agent.started(2).brief
    assert tmux.windows() == ["agent-pick-1"]


def test_news_waits_while_the_agent_shows_a_dialog(shop, monkeypatch, tmp_path):
    agent = use_agent(monkeypatch, tmp_path, LISTEN.replace("echo ready", "echo 'Delete it all? [y/N]'"))
    shop.pick()
    wait_for(lambda: shop.row().state == "needs you")
    shop.plan(1, "Retry.", edits=[AUTH])
    assert "not at its prompt" in shop.do(approve)
    assert (agent.heard, shop.snapshot().runs["1"].undelivered) == ([], True)


def test_a_request_for_changes_reaches_the_agent_and_reopens_planning(shop, agent):
    shop.pick()
    shop.plan(1, "Retry.")
    submit(shop.context(), "1")
    request_changes(shop.context(), Scripted(), "1", "Add\ntests")
    assert wait_for(lambda: agent.heard)[0].endswith("submit 1 again: Add␊tests")
    assert shop.row().phase == "planning" and "plan_approved_at" not in shop.fields()


def test_approve_and_stop_frees_the_task_and_the_next_pick_carries_on(shop, agent, tmux):
    shop.pick()
    shop.plan(1, "Retry.", edits=[AUTH])
    shop.do(approve, stop=True)
    assert (shop.status(), shop.locks, shop.dirt) == ("Ready", {}, "")
    assert "assigned_to" not in shop.fields() and "stop here" in wait_for(lambda: agent.heard)[0]
    shop.commit("Elsewhere", {CART: "new\n"})
    shop.pick()
    assert "is approved" in agent.started(2).brief
    assert (tmux.windows(), shop.worktree().read(CART)) == (["agent-pick-1"], "new\n")


def test_only_the_plan_that_was_read_is_approved(shop):
    shop.claim()
    shop.plan(1, "Retry.")
    digest = shop.snapshot().plan("1").digest
    shop.plan(1, "Delete everything.")
    with unchanged(shop), pytest.raises(Refused, match="changed while it was being read"):
        shop.do(approve, digest=digest)


def test_the_plan_of_someone_elses_claim_is_not_approved(shop):
    shop.task(1, status="Implementing")
    shop.plan(1, "Retry.")
    shop.lock()
    with unchanged(shop), pytest.raises(Refused, match=r"locked by other@example\.com"):
        shop.do(approve)


@pytest.mark.parametrize("stop", [False, True])
def test_after_a_replan_approval_moves_the_baseline_to_the_commit_that_was_shown(shop, shown, agent, stop):
    shop.pick("replan")
    shop.go_stale()
    shop.plan(1, REVIEWED, edits=[AUTH])
    shop.do(approve, stop=stop)
    assert shop.baseline() == shown


def test_the_process_that_holds_the_lock_moves_the_baseline(shop, shown, holder):
    shop.claim("replan")
    shop.plan(1, REVIEWED, edits=[AUTH])
    shop.do(approve)
    assert shop.baseline() == shown


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda shop, env: shop.plan(1, REVIEWED.rpartition("\n")[0], edits=[AUTH]), f"does not review {CART}"),
        (lambda shop, env: shop.cli("update", 1, "--file-ref", "new.py"), "scope or baseline changed"),
        (lambda shop, env: env.setenv("AIT_AGENT_PID", str(os.getpid())), "cannot prove"),
        (lambda shop, env: env.delenv("AIT_AGENT_PID"), "cannot prove"),
        (lambda shop, env: shop.cli("lock", "--unlock", 1), "cannot prove"),
        (lambda shop, env: shop.lock(email="dev@example.com", process=dead_process()), "cannot prove"),
    ],
    ids=["a row unreviewed", "another scope", "another process", "no process", "no lock", "another lock"],
)
def test_otherwise_the_plan_is_approved_and_the_baseline_stays(shop, shown, holder, monkeypatch, change, why):
    shop.claim("replan")
    shop.plan(1, REVIEWED, edits=[AUTH])
    change(shop, monkeypatch)
    shop.do(approve)
    assert shop.baseline() == shop.first and "plan_approved_at" in shop.fields()
    assert why in shop.asker.told


def test_the_agent_of_another_task_does_not_hold_the_lock(shop, shown, agent, monkeypatch):
    shop.pick("replan")
    shop.plan(1, REVIEWED, edits=[AUTH])
    monkeypatch.setenv("AITBOARD_TASK", "2")
    shop.do(approve)
    assert shop.baseline() == shop.first


def test_a_replan_of_unchecked_evidence_never_moves_the_baseline(shop, holder):
    shop.watching(1, verifies="[77]")
    shop.claim("replan")
    shop.plan(1, "## Evidence review\n- t77: looked at by hand", edits=[AUTH])
    shop.do(approve)
    assert shop.baseline() == shop.first and "unchecked" in shop.asker.told


@pytest.fixture
def approved(shop):
    shop.task(1)
    shop.plan(1, f"Follow `{CART}`.", edits=[AUTH])
    shop.do(approve)


def test_an_approved_plan_is_reused_while_its_files_are_unchanged(shop, approved):
    head = shop.commit("Elsewhere", {"other.txt": "x"})
    picked = shop.claim()
    assert picked.outcome is PickOutcome.CLAIMED and "is approved" in picked.brief.read_text()
    assert f"validated at {head[:7]}" in shop.asker.told


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda shop: shop.go_stale(), f"changed since: {AUTH}"),
        (lambda shop: shop.write(CART, "uncommitted\n"), f"changed since: {CART}"),
        (lambda shop: shop.commit("Drop", {CART: None}), f"changed since: {CART}"),
        (lambda shop: shop.plan(1, "Another plan."), "changed since: aiplans/p1_task.md"),
        (lambda shop: shop.task(1, plan_approved_at="2026-01-01 10:00"), "cannot be verified"),
    ],
    ids=["committed", "uncommitted", "deleted", "the plan itself", "approved by other tools"],
)
def test_otherwise_the_agent_verifies_it_again_and_is_told_what_moved(shop, approved, change, why):
    change(shop)
    answers = [] if (shop.root / CART).exists() else ["proceed"]  # A task whose file is gone is asked about first.
    brief = shop.claim(*answers).brief.read_text()
    assert "Re-verify" in brief and why in brief
    assert shop.row().phase == "planning"


def test_an_approved_plan_lapses_after_the_window_of_the_profile(shop, approved):
    shop.task(1, **shop.fields() | {"plan_approved_at": "2020-01-01 10:00"})
    shop.use_profile(plan_verification_stale_after_hours=24)
    assert "past its window of 24h" in shop.claim().brief.read_text()


def test_replan_does_not_reuse_an_approved_plan(shop, approved):
    shop.cli("update", 1, "--file-ref", "new.py", "--premise-baseline", shop.first)
    assert "Re-verify" in shop.claim("replan").brief.read_text()
