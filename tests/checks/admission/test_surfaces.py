import pytest

from aitboard.checks.admission.result import Gap, Source
from support.flights import FILES, flying, lay_out, planned, survey, worktree
from support.forms import decomposed


@pytest.fixture
def shop(repo):
    return lay_out(repo)


def surface(repo):
    return survey(repo).surface("1")


def sources(repo):
    return {path: touch.source for path, touch in surface(repo).files.items()}


def observed(repo):
    return {
        path: touch.why.split()[0] for path, touch in surface(repo).files.items() if touch.source is Source.OBSERVED
    }


def test_prose_tells_planned_from_mentioned_and_keeps_the_line(shop):
    planned(shop, 1, prose="# Plan\n\n1. Update the check in lib/auth.py\n2. Do not touch lib/cart.py", body="Makefile")
    assert sources(shop) == {"lib/auth.py": "planned", "lib/cart.py": "mentioned"}
    touch = surface(shop).files["lib/auth.py"]
    assert (touch.line_number, touch.why) == (3, "1. Update the check in lib/auth.py")


def test_once_a_plan_declares_its_edits_its_prose_only_mentions(shop):
    planned(shop, 1, "lib/cart.py", prose="Update lib/auth.py and lib/cart.py")
    assert sources(shop) == {"lib/auth.py": "mentioned", "lib/cart.py": "declared"}


@pytest.mark.parametrize("heading", ["## Inbox", "## Gate Runs", "## gate runs (2)"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_with_no_plan_the_tasks_own_text_and_references_describe_it(shop, heading, newline):
    body = f"## Inbox page\nFix auth.py\n{heading}\nlib/cart.py".replace("\n", newline)
    shop.task(1, body=body, file_references="[Makefile:3, lib/deep, aitasks/t2_a.md, 010]")
    assert sources(shop) == dict.fromkeys(["lib/auth.py", "Makefile", "lib/deep/pay.py"], "described")


@pytest.mark.parametrize(
    ("entry", "files", "future"),
    [
        ("./lib\\auth.py:3-9", ["lib/auth.py"], None),
        ("lib/new.py", ["lib/new.py"], None),
        ("lib/", ["lib/auth.py", "lib/cart.py", "lib/deep/pay.py"], "lib/x/new.c"),
        ("lib/*.py", ["lib/auth.py", "lib/cart.py"], "lib/new.py"),
        ("lib/**/p*.py", ["lib/deep/pay.py"], "lib/a/b/pin.py"),
        ("*.md", ["docs/guide.md", "README.md"], "lib/notes.md"),
        ("lib/{auth,cart}.py", ["lib/auth.py", "lib/cart.py"], None),
        ("web/[id]/page.tsx", ["web/[id]/page.tsx"], None),
        ("web/[id]", ["web/[id]/page.tsx"], "web/[id]/new.tsx"),
        ("web/[id]/*.tsx", ["web/[id]/page.tsx"], "web/[id]/new.tsx"),
        (decomposed("café"), ["café/menu.rb"], "café/new.rb"),
    ],
)
def test_declared_edits_are_paths_folders_or_globs(shop, entry, files, future):
    planned(shop, 1, entry, "aiplans/p1_task.md")
    found = surface(shop)
    assert (sorted(found.files), found.gap) == (sorted(files), None)
    assert future is None or found.touch(future).source is Source.DECLARED
    assert found.touch("library/other.c") is None


def test_a_dot_declares_everything(shop):
    planned(shop, 1, ".")
    assert set(FILES) < set(surface(shop).files)


@pytest.mark.parametrize("entry", ["*a" * 20, "{a,b}" * 12, "a/" * 600], ids=["stars", "braces", "length"])
def test_an_entry_that_is_too_costly_is_a_gap_and_not_passed_over(shop, entry):
    planned(shop, 1, "lib/auth.py", entry)
    found = surface(shop)
    assert (found.gap, list(found.files)) == (Gap.UNREADABLE, ["lib/auth.py"])
    assert found.detail.startswith("aiplans/p1_task.md:2: over ")


def test_observed_is_all_that_the_worktree_changed_since_it_forked(shop):
    flying(shop, 1, "docs/guide.md")
    work = worktree(shop, 1)
    work.commit("Work (t1)", {"lib/auth.py": "x", "aiplans/p1_task.md": "x"})
    work.git("mv", "Makefile", "é file")
    work.write("lib/cart.py", "x")
    work.write("new/deep/file.c", "x")
    work.write("ignored.log", "x")
    (work.root / "aitasks").symlink_to("../../aitasks")
    (work.root / ".aitask-data").symlink_to("../../.aitask-data")
    shop.commit("Meanwhile", {"lib/deep/pay.py": "x"})
    assert observed(shop) == {
        "lib/auth.py": "committed",
        "Makefile": "staged",
        "é file": "staged",
        "lib/cart.py": "unstaged",
        "new/deep/file.c": "untracked",
    }
    assert sources(shop)["docs/guide.md"] == "declared"


def test_what_a_branch_merged_in_or_has_landed_is_not_its_own(shop):
    work = worktree(shop, 1)
    work.commit("Work", {"lib/auth.py": "x"})
    shop.commit("Meanwhile", {"lib/cart.py": "x"})
    work.git("merge", "--no-edit", "main")
    assert observed(shop) == {"lib/auth.py": "committed"}
    shop.git("merge", "aitask/t1_task")
    assert observed(shop) == {}


def test_a_branch_with_no_worktree_is_observed_also_on_origin(shop):
    shop.add_origin()
    other = shop.clone("other")
    other.commit("Work", {"lib/auth.py": "x"})
    other.git("push", "-q", "origin", "HEAD:refs/heads/aitask/t1_task", "HEAD:refs/heads/aitask/t12_task")
    shop.git("fetch", "-q")
    assert observed(shop) == {"lib/auth.py": "committed"}


@pytest.mark.parametrize("checked_out", ["aitask/t1_task", "older"])
def test_the_fork_is_found_whichever_branch_the_main_checkout_is_on(shop, checked_out):
    shop.git("branch", "older", "HEAD~")
    shop.git("switch", "-q", "-c", "aitask/t1_task")
    shop.commit("Work", {"lib/auth.py": "x"})
    shop.git("switch", "-q", checked_out)
    assert observed(shop) == {"lib/auth.py": "committed"}


def test_the_fork_is_from_the_profiles_base_branch(shop):
    shop.git("switch", "-q", "-c", "dev")
    shop.commit("On dev", {"lib/cart.py": "x"})
    worktree(shop, 1).commit("Work", {"lib/auth.py": "x"})
    shop.git("switch", "-q", "main")
    shop.profile(base_branch="dev")
    assert observed(shop) == {"lib/auth.py": "committed"}


@pytest.mark.parametrize("options", [["--detach"], ["-b", "feature"]])
def test_a_tasks_worktree_is_observed_whatever_its_branch_is_called(shop, options):
    shop.git("worktree", "add", "-q", *options, "aiwork/t1_task")
    shop.write("aiwork/t1_task/lib/auth.py", "x")
    assert observed(shop) == {"lib/auth.py": "unstaged"}


def test_looking_at_a_worktree_does_not_write_its_index(shop):
    work = worktree(shop, 1)
    work.write("lib/auth.py", work.read("lib/auth.py"))
    index = shop.root / ".git/worktrees/t1_task/index"
    before = index.stat()
    assert observed(shop) == {}
    assert (index.stat().st_ino, index.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_one_checker_follows_changes_to_the_plan_the_description_and_head(shop):
    context = shop.context()

    def files():
        return sorted(context.admission.survey(context.reader.read()).surface("1").files)

    for name in ("auth", "cart"):
        shop.task(1, body=f"Fix {name}.py")
        assert files() == [f"lib/{name}.py"]
    shop.plan(1, "", edits=["docs"])
    assert files() == ["docs/guide.md"]
    shop.commit("More", {"docs/more.md": "x"})
    assert files() == ["docs/guide.md", "docs/more.md"]
