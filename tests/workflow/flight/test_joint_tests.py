"""The tests on the base merged with all finished work in flight."""

import pytest

from aitboard.store.state import trust
from aitboard.store.state.runs import Phase
from aitboard.workflow.flight import joint_tests
from aitboard.workflow.flight.radar import read_radar
from aitboard.workflow.live.monitor import Monitor
from support.askers import Scripted
from support.flights import lay_out, worktree
from support.waiting import wait_for

COMMAND = "sh check.sh"
# It fails with both a and b, or with c.
CHECK = "echo niceness $(nice); ! { test -e a && test -e b; } && ! test -e c\n"


@pytest.fixture
def shop(repo):
    settings = f"test_command: {COMMAND}\ntest_in_flight: true\n"
    lay_out(repo).commit("Add a check", {"check.sh": CHECK, "aitasks/metadata/project_config.yaml": settings})
    return repo


def finish(shop, id, path, phase=Phase.TO_REVIEW):
    shop.task(id, status="Implementing")
    work = worktree(shop, id)
    work.write(path, f"{id}\n")
    shop.context().runs.change(str(id), phase=phase, base="main")
    return work


def run(shop):
    trust.trust(shop.project, "test_command", COMMAND)
    return joint_tests.run_joint_tests(shop.context(), Scripted())


def test_the_pair_that_breaks_the_base_is_named_and_the_others_are_not(shop):
    for id, path in enumerate(["x", "a", "y", "b", "c"], 1):
        finish(shop, id, path)
    finish(shop, 6, "c2", Phase.IMPLEMENTING)
    result = run(shop)
    assert ([each.tasks for each in result.failures], len(result.tasks)) == ([("2", "4"), ("5",)], 5)
    assert int(result.failures[0].lines[0].split()[1]) > 0
    progress = read_radar(shop.context(), shop.snapshot()).progress
    assert (progress["2"].alert[0], progress["1"].alert) == ("tests fail with t4", None)
    shop.context().runs.change("4", phase=Phase.IMPLEMENTING)
    assert read_radar(shop.context(), shop.snapshot()).progress["2"].alert is None


def test_no_task_is_blamed_for_a_base_that_fails_by_itself(shop):
    shop.commit("Break it", {"c": ""})
    finish(shop, 1, "x")
    result = run(shop)
    assert (result.failures, result.problem) == ((), "the tests fail on main by itself")


def test_work_that_does_not_merge_is_named_and_the_rest_is_still_tested(shop):
    for id, path in enumerate(["a", "a", "b"], 1):
        finish(shop, id, path)
    result = run(shop)
    assert ([each.tasks for each in result.failures], "t2 does not merge" in result.problem) == ([("1", "3")], True)


def test_nothing_runs_unless_it_is_trusted_and_outdated(shop):
    finish(shop, 1, "a")
    assert not joint_tests.start_if_due(shop.snapshot())
    assert "not confirmed" in joint_tests.why_untested(shop.snapshot())
    assert run(shop).failures == ()
    assert not joint_tests.start_if_due(shop.snapshot())


def test_the_board_runs_the_tests_by_itself_and_announces_the_pair(shop):
    trust.trust(shop.project, "test_command", COMMAND)
    finish(shop, 1, "a"), finish(shop, 2, "b")
    context, notices = shop.context(), []
    monitor = Monitor(context, context.reader.read_tasks_only(), lambda: None, notices.append)
    monitor.start()
    try:
        wait_for(
            lambda: any("t1 and t2 pass the tests apart" in text for text in notices), lambda: monitor.state.troubles
        )
    finally:
        monitor.stop()
