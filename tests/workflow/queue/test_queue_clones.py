import socket
import time

import pytest

from aitboard.store.errors import Refused
from aitboard.store.processes import Process
from aitboard.store.state.queue_entries import LandingTurn
from aitboard.store.state.queue_landings import note_queue_landing
from aitboard.store.state.queue_ledger import LedgerFile
from aitboard.workflow.queue.outlook import queue_entries
from aitboard.workflow.queue.sharing import Sharing
from support.queues import run_until_empty, use_tests
from support.repos import Repo
from support.shops import Shop, dead_process
from support.two_clones import run_from_two_clones


def exchange(shop):
    Sharing(shop.context(), print).exchange(shop.snapshot())


def test_two_clones_land_each_task_once_on_a_base_that_passes_though_a_runner_is_killed(tmp_path, worker):
    outcome = run_from_two_clones(tmp_path, worker, tasks=4)
    once = dict.fromkeys("1234", 1)
    assert (outcome.landings, outcome.parts, outcome.broken) == (once, list(range(5)), []), outcome.logs
    assert (outcome.starts, outcome.clones) == (once, 2), outcome.logs


def test_with_a_data_branch_both_the_code_and_the_archive_are_pushed(tmp_path, worker):
    shop = Shop.open(tmp_path / "shop", "linked")
    shop.task(2, body="write two 2")
    use_tests(shop)
    shop.use_profile(headless="true", queue_lands="true")
    origin = Repo(shop.share())
    shop.cli("queue", "add", 2)
    run_until_empty(shop)
    assert origin.git("show", "main:two") == "2"
    assert "status: Done" in origin.git("show", "aitask-data:aitasks/archived/t2_task.md")
    assert origin.git("ls-tree", "--name-only", "aitask-locks", "t2_queued.json", "landing_turn.json") == ""


def test_a_runner_that_has_landed_nothing_pushes_none_of_the_users_code(shop):
    origin = Repo(shop.share())
    before = origin.head
    shop.commit("Not for others yet", {"draft": "1\n"})
    exchange(shop)
    assert origin.head == before


def test_a_landing_that_a_kill_left_unpushed_is_not_pushed_if_it_fails_with_newer_code(shop):
    use_tests(shop, "! { [ -e ours ] && [ -e theirs ]; }")
    origin, other = Repo(shop.share()), shop.clone("other")
    before, ours = shop.head, shop.commit("Land (t1)", {"ours": "1\n"})
    note_queue_landing(shop.project, before, ours)
    LedgerFile(shop.project).set(unpushed=True)
    theirs = other.commit("Land (t2)", {"theirs": "2\n"})
    other.git("push", "-q")
    with pytest.raises(Refused, match="fail together"):
        exchange(shop)
    assert (shop.head, origin.head) == (ours, theirs)
    assert "may not be on the remote yet" in shop.cli("queue", "report").stdout
    other.commit("Take it back", {"theirs": None, "mended": "3\n"})
    other.git("push", "-q")
    exchange(shop)
    assert (origin.head, LedgerFile(shop.project).read().unpushed) == (shop.head, False)


@pytest.mark.parametrize(
    ("host", "seconds_left", "is_free"), [("elsewhere", 600, False), ("elsewhere", -1, True), (None, 600, True)]
)
def test_the_turn_to_land_passes_on_only_when_its_time_is_up_or_its_holder_is_dead(shop, host, seconds_left, is_free):
    entries = queue_entries(shop.context())
    assert entries.take_turn(LandingTurn("1", host or socket.gethostname(), time.time() + seconds_left, dead_process()))
    assert entries.take_turn(LandingTurn("2", "mine", time.time() + 600, Process(1))) is is_free
