"""Nothing is removed without a saved copy, and an abort works whatever state the worktree is in."""

import subprocess

import pytest

from aitboard.store.processes import Process
from aitboard.store.vcs.merging.saved_work import make_readable, saved_works
from aitboard.workflow.finish.abort import abort
from aitboard.workflow.finish.restore import choose_and_restore, restore
from aitboard.workflow.land.land import land
from support.askers import Scripted, text_of
from support.landings import add_submodule, set_up, sparse_file, work_on
from support.repos import EMAIL, Repo
from support.shops import AUTH, CART, unchanged


def collect_garbage(shop):
    shop.git("reflog", "expire", "--expire=now", "--all")
    shop.git("gc", "-q", "--prune=now")


@pytest.fixture
def sleeper():
    started = []
    yield lambda folder: started.append(orphan(folder)) or started[-1]
    for pid in started:
        subprocess.run(["kill", str(pid)])


def orphan(folder):
    return int(subprocess.check_output(["sh", "-c", "sleep 600 >/dev/null 2>&1 & echo $!"], cwd=folder))


def test_discarded_work_comes_back_as_it_was(shop):
    shop.commit("Ignore", {".gitignore": "*.log\n"})
    tree = work_on(shop)
    tip = tree.head
    tree.git("update-index", "--skip-worktree", CART)
    files = {CART: "hidden\n", "new/file.py": "new\n", "notes.log": "ignored\n"}
    for path, text in files.items():
        tree.write(path, text)
    (tree.root / AUTH).unlink()
    sparse_file(tree.root / "dump.sql", 200)
    inner = Repo.create(tree.root / "fixture").commit("Only here", {"a": "a\n"})
    assert "`aitboard restore 1`" in shop.do(abort, "discard")
    assert not tree.root.exists()
    collect_garbage(shop)
    shop.cli("restore", 1)
    assert (tree.head, {path: tree.read(path) for path in files}, (tree.root / AUTH).exists()) == (tip, files, False)
    assert (Repo(tree.root / "fixture").head, (tree.root / "dump.sql").stat().st_size) == (inner, 200_000_000)
    assert str(tree.root) in shop.claim().brief.read_text()


def test_a_staged_version_and_commits_left_on_a_detached_head_are_saved_too(shop):
    shop.claim()
    tree = shop.worktree()
    tree.git("switch", "-q", "--detach")
    tree.commit("Experiment", {CART: "experiment\n"})
    tree.git("switch", "-q", "-")
    tree.write(AUTH, "staged\n")
    tree.git("add", AUTH)
    tree.write(AUTH, "edited\n")
    shop.do(abort, "discard")
    collect_garbage(shop)
    make_readable(shop.project, saved := saved_works(shop.project)[0])
    assert all(f"+{word}" in shop.git("log", saved.commit, "-p", "-m") for word in ("experiment", "staged", "edited"))


def test_a_submodules_commits_and_edits_come_back(shop, monkeypatch):
    add_submodule(shop, monkeypatch)
    shop.git("submodule", "-q", "deinit", "--all")
    shop.claim()
    kit = Repo(set_up(shop).root / "vendor/kit")
    commit = kit.commit("Two", {"kit.txt": "two\n"})
    kit.write("kit.txt", "three\n")
    shop.do(abort, "discard")
    assert not kit.root.exists()
    shop.do(restore, "yes")
    assert (kit.head, kit.read("kit.txt")) == (commit, "three\n")


def test_an_empty_claim_does_not_hide_an_earlier_copy_and_a_restore_never_replaces_work(shop):
    work_on(shop)
    shop.do(abort, "discard")
    shop.claim()
    shop.do(abort, "keep")
    assert [copy["copy"] for copy in shop.cli_json("restore", "--list")] == [1]
    tree = work_on(shop, files={CART: "second\n"})
    with unchanged(shop):
        assert "has work of its own" in shop.refusal("restore", 1)
    shop.do(abort, "discard")
    shop.claim()
    shop.do(restore, "copy 1")
    assert (tree.read(AUTH), tree.read(CART)) == ("retry\n", "cart\n")
    shop.cli("restore", 1, "--forget")
    assert "no work of t1 was saved" in shop.refusal("restore", 1)


def test_the_commits_of_squashed_work_can_be_restored_after_the_task_is_archived(shop):
    shop.use_profile(create_worktree="true", land_by="squash")
    tip = work_on(shop).head
    shop.do(land, "yes")
    collect_garbage(shop)
    assert Repo(choose_and_restore(shop.context(), Scripted("yes")).folder).head == tip


def failing_filter(tree):
    tree.write(".gitattributes", "*.py filter=broken\n")
    tree.git("config", "filter.broken.clean", "false")
    tree.git("config", "filter.broken.required", "true")


def damaged_index(tree):
    tree.write(tree.git("rev-parse", "--git-path", "index"), "rubbish")


def locked_worktree(tree):
    tree.git("worktree", "lock", tree.root)


@pytest.mark.parametrize("fault", [failing_filter, damaged_index, locked_worktree])
def test_the_agent_is_stopped_and_the_work_kept_where_git_cannot_save_it(shop, agent, tmux, fault):
    shop.pick()
    shop.worktree().write("new.py", "new\n")
    fault(shop.worktree())
    shop.cli("abort", 1, "--discard")
    assert (shop.status(), shop.locks, tmux.windows(), shop.worktree().read("new.py")) == ("Ready", {}, [], "new\n")


def test_a_process_that_is_left_in_the_worktree_is_reported(shop, sleeper):
    pid = sleeper(work_on(shop).root)
    shop.do(abort, "keep")
    assert f"{pid} (sleep 600)" in shop.asker.told


def test_an_agent_that_cannot_be_reached_is_not_said_to_be_stopped_and_keeps_its_worktree(shop, sleeper):
    shop.claim()
    pid = sleeper(shop.root)
    shop.lock(email=EMAIL, process=Process.of(pid))
    shop.do(abort, "keep")
    assert "is not stopped" in text_of(shop.asker.questions[0]) and f"still runs as process {pid}" in shop.asker.told
    assert shop.worktree().root.exists()
