"""A worktree that goes is torn down, and all that cannot be made again is kept where no push sends it."""

import os

import pytest

from aitboard.store.errors import Declined
from aitboard.store.vcs.merging.saved_work import saved_works
from aitboard.workflow.finish.abort import abort
from aitboard.workflow.finish.restore import clear_saved, restore
from aitboard.workflow.land.land import land
from support.askers import Scripted
from support.landings import sparse_file, work_on
from support.shops import AUTH


@pytest.fixture(autouse=True)
def ignoring(shop):
    shop.commit("Ignore", {".gitignore": "node_modules\nvendor\ndata\n__pycache__\n"})


def kept(shop):
    shelf = shop.project.common / "aitboard-saved/t1/1/files"
    return sorted(path.relative_to(shelf).as_posix() for path in shelf.rglob("*") if path.is_file())


def in_refs(shop, text):
    return shop.git("log", "--all", "--oneline", "-m", f"-S{text}")


def collect_garbage(shop):
    shop.git("reflog", "expire", "--expire=now", "--all")
    shop.git("gc", "-q", "--prune=now")


def test_ignored_files_of_any_size_outlive_a_landing_and_their_size_is_told(shop):
    tree = work_on(shop)
    for path in ("data/notes", "vendor/by_hand.c", "lib/__pycache__/a.pyc"):
        tree.write(path, "own\n")
    sparse_file(tree.root / "data/weights", 300)
    shop.do(land, "yes")
    assert kept(shop) == ["data/notes", "data/weights", "vendor/by_hand.c"] and not tree.root.exists()
    assert "300 MB" in shop.asker.told and "restore 1 --forget" in shop.asker.told
    shop.do(restore, "yes")
    assert (tree.root / "data/weights").stat().st_size == 300_000_000


@pytest.mark.parametrize("by_set_up", [False, True])
@pytest.mark.parametrize("edited", [False, True])
def test_installed_packages_are_kept_only_if_someone_has_written_to_them(shop, by_set_up, edited):
    if by_set_up:
        shop.settings(setup_command="mkdir -p node_modules/dep; echo one > node_modules/dep/a.js")
    shop.claim(*["yes"] * by_set_up)
    tree = shop.worktree()
    tree.commit("Retry (t1)", {AUTH: "retry\n"})
    if not by_set_up:
        tree.write("node_modules/dep/a.js", "one\n")
        tree.write("node_modules/.package-lock.json", "{}")
    tree.write("node_modules/.cache/result", "x")
    if edited:
        os.utime(file := tree.write("node_modules/dep/a.js", "two\n"), (0, file.stat().st_mtime + 1))
    shop.do(land, "yes")
    assert ("node_modules/dep/a.js" in kept(shop)) is edited


def test_the_teardown_runs_with_the_set_ups_port_and_what_it_writes_is_kept(shop, tmp_path):
    said = f"echo $AITBOARD_TASK $AITBOARD_PORT >> {tmp_path}/said"
    shop.settings(setup_command=said, teardown_command=f"{said}; echo rows > data")
    shop.claim("yes", "yes")
    shop.worktree().commit("Retry (t1)", {AUTH: "retry\n"})
    shop.do(abort, "discard")
    up, down = (tmp_path / "said").read_text().splitlines()
    assert up == down and up.startswith("1 2") and kept(shop) == ["data"]


def test_a_teardown_that_is_declined_does_not_run_and_is_named(shop, tmp_path):
    work_on(shop)
    shop.settings(teardown_command=f"touch {tmp_path}/ran")
    shop.do(abort, "discard", "no")
    assert "teardown_command was not confirmed" in shop.asker.told and not (tmp_path / "ran").exists()


def test_what_was_never_committed_is_in_no_ref_and_outlives_garbage_collection(shop):
    tree = work_on(shop)
    tree.write("notes.txt", "staged-word\n")
    tree.git("add", "notes.txt")
    tree.write("notes.txt", "loose-word\n")
    shop.do(abort, "discard")
    assert in_refs(shop, "-word") == "" and in_refs(shop, "retry") != ""
    collect_garbage(shop)
    shop.do(restore, "yes")
    assert (tree.read("notes.txt"), tree.read(AUTH)) == ("loose-word\n", "retry\n")
    assert shop.git("show", f"{saved_works(shop.project)[0].commit}^2:notes.txt") == "staged-word"


def test_a_copy_that_the_first_release_saved_leaves_its_ref_and_is_still_restored(shop):
    tip = shop.git("rev-parse", "HEAD")
    shop.write("notes.txt", "loose-word\n")
    shop.git("add", "notes.txt")
    message = "Saved work of t1\n\nBranch: aitask/t1_task\nBase: main\nReason: discarded\n"
    commit = shop.git("commit-tree", "-m", message, "-p", tip, shop.git("write-tree"))
    shop.git("update-ref", "refs/aitboard/saved/t1/1", commit)
    shop.git("reset", "-q", "--hard")
    assert in_refs(shop, "loose-word") != ""
    assert saved_works(shop.project) == saved_works(shop.project)
    assert in_refs(shop, "loose-word") == ""
    collect_garbage(shop)
    shop.do(restore, "yes")
    assert shop.worktree().read("notes.txt") == "loose-word\n"


def test_clearing_deletes_only_what_the_user_chose(shop):
    shop.task(2)
    shop.settings(test_command="true")
    work_on(shop).write("data/a", "x" * 5000)
    shop.do(land, "yes", "yes")
    work_on(shop, 2, {"b.py": "b\n"})
    shop.do(abort, "discard", id=2)
    with pytest.raises(Declined):
        clear_saved(shop.context(), Scripted("no"))
    assert clear_saved(shop.context(), Scripted("landed")) == "Deleted 1 saved copy, with 5.0 kB besides commits."
    assert [saved.task for saved in saved_works(shop.project)] == ["2"] and kept(shop) == []
