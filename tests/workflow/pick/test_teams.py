"""Picking on repositories as teams have them: several clones, any remote name, bare repositories and worktrees."""

import pytest

from aitboard.store.errors import Refused
from aitboard.store.project import Project
from aitboard.workflow.pick.approval_question import approval_question
from support.askers import after, text_of
from support.repos import Repo
from support.shops import AUTH, LAYOUTS, Shop, unchanged


@pytest.fixture(params=LAYOUTS)
def pair(request, tmp_path):
    """Two clones of one project that share their locks."""
    shop = Shop.open(tmp_path / "shop", request.param)
    shop.share()
    other = shop.clone("other")
    other.cli("init")
    return shop, other


def test_a_task_archived_in_another_clone_is_refused_even_before_that_clone_syncs(pair):
    shop, other = pair
    shop.claim()
    shop.cli("archive", 1)
    with unchanged(other):
        assert "t1 was finished in another clone" in other.refusal("pick", 1, "--no-launch")
    assert other.locks == {}


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (("archive", 1), "already archived"),
        (("update", 1, "--status", "Done", "--commit"), "is Done on origin/"),
        (("update", 1, "--status", "Implementing", "--assigned-to", "a@example.com", "--commit"), "taken by a@example"),
    ],
)
def test_a_pick_learns_what_the_remote_says_of_the_task(pair, words, says):
    shop, other = pair
    shop.cli(*words)
    shop.cli("sync")
    with unchanged(other):
        assert says in other.refusal("pick", 1, "--no-launch")
    other.cli("pick", 1, "--no-launch", "--force")
    assert other.status() == "Implementing"


def test_a_task_that_is_finished_elsewhere_while_a_question_is_open_is_not_claimed(pair):
    shop, other = pair
    other.go_stale()
    with pytest.raises(Refused, match="finished in another clone"):
        other.claim(after(lambda: (shop.claim(), shop.cli("archive", 1)), "proceed"))
    assert (other.status(), other.locks) == ("Ready", {})


def test_another_edit_on_the_remote_does_not_stop_a_pick(pair):
    shop, other = pair
    shop.cli("update", 1, "--priority", "low", "--commit")
    shop.cli("sync")
    assert other.claim().message == "t1 is claimed."


def test_a_task_that_was_brought_back_from_the_archive_can_be_picked(tmp_path):
    shop = Shop.open(tmp_path / "shop")
    shop.share()
    shop.claim()
    shop.cli("archive", 1)
    (shop.root / "aitasks/archived/t1_task.md").unlink()
    shop.task(1)
    shop.save()
    assert shop.claim().message == "t1 is claimed."


def test_a_remote_may_have_any_name(pair):
    shop, other = pair
    for clone in pair:
        clone.git("remote", "rename", "origin", "team")
    shop.claim()
    assert "is locked by" in other.refusal("pick", 1, "--no-launch")
    assert "In step with team" in shop.cli("sync").stdout
    other.cli("sync")
    assert other.status() == "Implementing"


def test_of_several_remotes_the_one_that_branches_track_is_used(repo):
    for name in ("backup", "team"):
        repo.git("remote", "add", name, f"../{name}.git")
    repo.git("config", "branch.main.remote", "team")
    assert repo.project.git.remote() == "team"
    repo.git("remote", "add", "origin", "../origin.git")
    assert repo.project.git.remote() == "origin"


@pytest.mark.parametrize(("create_worktree", "decision"), [("true", "ASK_STALE"), ("false", "FRESH")])
def test_the_premise_is_checked_on_the_code_that_the_agent_gets(shop, create_worktree, decision):
    shop.use_profile(base_branch="develop", create_worktree=create_worktree)
    shop.git("switch", "-qc", "develop")
    shop.commit("Drop the login", {AUTH: "gone\n"})
    shop.git("switch", "-q", "main")
    assert shop.cli_json("premise", 1)["decision"] == decision
    shop.claim(*(["proceed"] if decision == "ASK_STALE" else []))


@pytest.mark.parametrize("name", ["p/.git", "p/.bare", "p.git"])
def test_a_bare_repository_with_worktrees_opens_from_each_of_them(shop, tmp_path, name):
    bare, main, agents = tmp_path / name, tmp_path / "p/main", tmp_path / "elsewhere/t1_task"
    shop.git("clone", "-q", "--bare", shop.root, bare)
    shop.git("worktree", "add", "-q", main, "main", cwd=bare)
    shop.git("worktree", "add", "-q", "-b", "aitask/t1_task", agents, cwd=bare)
    assert {Project.find(folder).root for folder in (bare, main, main / "lib", agents)} == {main}
    assert Shop(main).claim().message == "t1 is claimed."


def test_a_users_own_worktree_is_told_whose_tasks_are_in_use(shop, tmp_path):
    shop.git("worktree", "add", "-q", "-b", "feature", tmp_path / "feature")
    assert f"those of the main checkout, {shop.root}" in Repo(tmp_path / "feature").run("ls").stderr
    shop.claim()
    assert shop.worktree().run("ls").stderr == ""


def test_a_queued_pick_asks_nothing_uses_a_worktree_and_leaves_the_baseline(shop, holder):
    shop.use_profile(create_worktree="false")
    shop.go_stale()
    shop.claim(queued=True)
    assert (shop.status(), shop.baseline(), shop.worktree().root.is_dir()) == ("Implementing", shop.first, True)


@pytest.mark.parametrize(("mode", "promised"), [('"off"', False), ("warn", True)])
def test_the_approval_shows_the_verdict_and_promises_only_a_check_that_runs(shop, mode, promised):
    shop.use_profile(parallel_admission=mode)
    shop.task(2, status="Implementing")
    for id in (1, 2):
        shop.plan(id, "Retry.", edits=[AUTH])
    shop.claim()
    snapshot = shop.snapshot()
    question = approval_question(shop.context(), snapshot, snapshot.backlog.require("1"))
    assert "It conflicts with" in text_of(question)
    assert ("conflicts" in question.choices[0].effect) is promised


def test_pick_prints_json(shop):
    picked = shop.cli_json("pick", 1, "--no-launch")
    assert (picked["task"], picked["outcome"], picked["baseline"]) == ("1", "claimed", None)
    assert "Retry the login." in shop.read(picked["brief"])
