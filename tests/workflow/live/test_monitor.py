import os
import shutil

import pytest
import watchfiles

from aitboard.checks.admission import gather
from aitboard.workflow.agent.panes import Claim, State
from aitboard.workflow.live.monitor import Monitor
from aitboard.workflow.live.notices import Notices
from aitboard.workflow.live.state import Mark
from support.boards import stale_task
from support.waiting import wait_for

# Shorter than the monitor's periodic rescan, which would hide a deaf watcher.
LIMIT = 45


class Following:
    def __init__(self, repo):
        context = repo.context()
        self.notices = []
        self.monitor = Monitor(context, context.reader.read_tasks_only(), lambda: None, self.notices.append)
        self.monitor.start()
        self.until(lambda state: state.snapshot.complete)

    def until(self, condition):
        return wait_for(lambda: condition(self.monitor.state), lambda: self.monitor.state.troubles, LIMIT)

    def has_tasks(self, *ids):
        self.until(lambda state: set(state.snapshot.backlog.tasks) == set(ids))

    def marks(self, id, mark):
        self.until(lambda s: (b := s.badge(s.snapshot.backlog.tasks[id])) and mark in b.marks)


@pytest.fixture
def follow():
    started = []
    yield lambda repo: started.append(Following(repo)) or started[-1]
    for each in started:
        each.monitor.stop()


def test_a_task_folder_that_is_removed_and_restored_is_still_followed(repo, follow):
    repo.task(1)
    following = follow(repo)
    for id in "23":
        shutil.rmtree(repo.root / "aitasks")
        repo.task(id)
        following.has_tasks(id)
        repo.task(f"{id}_1")
        following.has_tasks(id, f"{id}_1")


def test_a_task_folder_that_does_not_exist_yet_is_found(repo, follow):
    following = follow(repo)
    repo.task(1)
    following.has_tasks("1")


def test_a_file_name_that_is_not_utf8_does_not_end_the_watching(repo, follow):
    repo.task(1)
    following = follow(repo)
    repo.task(2)
    following.has_tasks("1", "2")
    repo.task(3, os.fsdecode(b"caf\xe9"))
    following.has_tasks("1", "2", "3")
    repo.task(4)
    following.has_tasks("1", "2", "3", "4")


def test_with_no_watches_left_changes_are_found_by_polling(repo, follow, monkeypatch):
    def exhausted(*paths, **options):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr(watchfiles, "watch", exhausted)
    repo.task(1)
    following = follow(repo)
    repo.task(2)
    following.has_tasks("1", "2")


def test_a_commit_makes_a_fresh_task_stale(repo, follow):
    repo.task(1, premise_baseline=repo.head, file_references="[README.md]")
    following = follow(repo)
    following.marks("1", Mark.FRESH)
    repo.commit("Reword", {"README.md": "Another shop.\n"})
    following.marks("1", Mark.STALE)


def test_a_lock_taken_in_another_clone_appears(repo, follow):
    repo.task(1)
    repo.commit()
    repo.add_origin()
    repo.run("init", "--shared")
    following = follow(repo)
    following.until(lambda state: not state.snapshot.locks.cached)
    repo.clone("other").run("lock", 1)
    following.until(lambda state: "1" in state.claims and "other@example.com" in state.claims["1"].holder)


def test_an_origin_that_stops_answering_takes_away_the_all_clear(repo, follow):
    repo.task(1)
    repo.plan(1, "Steps.", edits=["README.md"])
    repo.commit()
    origin = repo.add_origin()
    repo.run("init", "--shared")
    following = follow(repo)
    following.marks("1", Mark.CLEAR)
    origin.rename(origin.with_name("away"))
    following.monitor.refresh()
    following.marks("1", Mark.CAVEATED)
    assert following.monitor.state.snapshot.locks.error


def test_a_crashing_survey_is_uncheckable_and_the_premise_is_still_checked(repo, follow, monkeypatch):
    stale_task(repo)
    monkeypatch.setattr(gather, "find_workspaces", lambda project: 1 / 0)
    following = follow(repo)
    following.marks("42", Mark.UNCHECKABLE)
    following.marks("42", Mark.STALE)
    following.until(lambda state: "ZeroDivisionError" in state.troubles.get("work in flight", ""))


def test_an_edit_in_a_worktree_raises_one_collision_with_its_trial_merge(repo, follow):
    repo.profile(create_worktree="true")
    for id in (1, 2):
        repo.task(id)
        repo.plan(id, "Steps.", edits=[f"own{id}.py"])
    repo.commit()
    for id in (1, 2):
        repo.run("pick", id, "--no-launch")
    following = follow(repo)
    following.until(lambda state: len(state.progress) == 2)
    for id in (1, 2):
        repo.write(f"aiwork/t{id}_task/README.md", f"Version {id}.\n")
    following.until(lambda s: s.collisions and s.collisions[0].trial and s.collisions[0].trial.conflicts)
    repo.write("aiwork/t1_task/own1.py", "")
    following.until(lambda state: state.progress["1"].changed == ("README.md", "own1.py"))
    assert following.monitor.state.progress["1"].outside_plan == ("README.md",)
    assert following.notices == ["Conflict: t1 and t2 both edit README.md."]


def test_a_waiting_agent_is_news_once_each_time_it_starts_waiting():
    notices = Notices()
    states = [State.IDLE, State.WORKING, State.NEEDS_YOU, State.NEEDS_YOU, State.WORKING, State.IDLE, State.CRASHED]
    assert [notices.of_claims([Claim("7", "", state, "implementing")]) for state in states] == [
        [],
        [],
        ["The agent of t7 needs you."],
        [],
        [],
        ["The agent of t7 is waiting at its prompt."],
        ["The agent of t7 crashed."],
    ]


def test_an_agent_that_rests_while_its_plan_is_approved_is_no_news():
    notices = Notices()
    steps = [(State.WORKING, "planning"), (State.NEEDS_YOU, "plan to approve"), (State.IDLE, "implementing")]
    told = [notices.of_claims([Claim("7", "", *step)]) for step in steps]
    assert told == [[], ["t7 has a plan to approve."], []]
