import json

import pytest

from aitboard.checks.staleness import examine
from aitboard.checks.staleness.background import check_in_background
from aitboard.checks.staleness.gather import cached_staleness
from support.repos import Repo
from support.stale_projects import WRITTEN, commit_on, facts, staleness, written_against

GONE = [("path_gone", "a.py", "", "")]
CODE = {"a.py": "first = 1\n", "b.py": "second = 2\n"}


def test_age_is_no_evidence_and_a_task_that_names_nothing_is_unknown(repo):
    written_against(repo, CODE, "Change a.py.")
    repo.task(2, body="Make it nicer.", created_at=WRITTEN)
    repo.commit("Much later", {"b.py": "second = 3\n"})
    assert (staleness(repo).grade, staleness(repo, "2").grade) == ("untouched", "unknown")


def test_a_baseline_takes_the_place_of_the_creation_date(repo):
    written_against(repo, CODE, "Change a.py and b.py.")
    baseline = commit_on(repo, "04-01", "Drop b", {"b.py": None})
    repo.task(1, "work", "Change a.py and b.py.", created_at=WRITTEN, premise_baseline=baseline)
    commit_on(repo, "04-02", "Drop a", {"a.py": None})
    assert facts(staleness(repo)) == GONE


def test_a_baseline_on_a_merged_branch_sees_that_branchs_files(repo):
    repo.git("switch", "-qc", "side")
    baseline = repo.commit("Add", CODE)
    repo.git("switch", "-q", "main")
    repo.commit("Meanwhile", {"c.py": "x = 1\n"})
    repo.git("merge", "-q", "side", "-m", "Merge")
    repo.task(1, body="Change a.py and b.py.", premise_baseline=baseline)
    repo.commit("Drop", {"a.py": None})
    assert facts(staleness(repo)) == GONE


def test_without_a_date_a_task_starts_where_git_first_saw_it_and_is_unknown_until_then(repo):
    repo.commit("Add", CODE)
    repo.commit("Drop b", {"b.py": None})
    repo.task(1, body="Change a.py and b.py.")
    assert (staleness(repo).grade, "created_at" in staleness(repo).reason) == ("unknown", True)
    repo.commit("Write")
    repo.commit("Drop a", {"a.py": None})
    assert facts(staleness(repo)) == GONE


def test_a_shallow_clone_gives_no_all_clear(repo):
    written_against(repo, CODE, "Change a.py.")
    repo.commit("Edit", {"a.py": "first = 5\n"})
    clone = Repo(repo.root.with_name("shallow"))
    repo.git("clone", "-q", "--depth=1", f"file://{repo.root}", clone.root)
    assert (staleness(clone).grade, "shallow" in staleness(clone).reason) == ("unknown", True)


def test_a_lost_blob_costs_only_the_tasks_that_need_it(repo):
    written_against(repo, CODE, "Change a.py.")
    repo.task(2, body="Change b.py.", created_at=WRITTEN)
    lost = repo.git("rev-parse", "HEAD:b.py")
    commit_on(repo, "04-01", "Drop", {"a.py": None, "b.py": "second = 3\n"})
    (repo.root / ".git/objects" / lost[:2] / lost[2:]).unlink()
    assert facts(staleness(repo)) == GONE
    assert (staleness(repo, "2").grade, lost in staleness(repo, "2").reason) == ("unknown", True)


def test_the_base_branch_is_compared_and_not_the_one_that_is_checked_out(repo):
    repo.profile(base_branch="main", create_worktree="true")
    written_against(repo, CODE, "Change a.py.")
    repo.git("switch", "-qc", "trial")
    repo.commit("Drop", {"a.py": None})
    assert staleness(repo).grade == "untouched"


def test_a_result_is_reused_until_code_that_concerns_it_changes(repo, monkeypatch):
    written_against(repo, CODE, "Change a.py.")
    commit_on(repo, "04-01", "Drop", {"a.py": None})
    first = staleness(repo)
    monkeypatch.delattr(examine, "examine")
    repo.task(2)
    head = repo.commit("Only tasks")
    assert (staleness(repo).findings, staleness(repo).checked) == (first.findings, head)
    repo.commit("Other code", {"b.py": None})
    assert staleness(repo).findings == first.findings
    repo.commit("Its own code", {"a.py": "first = 2\n"})
    assert "the check failed" in staleness(repo).reason


def test_a_child_process_does_the_work_of_a_background_check(repo, monkeypatch):
    written_against(repo, CODE, "Change a.py.")
    commit_on(repo, "04-01", "Drop", {"a.py": None})
    code, snapshot = repo.context().code, repo.snapshot()
    tasks = list(snapshot.backlog.tasks.values())
    monkeypatch.delattr(examine, "examine")
    assert facts(check_in_background(code, snapshot, tasks)["1"]) == GONE
    assert list(cached_staleness(code, snapshot, tasks)) == ["1"]


def test_a_task_has_seen_the_commits_of_the_minute_in_which_it_was_created(repo):
    repo.commit("Add", CODE)
    repo.run("create", "--name", "fresh", "--desc", "Add logging to the new a.py.")
    assert [row["grade"] for row in repo.json("triage")] == ["untouched"]


@pytest.mark.parametrize("reader", ["UTC0", "EAST-9", "WEST+8"])
@pytest.mark.parametrize("created_at", ["2024-03-01 12:00", "2024-03-01T09:00:00Z"])
def test_created_at_is_read_in_its_authors_time_zone(repo, monkeypatch, reader, created_at):
    def commit_at(hour, files=None):
        for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
            monkeypatch.setenv(name, f"2024-03-01T{hour}:00:00+0300")
        return repo.commit("Work", files)

    commit_at(10, {"keep.txt": "kept\n"})
    seen = commit_at(11, {"lib/auth.py": "x = 1\n"})
    commit_at(13, {"lib/auth.py": None})
    repo.task(1, "work", "Fix lib/auth.py.", created_at=created_at)
    commit_at(14)
    (result,) = json.loads(repo.run("triage", "--json", env={"TZ": reader}).stdout)
    assert (result["since"], result["grade"]) == (seen, "broken")
