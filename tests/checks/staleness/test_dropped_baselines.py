import re

import pytest

from aitboard.store.vcs.history.dropped_fields import dropped_fields
from aitboard.workflow.backlog.opt_in import opt_out
from support.askers import Scripted
from support.stale_projects import staleness

PAGE = "app/[id]/page.tsx"


@pytest.fixture
def watched(repo):
    repo.baseline = repo.commit("Add", {PAGE: "one\n"}) + " @ 2024-01-01 10:00"
    repo.path = repo.task(1, priority="low", file_references=f'["{PAGE}"]', premise_baseline=repo.baseline)
    repo.commit("Write")
    return repo


def rewrite_as_another_tool(repo):
    text = re.sub(r"premise_baseline.*\n", "", repo.read(repo.path))
    repo.write(repo.path, text.replace("low", "high").replace(f'"{PAGE}"', "app/id/page.tsx"))


@pytest.mark.parametrize("committed", [True, False])
def test_a_dropped_baseline_is_noticed_and_restored_with_its_references(watched, committed):
    rewrite_as_another_tool(watched)
    if committed:
        watched.commit("ait: Update task t1: task")
    assert watched.json("premise", 1)["skip"] == "baseline_dropped"
    assert staleness(watched).since.id == watched.baseline[:40]
    watched.run("triage", "--restore")
    text = watched.read(watched.path)
    assert watched.baseline in text and PAGE in text and "priority: high" in text
    assert watched.json("premise", 1)["decision"] == "FRESH"


@pytest.mark.parametrize("flags", [["--commit"], []])
def test_an_opt_out_is_no_accident_in_any_clone(watched, flags):
    watched.run("update", 1, "--premise-baseline", "", *flags)
    watched.commit("Sync")
    watched.add_origin()
    assert watched.clone("other").json("premise", 1)["skip"] == "no_baseline"


def test_a_dropped_baseline_can_be_given_up(watched):
    rewrite_as_another_tool(watched)
    watched.commit("ait: Update task t1: task")
    opt_out(watched.context(), Scripted(), watched.snapshot().backlog.tasks["1"])
    assert watched.json("premise", 1)["skip"] == "no_baseline"


def test_any_dropped_keys_are_found_in_the_last_version_that_had_them(repo):
    for fields in ({"one": "1"}, {"one": "2", "two": "3"}, {}, {"priority": "low"}):
        repo.task(1, **fields)
        repo.commit(f"Set {len(fields)} keys")
    found = dropped_fields(repo.project, repo.snapshot().backlog.tasks.values(), ["one", "two"])["1"]
    assert (found.values, found.subject, found.alone) == ({"one": "2", "two": "3"}, "Set 0 keys", True)


def test_a_baseline_ahead_of_the_base_branch_is_compared_from_the_fork(repo):
    repo.profile(base_branch="main", create_worktree="true")
    repo.commit("Add", {"a.py": "one\n"})
    repo.git("switch", "-qc", "trial")
    repo.task(1, file_references="[a.py]", premise_baseline=repo.commit("Ahead", {"a.py": "two\n"}))
    assert repo.json("premise", 1)["checked"] == repo.git("rev-parse", "main")
    assert repo.json("premise", 1)["decision"] == "FRESH"
