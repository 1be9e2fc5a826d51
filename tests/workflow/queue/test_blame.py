import pytest

from aitboard.store.state import test_runs
from aitboard.workflow.queue.blame import Fault, whose_fault
from aitboard.workflow.queue.card_notes import card_notes
from support.queues import NO_BAD, UNATTENDED, Running, queue, rows, run_until_empty, states, use_tests


@pytest.mark.parametrize(
    ("base", "work", "fault"),
    [("P", "F", Fault.WORK), ("P", "P", Fault.FLAKY_WORK), ("FF", "", Fault.BASE), ("FP", "", Fault.FLAKY_BASE)],
)
def test_nobody_is_blamed_for_one_failure(base, work, fault):
    def runs(results):
        outcomes = {"P": test_runs.RunOutcome.PASSED, "F": test_runs.RunOutcome.FAILED}
        return (test_runs.TestRun(outcomes[result]) for result in results).__next__

    assert whose_fault(runs(base), runs(work)).fault is fault


def test_a_red_base_is_said_once_blames_no_agent_and_ends_when_a_task_mends_it(shop, worker, tmp_path):
    use_tests(shop)
    shop.commit("Break it", {"broken": "BAD\n"})
    queue(shop, "write two 2", "write three 3", f"hold {tmp_path}/go\ndelete broken", **UNATTENDED)
    with Running(shop, agents=3) as running:
        running.reaches(t2="red_base", t3="red_base")
        assert "main fails its tests" in card_notes(shop.context(), shop.snapshot()).queue_status[0]
        assert "broken:BAD" in shop.cli("queue", "report").stdout
        (tmp_path / "go").touch()
        running.reaches(t2="landed", t3="landed", t4="landed")
    assert [row.job.retries for row in rows(shop).values()] == [0, 0, 0]
    assert sum("by itself" in text for text in running.log) == 1, running.log


def test_a_base_that_passed_before_is_tested_again_before_an_agent_is_blamed(shop, worker, tmp_path):
    use_tests(shop, f"{NO_BAD} && [ ! -e {tmp_path}/down ]")
    queue(shop, "write two 2", **UNATTENDED)
    run_until_empty(shop)
    (tmp_path / "down").touch()
    shop.task(3, body="write three 3")
    shop.save()
    shop.cli("queue", "add", 3)
    run_until_empty(shop)
    assert states(shop) == {"3": "red_base"}
    (tmp_path / "down").unlink()
    run_until_empty(shop)
    assert (states(shop), rows(shop)["3"].job.retries) == ({"3": "landed"}, 0)


@pytest.mark.parametrize("failures", [1, 2], ids=["when tried again", "after it was sent back unchanged"])
def test_work_that_fails_and_then_passes_waits_for_a_person_as_flaky(shop, worker, tmp_path, failures):
    use_tests(shop, f"[ ! -e two ] || {{ echo >> {tmp_path}/runs; [ $(wc -l < {tmp_path}/runs) -gt {failures} ]; }}")
    queue(shop, "write two 2", **UNATTENDED)
    run_until_empty(shop)
    [row] = shop.cli_json("queue", "report")["waits_for_you"]
    assert (row["state"], row["retries"], (shop.root / "two").exists()) == ("flaky", failures - 1, False)


def test_work_that_failed_on_a_base_which_was_mended_meanwhile_is_not_blamed(shop, worker, tmp_path):
    use_tests(shop, f"touch {tmp_path}/testing; until [ -e {tmp_path}/go ]; do sleep 0.1; done; {NO_BAD}")
    shop.commit("Break it", {"broken": "BAD\n"})
    queue(shop, "write two 2", **UNATTENDED)
    with Running(shop) as running:
        running.until((tmp_path / "testing").exists)
        with shop.project.writing():
            shop.git("rm", "-q", "broken")
            shop.git("commit", "-qm", "Mend it", "broken")
        (tmp_path / "go").touch()
        running.reaches(t2="landed")
    assert rows(shop)["2"].job.retries == 0
