import os
import threading
import time

import pytest

from aitboard.checks.admission import gather, report
from aitboard.checks.admission.result import Verdict
from aitboard.store.clock import stamp
from support.flights import admit, flying, lay_out, planned, worktree
from support.gits import FAIL, WrappedGit, ended_pid, lock_text, lose_object, put_locks

DAY = 86400


@pytest.fixture
def shop(repo):
    """t1 is the candidate, and declares lib/auth.py."""
    planned(lay_out(repo), 1, "lib/auth.py")
    return repo


def caveats(admission):
    return [(caveat.scope, caveat.code) for caveat in admission.caveats]


def causes(admission):
    return [(cause.scope, cause.code) for cause in admission.causes]


def test_separate_files_are_clear_in_words_that_promise_no_more(shop):
    flying(shop, 2, "lib/cart.py")
    for id, status in enumerate(["Ready", "Editing", "Postponed", "Done"], 3):
        planned(shop, id, "lib/auth.py", status=status)
    admission = admit(shop)
    assert (admission.verdict, admission.compared) == (Verdict.CLEAR, ("2",))
    assert report.display(admission) == "no known conflict at check time"


def test_a_task_in_flight_is_not_compared_with_itself(shop):
    flying(shop, 1, "lib/auth.py")
    assert admit(shop).verdict is Verdict.CLEAR


def test_a_lock_puts_a_task_in_flight_whatever_its_status(shop):
    planned(shop, "2_1", "lib/auth.py")
    put_locks(shop, {"2_1": lock_text("2_1")})
    assert report.display(admit(shop)) == "conflict with t2_1 on lib/auth.py"


@pytest.mark.parametrize(
    ("source", "caveat"),
    [
        ("observed", None),
        ("declared", None),
        ("planned", None),
        ("mentioned", "weak_overlap"),
        ("described", "task_declared_overlap"),
    ],
)
def test_a_file_conflicts_only_when_it_is_strong_on_both_sides(shop, source, caveat):
    shop.task(2, status="Implementing", body="Fix lib/auth.py")
    if source == "observed":
        worktree(shop, 2).write("lib/auth.py", "x")
    elif source != "described":
        edits = {"declared": ["lib/auth.py"], "mentioned": ["Makefile"]}.get(source)
        shop.plan(2, "1. Update the check in lib/auth.py", edits=edits)
    flying(shop, 1, "lib/auth.py")
    admission = admit(shop)
    assert [(o.task, o.path, o.conflict, o.mine.source, o.theirs.source) for o in admission.overlaps] == [
        ("2", "lib/auth.py", caveat is None, "declared", source)
    ]
    assert admission.verdict is admit(shop, "2").verdict is (Verdict.CLEAR_CAVEATED if caveat else Verdict.CONFLICT)
    assert caveat is None or ("inflight:2", caveat) in caveats(admission)
    shown = "\n".join(line.text for line in report.admission_lines(admission))
    assert "edits: lib/auth.py" in shown and admission.overlaps[0].theirs.why in shown


def test_a_busy_file_is_not_discounted(shop):
    for id in range(2, 10):
        shop.commit(f"Edit (t{id + 50})", {"lib/auth.py": str(id)})
        flying(shop, id, prose="1. Update the check in lib/auth.py")
    assert admit(shop).rivals(conflict=True) == list("23456789")


def test_a_declared_folder_conflicts_with_a_file_that_does_not_exist_yet(shop):
    planned(shop, 1, "docs/")
    flying(shop, 2, prose="Create docs/new.md with the steps.")
    assert report.display(admit(shop)) == "conflict with t2 on docs/new.md"


def test_a_conflict_outranks_a_gap_and_a_gap_outranks_a_caveat(shop):
    shop.task(2, status="Implementing", body="Fix lib/auth.py")
    shop.task(3, status="Implementing")
    assert admit(shop).verdict is Verdict.UNCHECKABLE
    flying(shop, 4, "lib/auth.py")
    assert (admit(shop).verdict, causes(admit(shop))) == (Verdict.CONFLICT, [("inflight:3", "no_surface")])


@pytest.mark.parametrize(
    ("plan", "code", "remedy"),
    [
        (None, "no_surface", "Plan it, name its files, or `aitboard lock --unlock 2`"),
        ("Update gone/old.py and lib/ghost.py", "plan_paths_missing", "Refresh that plan or release the task"),
        ("---\nedits: [gone/old.py]\n---", "plan_paths_missing", "Refresh that plan or release the task"),
        ("Think it over.", "no_surface", "Refresh that plan or release the task"),
        ("---\nedits: [Makefile\n---", "unreadable", "Fix that"),
    ],
)
def test_a_rival_with_no_usable_surface_is_uncheckable_with_a_remedy(shop, plan, code, remedy):
    shop.task(2, status="Implementing", body="Make it better.")
    if plan:
        shop.plan(2, plan)
    admission = admit(shop)
    assert (admission.verdict, causes(admission)) == (Verdict.UNCHECKABLE, [("inflight:2", code)])
    assert admission.causes[0].remedy.startswith(remedy)


@pytest.mark.parametrize("plan", [None, "Think it over.", "Update gone/old.py"])
def test_a_candidate_with_no_usable_path_is_uncheckable(shop, plan):
    shop.task(3)
    if plan:
        shop.plan(3, plan)
    admission = admit(shop, "3")
    assert (admission.verdict, causes(admission)) == (Verdict.UNCHECKABLE, [("candidate", "no_surface")])
    assert admission.causes[0].remedy == "Add repository paths to it"


def test_a_problem_file_that_says_implementing_is_not_passed_over(shop):
    shop.task(2, status="Implementing", labels="[open")
    shop.task(3, status="Ready", labels="[open")
    assert causes(admit(shop)) == [("inflight:2", "unreadable")]
    shop.plan(2, "", edits=["lib/auth.py"])
    assert admit(shop).verdict is Verdict.CONFLICT


def test_evidence_that_could_not_be_verified_is_a_caveat(shop):
    shop.task(2, status="Implementing", body="Fix lib/cart.py")
    flying(shop, 3, prose="See lib/cart.py for context.")
    flying(shop, 4, "Makefile")
    flying(shop, 5, "Makefile")
    put_locks(shop, {"4": lock_text(4, host="far", pid=ended_pid()), "5": "a: b: c"})
    admission = admit(shop)
    assert admission.verdict is Verdict.CLEAR_CAVEATED
    codes = ["description_only", "no_planned_edits", "holder_elsewhere", "lock_unreadable"]
    assert caveats(admission) == [(f"inflight:{id}", code) for id, code in enumerate(codes, 2)]
    assert all(caveat.detail in report.display(admission) for caveat in admission.caveats)


def test_a_dead_holder_is_listed_and_not_compared_unless_it_has_unlanded_changes(shop):
    flying(shop, 2, "lib/auth.py")
    put_locks(shop, {id: lock_text(id, pid=ended_pid()) for id in ("2", "9")})
    work = worktree(shop, 2)
    admission = admit(shop)
    assert (admission.verdict, admission.dead, admission.compared) == (Verdict.CLEAR, ("2", "9"), ())
    work.write("Makefile", "x")
    assert (admit(shop).verdict, admit(shop).dead) == (Verdict.CONFLICT, ("9",))


def test_a_dead_holders_worktree_that_cannot_be_read_is_a_gap(shop):
    flying(shop, 2, "Makefile")
    put_locks(shop, {"2": lock_text(2, pid=ended_pid())})
    worktree(shop, 2)
    shop.write(".git/worktrees/t2_task/index", "noise")
    assert causes(admit(shop)) == [("inflight:2", "unreadable")]


@pytest.mark.parametrize(("days", "verdict"), [(13.9, Verdict.CONFLICT), (14.1, Verdict.CLEAR_CAVEATED)])
@pytest.mark.parametrize("locked", [True, False])
def test_a_claim_older_than_14_days_can_only_give_caveats(shop, days, verdict, locked):
    then = time.time() - days * DAY
    flying(shop, 2, "lib/auth.py", updated_at=stamp(None if locked else then))
    if locked:
        put_locks(shop, {"2": lock_text(2, at=then, host="far")})
    admission = admit(shop)
    assert (admission.verdict, [overlap.path for overlap in admission.overlaps]) == (verdict, ["lib/auth.py"])


def test_an_old_claim_with_no_surface_is_a_caveat_and_no_gap(shop):
    put_locks(shop, {"2": lock_text(2, at=time.time() - 20 * DAY)})
    assert (admit(shop).verdict, caveats(admit(shop))) == (Verdict.CLEAR_CAVEATED, [("inflight:2", "old_claim")])


@pytest.mark.skipif(not os.path.exists("/proc/self/stat"), reason="only /proc can prove a holder alive")
def test_an_old_claim_whose_holder_is_alive_still_conflicts(shop):
    flying(shop, 2, "lib/auth.py")
    put_locks(shop, {"2": lock_text(2, pid=os.getpid(), at=time.time() - 99 * DAY)})
    assert admit(shop).verdict is Verdict.CONFLICT


def test_an_origin_with_no_lock_branch_is_no_gap(shop):
    shop.add_origin()
    assert admit(shop).verdict is Verdict.CLEAR


def test_cached_locks_are_compared_and_are_a_caveat(shop):
    planned(shop, 2, "Makefile")
    put_locks(shop, {"2": lock_text(2)})
    origin = shop.add_origin()
    assert admit(shop).verdict is Verdict.CLEAR
    origin.rename(origin.with_name("away"))
    admission = admit(shop)
    assert (caveats(admission), admission.compared) == ([("locks", "cached_locks")], ("2",))


@pytest.mark.parametrize("fault", ["no answer ever", "a lost commit"])
def test_locks_that_cannot_be_read_are_uncheckable(shop, fault):
    if fault == "a lost commit":
        put_locks(shop, {"2": lock_text(2)})
        lose_object(shop, "aitask-locks")
    else:
        shop.git("remote", "add", "origin", shop.root.parent / "nowhere")
    admission = admit(shop)
    assert (admission.verdict, causes(admission)) == (Verdict.UNCHECKABLE, [("locks", "locks_unreadable")])
    assert admission.causes[0].remedy == "Check the network and run again"


def test_a_git_that_fails_is_uncheckable(shop, tmp_path, monkeypatch):
    WrappedGit(tmp_path, monkeypatch, ls_tree=FAIL)
    admission = admit(shop)
    assert (admission.verdict, causes(admission)) == (Verdict.UNCHECKABLE, [("checker", "checker_failed")])
    assert "on fire" in report.display(admission)


@pytest.mark.parametrize("step", ["find_workspaces", "decide"])
def test_a_checker_that_crashes_is_uncheckable_for_every_task(shop, monkeypatch, step):
    monkeypatch.setattr(gather, step, lambda *arguments: 1 / 0)
    found = list(shop.context().admission.check_many(shop.snapshot(), [str(id) for id in range(60)]))
    assert [(a.task, a.verdict) for a in found] == [(str(id), Verdict.UNCHECKABLE) for id in range(60)]
    assert "ZeroDivisionError" in report.display(found[0])


@pytest.mark.parametrize("step", ["find_workspaces", "decide"])
def test_a_checker_that_hangs_is_uncheckable(shop, monkeypatch, step):
    released = threading.Event()
    monkeypatch.setattr(gather, step, lambda *arguments: released.wait())
    monkeypatch.setenv("AITBOARD_CHECK_TIMEOUT", "0.2")
    try:
        admission = admit(shop)
    finally:
        released.set()
    assert (admission.verdict, causes(admission)) == (Verdict.UNCHECKABLE, [("checker", "checker_timed_out")])
