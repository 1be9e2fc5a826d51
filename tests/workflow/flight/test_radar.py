"""The radar's warnings beyond shared files, and how little it redoes after a save."""

import pytest

from aitboard.checks.admission.radar import Radar
from aitboard.store.vcs.merging import trials
from aitboard.store.vcs.worktree.snapshots import capture_all
from aitboard.store.vcs.worktree.watch_lists import folders_to_watch
from aitboard.workflow.flight.outside_threats import threat_text
from aitboard.workflow.flight.radar import read_radar
from aitboard.workflow.live.watching import git_stamp
from aitboard.workflow.live.worktree_watcher import WorktreeWatcher
from support.flights import TEXT, lay_out, worktree
from support.gits import WrappedGit
from support.waiting import wait_for

PRICES = "def net_price(x):\n    return x * 2\n\n\ndef total(x):\n    return x + 1\n"


@pytest.fixture
def shop(repo):
    lay_out(repo).commit("Add prices", {"lib/prices.py": PRICES, ".gitignore": "aiwork/\nnode_modules/\n*.log\n"})
    return repo


def start(shop, *ids):
    for id in ids:
        shop.task(id, status="Implementing")
    shop.commit("Claim")
    return [worktree(shop, id) for id in ids]


def warnings(shop):
    return [threat_text(each) for each in read_radar(shop.context(), shop.snapshot()).threats]


def land(shop, id):
    shop.git("merge", "-q", "--no-edit", f"aitask/t{id}_task")
    shop.task(id, status="Done")


def test_a_conflict_is_still_shown_after_the_rival_has_landed(shop):
    one, two = start(shop, 1, 2)
    one.commit("Work", {"lib/auth.py": TEXT.replace("line 2\n", "one\n")})
    two.write("lib/auth.py", TEXT.replace("line 2\n", "two\n"))
    assert warnings(shop) == []
    land(shop, 1)
    assert warnings(shop) == ["t2 would conflict with main in lib/auth.py"]
    assert read_radar(shop.context(), shop.snapshot()).progress["2"].alert[0] == "conflicts with main"
    two.write("lib/auth.py", TEXT.replace("line 20\n", "two\n"))
    assert warnings(shop) == []


def test_a_renamed_function_that_another_task_starts_to_use_is_named_before_and_after_it_lands(shop):
    one, two = start(shop, 1, 2)
    one.commit("Rename", {"lib/prices.py": PRICES.replace("net_price", "price_of")})
    two.write("lib/report.py", "from .prices import net_price\n\nprint(net_price(1))\n")
    use = "but t2 has started to use it in lib/report.py"
    assert warnings(shop) == [f"t1 has renamed net_price in lib/prices.py to price_of, {use}"]
    land(shop, 1)
    assert warnings(shop) == [f"the base branch has removed net_price from lib/prices.py, {use}"]


@pytest.mark.parametrize(
    ("path", "before", "user", "text"),
    [
        ("a/cart.ts", "export function sumUp() {}\n", "b/page.tsx", "import { sumUp } from '../a/cart'\n"),
        ("a/cart.go", "package a\nfunc Sum() {}\n", "a/page.go", "package a\nfunc page() { Sum() }\n"),
        ("a/cart.rs", "pub const MAX_ITEMS: u8 = 1;\n", "a/page.rs", "fn page() -> u8 { MAX_ITEMS }\n"),
        ("a/lib.sh", "say_hi() { echo hi; }\n", "a/run.sh", "say_hi\n"),
        ("a/cart.py", "class Cart:\n    def size(self): ...\n", "b/page.py", "from a import cart\nx.size()\n"),
    ],
)
def test_a_deleted_file_breaks_the_new_users_of_its_names(shop, path, before, user, text):
    shop.commit("Add", {path: before})
    one, two = start(shop, 1, 2)
    (one.root / path).unlink()
    two.write(user, text)
    assert [warning.endswith(f"use it in {user}") for warning in warnings(shop)] == [True]


@pytest.mark.parametrize(
    ("theirs", "mine"),
    [
        ({"lib/prices.py": ""}, {"lib/report.py": "total = 1\nprint(total)\n"}),
        ({"lib/prices.py": ""}, {"lib/report.py": "# Unlike net_price(), this is gross.\n"}),
        ({"lib/prices.py": ""}, {"lib/report.py": "def net_price(): ...\nnet_price()\n"}),
        ({"lib/prices.py": ""}, {"web/a.js": "net_price()\n", "docs/a.md": "Call `net_price()`.\n"}),
        (
            {"lib/prices.py": "from .money import net_price, total\n", "lib/money.py": PRICES},
            {"a.py": "prices.net_price()\n"},
        ),
        ({"lib/prices.py": PRICES.replace("* 2", "* 3")}, {"lib/report.py": "net_price(1)\n"}),
    ],
    ids=["a variable", "a comment", "its own", "another language", "moved and imported", "only changed"],
)
def test_a_word_that_does_not_stand_for_a_removed_name_gives_no_warning(shop, theirs, mine):
    for work, files in zip(start(shop, 1, 2), (theirs, mine), strict=True):
        work.commit("Work", files)
    assert warnings(shop) == []


def test_a_save_redoes_only_the_merges_of_its_own_task_in_one_batch(shop, monkeypatch):
    works = start(shop, 1, 2, 3, 4)
    for number, work in enumerate(works):
        work.write("lib/auth.py", TEXT.replace(f"line {5 * number + 1}\n", "changed\n"))
    context, radar, snapshot = shop.context(), Radar(), shop.snapshot()
    survey = context.admission.survey(snapshot)
    assert [each.trial.conflicts for each in radar.sweep(survey).collisions] == [()] * 6
    batches = []
    monkeypatch.setattr(
        "aitboard.checks.admission.readings.trial_merges",
        lambda project, pairs: batches.append(len(pairs)) or trials.trial_merges(project, pairs),
    )
    works[3].write("lib/auth.py", TEXT.replace("line 1\n", "other\n"))
    works[0].write("build.log", "Git ignores this.\n")
    swept = radar.sweep(context.admission.survey(snapshot, survey, [works[0].root, works[3].root]))
    assert [(each.one, each.other) for each in swept.collisions if each.likely_clash] == [("1", "4")]
    assert [size for size in batches if size] == [3]


def test_a_capture_holds_what_a_commit_in_the_worktree_would(shop):
    shop.commit("Ask for CRLF", {".gitattributes": "*.txt text eol=crlf\n"})
    (work,) = start(shop, 1)
    work.write('odd "name"\n é.txt', "one\r\ntwo\r\n")
    work.write("run.sh", "true\n").chmod(0o755)
    (work.root / "link").symlink_to("Makefile")
    (work.root / "Makefile").unlink()
    work.write("Makefile/inside", "a file became a folder\n")
    reading = shop.context().admission.survey(shop.snapshot()).readings["1"]
    refs = shop.git("for-each-ref")
    (made,) = capture_all(shop.project, [(reading.workspace, list(dict(reading.work.uncommitted)))])
    assert shop.git("for-each-ref") == refs
    tree = shop.project.git.run("rev-parse", f"{made.commit}^{{tree}}", env=made.store.env).text
    assert tree == shop.git("rev-parse", f"{work.commit()}^{{tree}}")


def test_a_git_that_cannot_merge_in_batches_merges_one_pair_at_a_time(shop, tmp_path, monkeypatch):
    for work in start(shop, 1, 2):
        work.write("lib/auth.py", work.root.name)
    WrappedGit(tmp_path, monkeypatch, merge_tree='case "$*" in *--stdin*) exit 129;; esac')
    assert read_radar(shop.context(), shop.snapshot()).collisions[0].trial.conflicts == ("lib/auth.py",)


def test_ignored_folders_are_not_watched_and_new_ones_are(shop):
    (work,) = start(shop, 1)
    work.write("web/node_modules/left/pad.js", "")
    work.write("logs/a.log", "")
    watched = folders_to_watch(work.root)
    assert str(work.root / "logs") in watched and not any("node_modules" in folder for folder in watched)
    seen = []
    watcher = WorktreeWatcher(lambda: [work.root], seen.extend)
    watcher.start()
    try:
        wait_for(lambda: seen)
        (work.root / "new/deep").mkdir(parents=True)
        wait_for(lambda: str(work.root / "new/deep") in watcher.folders[work.root])

        def is_heard():
            heard = len(seen)
            work.write("new/deep/a.py", str(heard))
            return heard > 6

        wait_for(is_heard)
    finally:
        watcher.stop()


def test_the_stamp_follows_a_base_branch_in_a_folder_on_any_remote(shop):
    for ref in ("refs/heads/release/2", "refs/remotes/team/release/2"):
        shop.git("update-ref", ref, "HEAD~1")
        before = git_stamp(shop.project, "main", ["release/2"], "team")
        shop.git("update-ref", ref, "HEAD")
        assert git_stamp(shop.project, "main", ["release/2"], "team") != before
