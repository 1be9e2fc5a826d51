"""Cited lines, renames, the inferred view, and the review of evidence in a plan."""

import pytest

from aitboard.checks.code import Code
from aitboard.checks.staleness.inferred import infer
from aitboard.checks.staleness.premise import unreviewed
from aitboard.checks.staleness.premise_facts import check_premises
from support.gits import commit_at

TEXT = "".join(f"line {number}\n" for number in range(1, 31))


def edited(number, new="changed\n", text=TEXT):
    return text.replace(f"line {number}\n", new, 1)


def row(repo, base, reference):
    repo.task(1, premise_baseline=base, file_references=f"[{reference}]")
    snapshot = repo.snapshot()
    (found,) = check_premises(Code(repo.project), snapshot.head, snapshot.backlog.tasks.values())["1"].evidence
    return found


@pytest.fixture
def base(repo):
    return repo.commit("Add", {"a.py": TEXT})


SHIFTED = "new\n" * 15 + TEXT
CASES = {
    "the first line": ([edited(10)], True),
    "the last line": ([edited(12)], True),
    "the second range": ([edited(20)], True),
    "a line removed": ([edited(11, "")], True),
    "a line put inside": ([edited(11, "line 11\nnew\n")], True),
    "the line before": ([edited(9)], False),
    "the line after": ([edited(13)], False),
    "lines put just before and after": ([edited(9, "line 9\nnew\n", edited(12, "line 12\nnew\n"))], False),
    "changed and changed back": ([edited(11), TEXT], True),
    "moved down, changed and changed back": ([SHIFTED, edited(11, text=SHIFTED), SHIFTED], True),
    "moved down, and its old place changed": ([SHIFTED, "new\n" * 10 + "x\n" + "new\n" * 4 + TEXT], False),
    "removed and put back": ([None, TEXT], True),
    "made binary": (["\0" + TEXT], True),
}


@pytest.mark.parametrize("case", CASES)
def test_a_row_says_whether_commits_touched_the_cited_lines(repo, base, case):
    versions, touched = CASES[case]
    for version in versions:
        repo.commit("Edit", {"a.py": version})
    found = row(repo, base, "a.py:10-12^20")
    assert (found.kind, len(found.commits), found.lines_touched) == ("changed", len(versions), touched)


def test_with_no_cited_lines_nothing_is_said_of_them(repo, base):
    repo.commit("Edit", {"a.py": edited(1)})
    assert row(repo, base, "a.py").lines_touched is None


@pytest.mark.parametrize("undone_on", ["main", "side"])
def test_lines_changed_and_changed_back_on_a_parallel_branch_were_touched(repo, base, undone_on):
    repo.git("branch", "side")
    for branch in ("side", "main"):
        repo.git("switch", "-q", branch)
        for version in [edited(11), TEXT] if branch == undone_on else [edited(30)]:
            repo.commit("Edit", {"a.py": version})
    repo.git("merge", "--no-edit", "side")
    assert row(repo, base, "a.py:11").lines_touched is True
    assert row(repo, base, "a.py:5").lines_touched is False


def test_a_branch_that_forked_before_the_baseline_did_not_touch_what_it_merely_lacked(repo, base):
    repo.git("switch", "-q", "-c", "side")
    repo.commit("Edit", {"a.py": edited(29)})
    repo.commit("Edit", {"a.py": edited(30)})
    repo.git("switch", "-q", "main")
    later = repo.commit("Edit", {"a.py": edited(11)})
    repo.git("merge", "--no-edit", "side")
    assert row(repo, later, "a.py:11").lines_touched is False


def test_a_deleted_file_is_followed_through_its_renames(repo, base):
    repo.commit("Move (t5)", {"a.py": None, "lib/é b.py": edited(30)})
    repo.commit("Move again (t6)", {"lib/é b.py": None, "c.py": edited(30)})
    found = row(repo, base, "a.py:1-5")
    assert (found.kind, found.tasks, found.renamed_to, found.lines_touched) == ("deleted", ("5",), "c.py", False)
    assert row(repo, base, "a.py:30").lines_touched is True


def test_a_file_that_was_renamed_and_then_removed_moved_nowhere(repo, base):
    repo.commit("Move", {"a.py": None, "b.py": TEXT})
    repo.commit("Drop", {"b.py": None, "unrelated.py": "x"})
    found = row(repo, base, "a.py:1")
    assert (found.renamed_to, found.lines_touched) == (None, True)


def inferred(repo, **fields):
    repo.task(1, body="See lib/a.py, still.py, old/gone.py, lib/new.py and lib/typo.py.\n## Inbox\nlib/b.py", **fields)
    snapshot, context = repo.snapshot(), repo.context()
    task, head = snapshot.backlog.tasks["1"], snapshot.head
    named = context.admission.named_ever(snapshot, task)
    return infer(task, named, context.code.files(head).files, context.code.history(head))


def test_the_inferred_view_has_the_named_files_and_their_commits_since_creation(repo, monkeypatch):
    files = dict.fromkeys(["lib/a.py", "lib/b.py", "lib/still.py", "old/gone.py"], "x")
    then = commit_at(repo, monkeypatch, "2020-01-01 10:00", "Add", files)
    changes = {"lib/a.py": "y", "lib/b.py": "y", "lib/new.py": "z", "old/gone.py": None}
    commit_at(repo, monkeypatch, "2020-03-01 10:00", "Edit (t5)", changes)
    view = inferred(repo, created_at="2020-02-01 10:00")
    assert sorted(view.files) == ["lib/a.py", "lib/new.py", "lib/still.py", "old/gone.py"]
    assert [(r.kind, r.path) for r in view.moved] == [
        ("deleted", "old/gone.py"),
        ("changed", "lib/a.py"),
        ("added", "lib/new.py"),
    ]
    assert (view.creation.id, view.checked) == (then, repo.head)
    undated = inferred(repo)
    assert (undated.files, undated.moved, undated.since) == (view.files, (), None)


@pytest.mark.parametrize(
    ("body", "missing"),
    [
        ("## Evidence review\n- `a.py`: still fine\n- lib/a.py was split", []),
        ("## Evidence review\n### a.py\nStill fine\n### lib/a.py\nSplit", []),
        ("## Evidence review\n```sh\n# run it\n```\n- a.py: fine\n- lib/a.py: fine", []),
        ("## Evidence review\n- lib/a.py: fine\n- a.pyc: fine", ["a.py"]),
        ("## Evidence review\n- a.py\n- lib/a.py: fine", ["a.py"]),
        ("## Evidence review\n- a.py: fine\n## Steps\n- Edit lib/a.py", ["lib/a.py"]),
        ("**Evidence review**\n- a.py: fine\n## Steps\n- Edit lib/a.py", ["lib/a.py"]),
        ("Premise review:\n- a.py: fine\n- lib/a.py: fine", []),
        ("1. Reviewed a.py; it still fits\n2. Edit lib/a.py, and ask for a review", ["lib/a.py"]),
        ("## Preview pane\n- Edit a.py and lib/a.py", ["a.py", "lib/a.py"]),
    ],
)
def test_a_row_is_reviewed_where_a_review_section_names_it_and_comments(body, missing):
    assert unreviewed(body, ["a.py", "lib/a.py"]) == missing
