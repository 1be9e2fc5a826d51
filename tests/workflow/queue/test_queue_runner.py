from dataclasses import replace

from aitboard.store.state.queue_ledger import LedgerFile
from aitboard.workflow.agent.panes import ClaimReader
from aitboard.workflow.agent.usage import Usage
from support.queues import NO_BAD, UNATTENDED, Running, queue, rows, run_until_empty, states, use_tests
from support.shops import AUTH
from support.waiting import wait_for


def test_tasks_land_after_their_dependencies_and_failing_tests_go_back(shop, worker):
    use_tests(shop)
    queue(shop, "append notes two", "write notes BAD\nfix notes one", **UNATTENDED)
    shop.cli("update", 2, "--deps", 3, "--commit")
    run_until_empty(shop)
    assert (worker.starts, shop.read("notes")) == (["3", "2"], "one\ntwo\n")
    assert "notes:BAD" in worker.heard(3)
    report = shop.cli_json("queue", "report")
    assert [(row["task"], row["retries"]) for row in report["landed"]] == [("3", 1), ("2", 0)]
    assert (shop.cli_json("queue", "ls"), shop.locks, shop.dirt) == ([], {}, "")
    assert shop.git("log", "--format=%s", "--grep=^ait: ", "-3").split("\n")[:2] == [
        "ait: Archive t2",
        "ait: Archive t3",
    ]
    assert shop.git("log", "--format=%s", "--grep=Start work", "--grep=Approve") == ""


def test_a_plan_waits_for_approval_and_passing_work_for_review_in_a_worktree(shop, worker):
    use_tests(shop)
    shop.go_stale()
    shop.task(2, body="write two 2")
    shop.use_profile(create_worktree="false")
    shop.cli("queue", "add", 1, 2)
    with Running(shop, agents=1) as running:
        running.reaches(t1="plan_to_approve", t2="no_free_agent")
        shop.cli("plan", "approve", 1, "--preflight", "continue")
        running.reaches(t1="to_review", t2="plan_to_approve")
    assert shop.worktree(1).root.is_dir()
    assert (shop.status(1), shop.baseline(1)) == ("Implementing", shop.first)
    assert "aitboard review 1" in shop.cli("queue", "report").stdout


def test_a_queued_agent_cannot_approve_a_plan_that_needs_approval(shop, worker):
    queue(shop, "write two 2", queue_lands="true")
    with Running(shop) as running:
        running.reaches(t2="plan_to_approve")
        refused = shop.run("plan", "approve", 2, code=1, env={"AITBOARD_TASK": "2"})
        assert "waits for the user" in refused.stderr
        assert states(shop) == {"2": "plan_to_approve"}


def test_tests_that_keep_failing_end_in_the_report_and_the_task_can_be_tried_again(shop, worker):
    use_tests(shop)
    queue(shop, "write two BAD", "write three 3", queue_retries=1, **UNATTENDED)
    shop.cli("update", 3, "--deps", 2, "--commit")
    run_until_empty(shop)
    assert (states(shop), rows(shop)["2"].job.retries) == ({"2": "failed", "3": "dependency"}, 1)
    assert (shop.dirt, shop.git("log", "-1", "--format=%s")) == ("", "ait: Record the work in flight on t2")
    report = shop.cli("queue", "report").stdout
    assert "test_command exited with 1" in report
    assert "two:BAD" in report
    assert not (shop.root / "two").exists()
    shop.worktree(2).commit("Mend it (t2)", {"two": "2\n"})
    shop.cli("queue", "add", 2)
    run_until_empty(shop)
    assert states(shop) == {"2": "landed", "3": "landed"}


def test_a_merge_conflict_goes_back_to_the_agent(shop, worker, tmp_path):
    use_tests(shop)
    queue(shop, f"hold {tmp_path}/go\nappend {AUTH} mine", **UNATTENDED)
    with Running(shop) as running:
        running.reaches(t2="working")
        with shop.project.writing():
            shop.commit("Add a line", {AUTH: shop.read(AUTH) + "theirs\n"})
        (tmp_path / "go").touch()
        running.reaches(t2="landed")
    assert shop.read(AUTH).endswith("mine\ntheirs\n")
    assert AUTH in worker.heard(2)


def test_an_agent_without_progress_is_stopped_and_its_work_kept(shop, worker, tmp_path):
    queue(shop, f"write two 2\nhold {tmp_path}/never", **UNATTENDED)
    with Running(shop) as running:
        running.until((shop.worktree(2).root / "two").exists)
        shop.profile(queue_stall_minutes=0.01, **UNATTENDED)
        running.reaches(t2="failed")
    assert "without progress" in rows(shop)["2"].detail
    assert (shop.worktree(2).read("two"), shop.row(2).has_pane) == ("2\n", False)


def test_an_agent_that_ends_without_saying_done_is_started_again_a_limited_number_of_times(shop, worker):
    queue(shop, "quit", queue_retries=1, **UNATTENDED)
    run_until_empty(shop)
    assert worker.starts == ["2", "2"]
    assert "ended without saying done" in rows(shop)["2"].detail


def test_at_the_cost_limit_agents_are_stopped_and_no_task_starts(shop, worker, tmp_path, monkeypatch):
    read = ClaimReader.read
    monkeypatch.setattr(ClaimReader, "read", lambda *given: [replace(c, usage=Usage(cost=3)) for c in read(*given)])
    queue(shop, f"hold {tmp_path}/never", "write three 3", queue_cost_limit=2.5, **UNATTENDED)
    log = run_until_empty(shop, agents=1)
    assert "cost limit of $2.50" in rows(shop)["2"].detail
    assert (worker.starts, LedgerFile(shop.project).read().spent) == (["2"], 3)
    assert "t3 task: waits, since this run has reached its cost limit" in log


def test_the_resource_hook_parks_one_task_and_lets_another_start(shop, worker):
    hook = '[ "$AIT_RESOURCE_ADMISSION_TASK_ID" = 3 ] || { echo "ADMISSION_REASON: no GPU"; exit 2; }'
    use_tests(shop, resource_admission_command=hook)
    queue(shop, "write two 2", "write three 3", **UNATTENDED)
    run_until_empty(shop, agents=1)
    assert (worker.starts, states(shop), rows(shop)["2"].detail) == (["3"], {"2": "parked", "3": "landed"}, "no GPU")


def test_an_aborted_task_is_not_started_again(shop, worker):
    queue(shop, "write two 2")
    with Running(shop) as running:
        running.reaches(t2="plan_to_approve")
        shop.cli("abort", 2, "--yes")
        running.reaches(t2="failed")
    assert (worker.starts, shop.status(2)) == (["2"], "Ready")


def test_a_run_needs_consent_to_the_commands_before_it_starts_anything(shop, worker):
    shop.settings(test_command=NO_BAD)
    queue(shop, "write two 2")
    assert "--trust" in shop.refusal("run", "--until-empty")
    assert worker.starts == []


def test_a_detached_runner_is_the_only_one_and_waits_while_paused(shop, worker):
    queue(shop, "write two 2")
    shop.cli("queue", "pause")
    shop.cli("run", "--detach", "--until-empty")
    try:
        assert "already has a runner" in shop.run("run", code=1).stderr
        assert worker.starts == []
        shop.cli("queue", "resume")
        wait_for(lambda: states(shop) == {"2": "plan_to_approve"})
    finally:
        shop.cli("queue", "stop")
    wait_for(lambda: LedgerFile(shop.project).read().runner.pid is None)
    assert shop.row(2).has_pane


def test_flags_stand_in_for_a_profile_and_a_place_is_free_while_tests_run(shop, worker, tmp_path):
    use_tests(shop, f"until [ -e {tmp_path}/go ]; do sleep 0.1; done")
    queue(shop, "write two 2", f"hold {tmp_path}/never")
    shop.cli("run", "--detach", "--agents", 1, "--no-plan-approval", "--land", "--cost-limit", "$7.50")
    try:
        wait_for(lambda: states(shop) == {"2": "testing", "3": "working"}, limit=240)
        assert "Plans need no approval. Work that passes lands on main." in LedgerFile(shop.project).log_lines()[0]
    finally:
        shop.cli("queue", "stop")
    wait_for(lambda: LedgerFile(shop.project).read().runner.pid is None)
    (tmp_path / "go").touch()
    wait_for(lambda: states(shop)["2"] == "to_review")
    assert not (shop.root / "two").exists()


def test_a_run_waits_while_another_branch_is_checked_out_in_place_of_its_tasks(shop, worker):
    queue(shop, "write two 2")
    shop.cli("queue", "pause")
    with Running(shop) as running:
        running.reaches(t2="paused")
        shop.git("switch", "-qc", "diary")
        shop.cli("queue", "resume")
        running.until(lambda: "diary is checked out" in LedgerFile(shop.project).read().trouble)
        assert worker.starts == []
        shop.git("switch", "-q", "main")
        running.reaches(t2="plan_to_approve")
    assert shop.context().runs.get("2").base == "main"


def test_work_with_no_test_command_is_held_for_the_user_with_that_reason(shop, worker):
    queue(shop, "write two 2", **UNATTENDED)
    run_until_empty(shop)
    [row] = shop.cli_json("queue", "report")["waits_for_you"]
    assert (row["state"], row["retries"], "test_command" in row["reason"]) == ("held", 0, True)
