"""A new worktree gets its ignored files, its submodules and its set-up, and no failure there undoes the claim."""

import shutil

import pytest

from aitboard.workflow.finish.abort import abort
from aitboard.workflow.land.land import land
from support.landings import add_submodule
from support.repos import Repo
from support.scripts import hook
from support.shops import AUTH, unchanged
from support.waiting import wait_for


@pytest.fixture
def with_secrets(shop):
    shop.commit("Ignore", {".gitignore": ".env\n*.key\nnode_modules/\n", ".worktreeinclude": ".env\nkeys/\nloose\n"})
    for path in (".env", "api/.env", "keys/a.key", "other.key"):
        shop.write(path, "secret\n")
    return shop


def test_only_files_that_are_both_ignored_and_named_are_copied(with_secrets):
    shop = with_secrets
    shop.write("loose", "not ignored\n")
    (shop.root / ".env").chmod(0o600)
    shop.claim()
    tree = shop.worktree()
    assert tree.git("ls-files", "--others").split() == [".env", "api/.env", "keys/a.key"]
    assert (tree.root / ".env").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("edited", [False, True])
def test_what_the_set_up_made_is_not_work_unless_it_was_edited(with_secrets, edited):
    shop = with_secrets
    shop.settings(setup_command="mkdir node_modules; touch node_modules/a")
    shop.claim("yes")
    if edited:
        shop.worktree().write(".env", "edited\n")
    shop.do(abort, "keep")
    assert shop.worktree().root.exists() == edited


def test_the_set_up_is_confirmed_before_the_claim_and_runs_once(shop, tmp_path):
    shop.settings(setup_command=f"pwd >> {tmp_path}/runs")
    with unchanged(shop):
        assert "--trust" in shop.refusal("pick", 1, "--no-launch")
    shop.claim("yes")
    shop.worktree().commit("Retry (t1)", {AUTH: "retry\n"})
    shop.do(abort, "keep")
    shop.claim()
    assert (tmp_path / "runs").read_text() == f"{shop.worktree().root}\n"


def test_a_set_up_that_fails_is_shown_and_logged_and_the_claim_stands(shop):
    shop.settings(setup_command="echo no network; exit 3")
    hook(shop, "post-checkout", "echo needs a tool; exit 1")
    shop.claim("yes")
    assert all(text in shop.asker.told for text in ("no network", "exited with 3", "needs a tool"))
    assert (shop.context().runs.agent_folder("1") / "setup.log").read_text() == "no network\n"
    assert shop.status() == "Implementing"


def test_a_set_up_that_is_declined_is_skipped(shop):
    shop.settings(setup_command="touch ran")
    shop.claim("no")
    assert shop.status() == "Implementing" and not (shop.worktree().root / "ran").exists()


def test_submodules_are_filled_without_their_remote_and_go_with_an_empty_worktree(shop, monkeypatch):
    upstream = add_submodule(shop, monkeypatch).root
    shutil.rmtree(upstream)
    shop.claim()
    kit = Repo(shop.worktree().root / "vendor/kit")
    assert (kit.read("kit.txt"), kit.git("remote", "get-url", "origin")) == ("one\n", str(upstream))
    shop.do(abort, "keep")
    assert not shop.worktree().root.exists()


@pytest.mark.parametrize("place", ["../trees", "build/trees"])
def test_worktrees_go_where_the_settings_say(shop, place):
    shop.settings(worktree_dir=place, test_command="true")
    shop.claim()
    tree = Repo((shop.root / place / "t1_task").resolve())
    tree.git("switch", "-qc", "mine")
    tree.commit("Retry (t1)", {AUTH: "retry\n"})
    assert shop.dirt == ""
    shop.do(land, "yes", "yes")
    assert (shop.read(AUTH), tree.root.exists(), (shop.root / "aiwork").exists()) == ("retry\n", False, False)


def test_an_activated_environment_is_copied_so_that_the_set_up_installs_into_the_worktree(shop, monkeypatch):
    shop.write(".venv/pyvenv.cfg", "home = /usr/bin\n")
    shop.write(".venv/.gitignore", "*\n")
    pointer = shop.write(".venv/lib/python3.12/site-packages/shop.pth", f"{shop.root}/src\n{shop.root}-other\n")
    monkeypatch.setenv("VIRTUAL_ENV", str(shop.root / ".venv"))
    shop.settings(setup_command='touch "$VIRTUAL_ENV/installed"')
    shop.claim("yes")
    tree = shop.worktree()
    assert tree.read(pointer.relative_to(shop.root)) == f"{tree.root}/src\n{shop.root}-other\n"
    assert [(each.root / ".venv/installed").exists() for each in (shop, tree)] == [False, True]


def test_a_worktree_under_the_users_packages_gets_a_copy_that_goes_with_it(shop):
    shop.commit("Ignore", {".gitignore": "node_modules/\n"})
    mine = shop.write("node_modules/dep/index.js", "mine\n")
    shop.claim()
    copy = shop.worktree().root / "node_modules/dep/index.js"
    assert copy.read_text() == "mine\n" and not copy.samefile(mine)
    shop.do(abort, "keep")
    assert not copy.exists() and not (shop.project.common / "aitboard-saved").exists()
    wait_for(lambda: not any((shop.project.state / "trash").iterdir()))
    assert mine.read_text() == "mine\n"
