"""Waiting is not failing: limits, questions, and several failures alike."""

import time
from types import SimpleNamespace

import pytest

from aitboard.store.state.questions import AgentQuestion
from aitboard.store.state.queue_ledger import LedgerFile, ProgramWait, QueueJob
from aitboard.workflow.agent.limits import Limit, LimitKind
from aitboard.workflow.agent.panes import Claim, ClaimReader
from aitboard.workflow.agent.states import State
from aitboard.workflow.queue import supervisor
from aitboard.workflow.queue.outlook import job_row, read_outlook
from aitboard.workflow.queue.setbacks import Setbacks, next_wait
from support.queues import UNATTENDED, Running, queue, rows, run_until_empty, states, use_tests


def test_at_a_usage_limit_a_task_keeps_its_place_and_its_retries_and_goes_on_afterwards(shop, worker):
    use_tests(shop)
    queue(shop, "write two 2\nlimit 7200", "write three 3", queue_retries=0, **UNATTENDED)
    with Running(shop, agents=1) as running:
        running.reaches(t2="limited", t3="program_limit")
        assert "usage limit until" in shop.cli("queue", "ls").stdout
        assert LedgerFile(shop.project).read().waits["agent"].until == pytest.approx(time.time() + 7200, abs=300)
        (worker.log / "limit").unlink()
        shop.cli("queue", "resume")
        running.reaches(t2="landed")
    assert (worker.starts[:2], rows(shop)["2"].job.retries, shop.read("two")) == (["2", "2"], 0, "2\n")


def test_with_no_time_from_the_program_the_wait_doubles_up_to_half_an_hour_and_later_starts_afresh():
    outage, wait, now, waited = Limit(LimitKind.OUTAGE, None, ""), None, 1000, []
    for _ in range(8):
        wait = next_wait(wait, outage, now)
        assert next_wait(wait, outage, now + 1) == wait
        waited.append(wait.until - now)
        now = wait.until + 5
    assert waited == [30, 60, 120, 240, 480, 960, 1800, 1800]
    assert next_wait(wait, outage, now + 3600).until == now + 3630


def test_a_time_that_the_program_gives_is_taken_unless_it_has_passed():
    assert next_wait(ProgramWait("outage", 1030), Limit(LimitKind.USAGE, 5000, ""), 1000).until == 5000
    assert next_wait(None, Limit(LimitKind.USAGE, 900, ""), 1000).until == 1030


def test_a_question_frees_the_place_and_its_answer_resumes_an_agent_that_has_ended(shop, worker, tmp_path):
    use_tests(shop)
    queue(shop, "leave Round up?\nwrite two 2", f"hold {tmp_path}/never", queue_retries=0, **UNATTENDED)
    with Running(shop, agents=1) as running:
        running.reaches(t2="asking", t3="working")
        assert shop.cli_json("queue", "report")["waits_for_you"][0]["reason"] == "asks: Round up?"
        shop.cli("answer", 2, "Down")
        running.reaches(t2="landed")


def test_a_task_with_nothing_to_change_lands_nothing_and_is_not_started_again(shop, worker):
    queue(shop, "needless It retries already.", **UNATTENDED)
    run_until_empty(shop)
    assert (states(shop), rows(shop)["2"].detail) == ({"2": "looks_done"}, "It retries already.")
    assert (worker.starts, shop.status(2)) == (["2"], "Ready")
    shop.cli("archive", 2, "--yes")
    assert states(shop) == {}


def fail(shop, task, reason, *output):
    job = QueueJob(str(task))
    Setbacks(shop.context(), print).give_up(shop.snapshot(), job, reason, output)


def test_three_failures_alike_halt_the_queue_until_the_user_resumes_it(shop):
    shop.cli("queue", "add", 1)
    for task in (7, 8, 9):
        assert states(shop) == {"1": "next"}
        fail(shop, task, "its agent ended", f"in aiwork/t{task}_{'x' * task}: request a{task}f: invalid key")
    Setbacks(shop.context(), print).succeeded()
    assert states(shop) == {"1": "halted"}
    assert "t7 t8 t9 failed in the same way: its agent ended" in shop.cli("queue", "ls").stdout
    shop.cli("queue", "resume")
    assert states(shop) == {"1": "next"}


def test_failures_that_differ_or_have_a_success_between_them_halt_nothing(shop):
    shop.cli("queue", "add", 1)
    for task, test in ((4, "test_cart"), (5, "test_login"), (6, "test_tax"), (7, "test_tax")):
        fail(shop, task, "test_command exited with 1", f"FAILED {test}")
    Setbacks(shop.context(), print).succeeded()
    fail(shop, 8, "test_command exited with 1", "FAILED test_tax")
    assert states(shop) == {"1": "next"}


def test_an_agent_that_cannot_start_at_all_does_not_go_through_the_whole_queue(shop, monkeypatch):
    monkeypatch.setenv("AITBOARD_AGENT", "sh -c 'echo Invalid API key; exit 1'")
    queue(shop, *["Do it."] * 5, queue_retries=0)
    log = run_until_empty(shop, agents=1)
    assert (states(shop)["6"], log.count("No more tasks start")) == ("halted", 1), log
    assert "Invalid API key" in shop.cli("queue", "ls").stdout


def test_a_dialog_keeps_its_place_for_a_while_and_three_alike_halt_the_queue_until_one_is_answered(shop):
    queue(shop, "Do it.", "Do it.", "Do it.", "Do it.")
    for id in "234":
        shop.claim(id=id)
        LedgerFile(shop.project).add_job(QueueJob(id, claimed=True))

    def state_of_the_last(asked_ago, asking="234"):
        dialog = AgentQuestion("Do you trust this folder?", asked_at=time.time() - asked_ago, dialog=True)
        claims = {id: Claim(id, "", State.NEEDS_YOU, "planning", question=dialog) for id in asking}
        return read_outlook(shop.context(), shop.snapshot(), claims=claims).rows[-1].state

    assert [state_of_the_last(5), state_of_the_last(200), state_of_the_last(200, "23")] == [
        "no_free_agent",
        "halted",
        "next",
    ]


def test_an_agent_is_not_stalled_while_its_commands_are_busy(shop, monkeypatch):
    queue(shop, "Do it.")
    shop.claim(id=2, queued=True)
    ledger, clock, busy = LedgerFile(shop.project), [time.time()], [True]
    ledger.add_job(QueueJob("2", claimed=True))
    monkeypatch.setattr(supervisor, "time", SimpleNamespace(time=lambda: clock[0]))
    monkeypatch.setattr(supervisor.BusyWatch, "is_busy", lambda *_: busy[0])
    watcher = supervisor.JobSupervisor(shop.context(), ClaimReader(), print)

    def ending_after(minutes):
        clock[0] += 60 * minutes
        claim, job = Claim("2", "", State.WORKING, "planning"), ledger.read().jobs["2"]
        watcher.advance(shop.snapshot(), job_row(shop.snapshot(), job, claim), job, claim)
        return ledger.read().jobs["2"].ending

    assert [ending_after(minutes) for minutes in (0, 40, 40)] == ["", "", ""]
    busy[0] = False
    assert [ending_after(minutes) for minutes in (20, 20)] == ["", "failed"]
