import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

from aitboard.store.state.queue_ledger import LedgerFile, QueueJob
from aitboard.store.state.runs import Phase
from aitboard.workflow.queue.control import RunRequest, taken_over
from support.queues import run_until_empty, states, use_tests
from support.repos import Repo
from support.shops import dead_process
from support.waiting import wait_for

TESTS = str(Path(__file__).parents[2])
WORKER = """
import collections, pathlib, sys
from aitboard.store.project import Project
from aitboard.store.snapshot import SnapshotReader
from aitboard.workflow.context import Context
from aitboard.workflow.queue.steps import QueueStep, take_step
from support import killer
killer.target, killer.seen = sys.argv[1], collections.Counter()
sys.addaudithook(killer.watch)
context = Context(SnapshotReader(Project.find(pathlib.Path.cwd()), "default+queue"))
take_step(context, print, QueueStep(sys.argv[2]), "2")
"""


def queue_one(shop):
    shop.task(2, body="write two 2")
    use_tests(shop)
    shop.use_profile(headless="true", queue_lands="true")
    origin = Repo(shop.share())
    shop.cli("queue", "add", 2)
    return origin


def step_until(shop, step, write):
    """Take a worker's step under the run's terms, and be killed just before a write."""
    ledger = LedgerFile(shop.project)
    ledger.change(lambda old: replace(taken_over(old, shop.snapshot(), RunRequest()), runner=dead_process()))
    words = [sys.executable, "-P", "-c", WORKER, write, step]
    ran = subprocess.run(
        words, cwd=shop.root, env={**os.environ, "PYTHONPATH": TESTS}, capture_output=True, timeout=300
    )
    assert ran.returncode == -signal.SIGKILL, ran.stderr


def lands_once(shop, worker, origin):
    log = run_until_empty(shop)
    assert (states(shop), worker.starts, shop.locks, shop.dirt) == ({"2": "landed"}, ["2"], {}, ""), log
    assert (origin.head, origin.git("show", "main:two")) == (shop.head, "2")


def test_after_a_kill_in_the_claim_the_next_runner_lands_the_task_once(shop, worker):
    origin = queue_one(shop)
    LedgerFile(shop.project).add_job(QueueJob("2", "task", time.time()))
    step_until(shop, "start", "worktree 1")
    lands_once(shop, worker, origin)


def test_after_a_kill_in_the_archive_the_next_runner_lands_the_task_once(shop, worker):
    origin = queue_one(shop)
    run_until_empty(shop, lands=False)
    step_until(shop, "finish", "p2_task.md 1")
    lands_once(shop, worker, origin)


def test_what_an_agent_hands_in_after_its_claim_was_cut_off_is_kept_with_no_runner(shop, monkeypatch):
    monkeypatch.setenv("AITBOARD_AGENT", "sh -c 'echo 2 > two; aitboard done 2; sleep 300'")
    queue_one(shop)
    LedgerFile(shop.project).add_job(QueueJob("2", "task", time.time()))
    step_until(shop, "start", "push 2")
    wait_for(lambda: shop.context().runs.get("2").phase is Phase.TO_REVIEW)
