import signal
import subprocess
import sys

import pytest

from support import killer
from support.queues import run_until_empty, states, use_tests
from support.repos import Repo


def queue_one(shop):
    shop.task(2, body="write two 2")
    use_tests(shop)
    shop.use_profile(headless="true", queue_lands="true")
    origin = Repo(shop.share())
    shop.cli("queue", "add", 2)
    return origin


def run_until(shop, write):
    words = [sys.executable, "-P", killer.__file__, write, "run", "--until-empty"]
    return subprocess.run(words, cwd=shop.root, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("write", ["new-window 1", "p2_task.md 1"], ids=["while claiming", "while archiving"])
def test_after_a_kill_the_next_runner_lands_the_task_once(shop, worker, write):
    origin = queue_one(shop)
    assert run_until(shop, write).returncode == -signal.SIGKILL
    log = run_until_empty(shop)
    assert (states(shop), worker.starts, shop.locks, shop.dirt) == ({"2": "landed"}, ["2"], {}, ""), log
    assert (origin.head, origin.git("show", "main:two")) == (shop.head, "2")
