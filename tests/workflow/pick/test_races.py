"""Real processes, all started at once."""

import pytest

from aitboard.store.processes import Liveness


@pytest.fixture
def clones(shop):
    shop.share()
    return [shop, shop.clone("other")]


def outcomes(processes):
    return [(*process.communicate(timeout=300), process.returncode) for process in list(processes)]


def test_ten_updates_of_one_task_keep_all_ten_changes(shop):
    results = outcomes(shop.start("update", 1, "--add-label", f"l{number}", "--commit") for number in range(10))
    assert [result[1:] for result in results] == [("", 0)] * 10
    assert sorted(shop.snapshot().backlog.tasks["1"].labels) == [f"l{number}" for number in range(10)]
    assert (shop.git("rev-list", "--count", "--grep=Update t1", "HEAD"), shop.dirt) == ("10", "")


def test_twenty_creates_across_two_clones_give_twenty_ids(clones):
    results = outcomes(clones[number % 2].start("create", "--name", "same", "--commit") for number in range(20))
    assert [result[1:] for result in results] == [("", 0)] * 20
    assert sorted(result[0] for result in results) == sorted(f"aitasks/t{id}_same.md\n" for id in range(2, 22))
    assert [clone.dirt for clone in clones] == ["", ""]


def test_twenty_picks_of_one_task_across_two_clones_have_one_winner(clones, agent, tmux):
    results = outcomes(clones[number % 2].start("pick", 1) for number in range(20))
    (winner,) = (number % 2 for number, result in enumerate(results) if result[2] == 0)
    assert [(len(errors.splitlines()), code) for _, errors, code in results if code] == [(1, 1)] * 19
    assert (clones[winner].status(), clones[1 - winner].status()) == ("Implementing", "Ready")
    lock = clones[1 - winner].locks["1"]
    assert ([lock.process.pid], tmux.windows()) == (agent.started().pids, ["agent-pick-1"])
    assert lock.liveness() is not Liveness.DEAD and [clone.dirt for clone in clones] == ["", ""]


def test_picks_of_different_tasks_at_once_all_start(shop, agent, tmux):
    for id in (2, 3, 4):
        shop.task(id)
    shop.save()
    assert [result[1:] for result in outcomes(shop.start("pick", id) for id in (1, 2, 3, 4))] == [("", 0)] * 4
    assert (sorted(tmux.windows()), shop.dirt) == ([f"agent-pick-{id}" for id in (1, 2, 3, 4)], "")
    assert sorted(lock.process.pid for lock in shop.locks.values()) == sorted(agent.started(4).pids)
