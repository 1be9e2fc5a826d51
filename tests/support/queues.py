"""Running the queue inside a test, and reading where its tasks stand."""

import threading

from aitboard.store.processes import Liveness
from aitboard.store.state import trust
from aitboard.store.state.queue_ledger import LedgerFile
from aitboard.workflow.queue.control import RunRequest
from aitboard.workflow.queue.outlook import read_outlook
from aitboard.workflow.queue.runner import QueueRunner
from support.waiting import wait_for

# It fails while any file says BAD.
NO_BAD = "! git grep --untracked -I BAD -- . ':!aitasks' ':!aiplans'"
UNATTENDED = {"headless": "true", "queue_lands": "true"}


def use_tests(shop, command=NO_BAD, **settings):
    """Set test_command and any other commands, and confirm them in this clone."""
    shop.settings(test_command=command, **settings)
    for name, value in {"test_command": command, **settings}.items():
        trust.trust(shop.project, name, value)


def queue(shop, *bodies, **profile):
    """Queue a task for each body, from t2 on."""
    for id, body in enumerate(bodies, 2):
        shop.task(id, body=body)
    shop.use_profile(**profile)
    shop.cli("queue", "add", *range(2, len(bodies) + 2))


def rows(shop):
    context = shop.context()
    return {row.task: row for row in read_outlook(context, context.reader.read()).rows}


def states(shop):
    return {task: row.state.value for task, row in rows(shop).items()}


class Running:
    """A runner on a thread of its own."""

    def __init__(self, shop, agents=2, until_empty=True, **terms):
        self.shop, self.log, self._stop, self._failures = shop, [], threading.Event(), []
        self.runner = QueueRunner(shop.context(), self.log.append, tick_seconds=0.25)

        def run():
            try:
                self.runner.run(RunRequest(agents, until_empty=until_empty, **terms), self._stop)
            except Exception as error:
                self._failures.append(error)

        self._thread = threading.Thread(target=run, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._stop.set()
        self._thread.join(120)
        workers = LedgerFile(self.shop.project).read().workers.values()
        wait_for(lambda: all(each.process.liveness() is Liveness.DEAD for each in workers), limit=120)
        if self._failures:
            raise self._failures[0]

    def until(self, condition):
        return wait_for(lambda: self._failures or condition(), lambda: "\n".join(self.log), limit=240)

    def reaches(self, **wanted):
        """Wait until each task, named as t1, is in that state."""
        wanted = {name[1:]: state for name, state in wanted.items()}
        self.until(lambda: wanted.items() <= {row.task: row.state for row in self.runner.outlook.rows}.items())


def run_until_empty(shop, agents=2, **terms):
    with Running(shop, agents, **terms) as running:
        running.until(lambda: not running._thread.is_alive())
    return "\n".join(running.log)
