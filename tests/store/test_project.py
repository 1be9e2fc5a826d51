"""Finding the project, its two layouts, and how git is run."""

import pytest

from aitboard.store import task_writes
from aitboard.store.errors import Refused
from aitboard.store.project import Project
from aitboard.store.vcs.worktree.work import find_workspaces, workspace_name
from support.gits import HANG, WrappedGit, put_branch
from support.repos import Repo


@pytest.fixture
def linked(repo):
    """The layout with task data on a branch of its own."""
    repo.commit("Ignore task data", {".gitignore": ".aitask-data\naitasks\naiplans\naiwork\n"})
    put_branch(repo, "aitask-data", {"README": ""})
    repo.git("worktree", "add", "-q", ".aitask-data", "aitask-data")
    for name in ("aitasks", "aiplans"):
        (repo.root / ".aitask-data" / name).mkdir()
        (repo.root / name).symlink_to(f".aitask-data/{name}")
    return repo


@pytest.mark.parametrize("name", ["my shop", "v1.2.git", "#1 $(shop)", "магазин"])
def test_the_main_checkout_is_found_from_a_subfolder_and_from_a_tasks_worktree(tmp_path, name):
    repo = Repo.create(tmp_path / name)
    repo.task(1)
    repo.commit("Start", {"lib/a.py": ""})
    repo.git("worktree", "add", "-q", "-b", "aitask/t1_task", "aiwork/t1_task")
    for start in (".", "lib", "aitasks", "aiwork/t1_task", "aiwork/t1_task/lib"):
        assert Project.find(repo.root / start) == Project(repo.root, repo.root / ".git")
    assert find_workspaces(repo.project)["1"].folder == repo.root / "aiwork/t1_task"


def test_the_main_checkout_is_found_through_the_link_to_the_task_data(linked):
    assert Project.find(linked.root / "aitasks").root == linked.root


def test_a_project_that_is_a_submodule_is_found_from_its_worktree(repo, tmp_path):
    outer = Repo.create(tmp_path / "outer")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", repo.root, "inner")
    outer.git("worktree", "add", "-q", "aiwork/t1_a", cwd=outer.root / "inner")
    assert Project.find(outer.root / "inner/aiwork/t1_a").root == outer.root / "inner"


def test_outside_a_repository_the_remedy_is_named(tmp_path):
    with pytest.raises(Refused, match="git init"):
        Project.find(tmp_path)


def test_task_changes_are_committed_where_the_files_really_live(linked):
    head, paths = linked.head, [linked.task(1), linked.plan(1, "Plan")]
    assert task_writes.commit(linked.project, paths, "ait: Add t1") == ""
    assert linked.head == head
    assert linked.git("show", "--name-only", "--format=", "aitask-data").split() == sorted(paths)
    snapshot = linked.snapshot()
    assert (list(snapshot.backlog.tasks), list(snapshot.plans), snapshot.head) == (["1"], ["1"], head)


def test_a_repository_with_no_commits_can_be_read_and_committed_to(tmp_path):
    repo = Repo.create(tmp_path / "new")
    path = repo.task(1)
    assert (repo.snapshot().head, repo.snapshot().branch) == (None, "main")
    assert task_writes.commit(repo.project, [path], "ait: Add t1") == ""
    assert repo.snapshot().head == repo.head


def test_a_detached_head_has_no_branch(repo):
    repo.git("switch", "-q", "--detach")
    assert (repo.snapshot().head, repo.snapshot().branch) == (repo.head, "")


def test_the_variables_that_git_gives_a_hook_do_not_redirect_other_calls(linked, monkeypatch):
    path = linked.task(1)
    with monkeypatch.context() as hook:
        hook.setenv("GIT_DIR", str(linked.root / ".git"))
        hook.setenv("GIT_INDEX_FILE", str(linked.root / ".git/index"))
        hook.setenv("GIT_LITERAL_PATHSPECS", "1")
        assert task_writes.commit(linked.project, [path], "ait: Add t1") == ""
    assert linked.git("show", "--name-only", "--format=", "aitask-data") == path
    assert linked.git("status", "--porcelain") == ""


def test_a_git_that_hangs_is_ended(repo, tmp_path, monkeypatch):
    git = repo.project.git
    WrappedGit(tmp_path, monkeypatch, status=HANG)
    with pytest.raises(Refused, match="git status did not finish"):
        git.run("status", "-s", timeout=0.1)


@pytest.mark.parametrize("value", ["soon", "0", "-1", "inf", "nan"])
def test_a_time_limit_must_be_a_usable_number(repo, monkeypatch, value):
    monkeypatch.setenv("AITBOARD_GIT_TIMEOUT", value)
    with pytest.raises(Refused, match="AITBOARD_GIT_TIMEOUT"):
        Project.find(repo.root)


@pytest.mark.parametrize(("id", "name"), [("4", "404_page"), ("4_2", "a b..c~"), ("4", "直す")])
def test_a_tasks_branch_leads_back_to_the_task(repo, id, name):
    repo.task(id, name)
    repo.git("branch", "aitask/" + workspace_name(repo.snapshot().backlog.tasks[id]))
    assert list(find_workspaces(repo.project)) == [id]
