"""A cached result outlives the commits that do not concern it, and always equals a fresh one."""

import shutil

import pytest

from aitboard.checks.staleness import examine
from aitboard.checks.staleness.gather import cached_staleness, check_staleness
from support.stale_projects import WRITTEN, commit_on

CART = (
    "def add_item(a):\n    return a + 1000\n\n\n\n\ndef drop_item(a):\n    return a - 2000\n"
    + "\n" * 5
    + "# Pad.\n" * 40
)
GUIDE = "# Guide\n\n## Daily use\n\nText.\n\n## Other\n\nMore.\n"
TASKS = [
    "Fix `add_item` in lib/cart.py.",
    "Fix `drop_item`.",
    "In lib/cart.py, `return a - 2000` is wrong.",
    "See lib/cart.py:2.",
    'Extend "Daily use" in guide.md.',
    "Create export.py.",
    "Tidy web/.",
]
# Each commit, and the tasks that it concerns.
COMMITS = [
    ({"lib/cart.py": CART + "# One more.\n"}, ""),
    ({"notes.txt": "Nothing.\n"}, ""),
    ({"lib/cart.py": CART.replace("1000", "1500")}, "14"),
    ({"lib/cart.py": CART.replace("1000", "1500").replace("- 2000", "+ 2000")}, "23"),
    ({"guide.md": GUIDE.replace("More.", "Less.")}, ""),
    ({"guide.md": GUIDE.replace("Text.", "Words.")}, "5"),
    ({"export.py": "x = 1\n"}, "6"),
    ({"web/a.js": "go(2)\n"}, "7"),
    ({"lib/cart.py": None, "src/cart.py": CART}, "1234"),
]


@pytest.fixture
def examined(monkeypatch):
    ids, real = [], examine.examine
    monkeypatch.setattr(examine, "examine", lambda *given: ids.extend(task.id for task in given[-1]) or real(*given))
    return ids


def test_a_commit_has_only_the_tasks_that_it_concerns_examined_again(repo, examined):
    commit_on(repo, "02-01", "Start", {"lib/cart.py": CART[:-1], "guide.md": GUIDE[:-1], "web/a.js": "go(1)\n"})
    for id, body in enumerate(TASKS, 1):
        repo.task(id, body=body, created_at=WRITTEN)
    commit_on(repo, "03-02", "Touch", {"lib/cart.py": CART, "guide.md": GUIDE})
    code = repo.context().code

    def check():
        snapshot = repo.snapshot()
        return check_staleness(code, snapshot, snapshot.backlog.tasks.values())

    check()
    for change, concerned in COMMITS:
        commit_on(repo, "04-01", "Change", change)
        examined.clear()
        reused = check()
        assert "".join(sorted(examined)) == concerned, change
        shutil.rmtree(code.project.state / "cache")
        assert reused == check(), change


def test_tasks_and_plans_that_were_never_committed_have_cached_results(repo):
    repo.commit("Start", {"lib/cart.py": CART})
    repo.task(1, body=TASKS[0], created_at=WRITTEN)
    repo.plan(1, "Edit lib/cart.py.")
    repo.task(2, body=TASKS[0])
    code, snapshot = repo.context().code, repo.snapshot()
    tasks = list(snapshot.backlog.tasks.values())
    assert check_staleness(code, snapshot, tasks) == cached_staleness(code, snapshot, tasks)
