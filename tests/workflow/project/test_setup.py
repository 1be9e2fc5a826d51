"""What `init` offers a new project."""

from aitboard.workflow.project.setup import offer_and_init
from support.askers import Scripted
from support.shops import Shop


def test_a_new_project_can_keep_its_tasks_off_the_code_branch_and_its_worktrees_outside(repo):
    shop, head = Shop(repo.root), repo.head
    offer_and_init(shop.project, Scripted("yes", "yes"), shared=False)
    shop.cli("create", "--name", "first", "--commit")
    assert (shop.head, shop.git("status", "--porcelain")) == (head, "")
    assert "aitasks/t1_first.md" in shop.git("ls-tree", "-r", "--name-only", "aitask-data")
    assert shop.snapshot().settings.worktree_dir == "../shop-worktrees"


def test_a_project_that_is_set_up_is_asked_nothing(repo):
    offer_and_init(repo.project, Scripted("no", "no"), shared=False)
    assert not (repo.root / "aitasks").is_symlink()
    assert offer_and_init(repo.project, Scripted(), shared=False) == []


def test_committed_tasks_move_to_the_data_branch_only_once_git_has_let_go_of_them(shop):
    assert "git rm -r --cached" in shop.refusal("init", "--data-branch")
    shop.git("rm", "-rq", "--cached", "aitasks")
    shop.git("commit", "-qm", "Let go of the tasks")
    shop.cli("init", "--data-branch")
    assert (shop.root / "aitasks").is_symlink() and shop.status() == "Ready"


def test_init_links_a_fresh_clone_whose_profile_is_on_the_data_branch(tmp_path, monkeypatch):
    shop = Shop.open(tmp_path / "first", "linked")
    shop.use_profile(name="lunch", queue_lands="true")
    shop.add_origin()
    clone = shop.clone("fresh")
    monkeypatch.setenv("AITBOARD_PROFILE", "lunch")
    clone.cli("init")
    assert [task["id"] for task in clone.cli_json("ls")] == ["1"]


def test_the_worktree_folder_is_added_to_personal_settings_and_never_replaced(shop):
    shop.write("aitasks/metadata/userconfig.yaml", "email: me@example.com")
    shop.cli("init", "--worktree-dir", "../trees")
    assert shop.read("aitasks/metadata/userconfig.yaml") == "email: me@example.com\nworktree_dir: ../trees\n"
    assert "already ../trees" in shop.refusal("init", "--worktree-dir", "../other")
