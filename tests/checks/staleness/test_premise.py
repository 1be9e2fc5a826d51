import shutil

import pytest

from aitboard.checks.code import Code
from aitboard.checks.staleness import premise_report
from aitboard.checks.staleness.premise_facts import check_premise, check_premises
from aitboard.checks.staleness.premise_result import Decision, Skip
from support.gits import FAIL, HANG, WrappedGit, lose_object
from support.repos import Repo


def check(repo, base, references="[a.py]", **fields):
    repo.task(1, **{"premise_baseline": f"{base} @ 2020-01-01 10:00", "file_references": references, **fields})
    snapshot = repo.snapshot()
    return check_premise(Code(repo.project), snapshot.head, snapshot.backlog.tasks["1"])


def rows(premise):
    assert (premise.decision is Decision.ASK_STALE) == bool(premise.evidence)
    return [(row.kind, row.path, len(row.commits), row.tasks) for row in premise.evidence]


@pytest.fixture
def base(repo):
    return repo.commit("Add", {"a.py": "one\n", "b.py": "two\n", "lib/c.py": "three\n"})


def test_files_that_no_commit_touched_are_fresh_whatever_their_age_or_uncommitted_state(repo, base):
    head = repo.commit("Other (t9)", {"b.py": "changed"})
    repo.write("a.py", "not committed")
    premise = check(repo, base.upper(), "[a.py, lib]")
    assert (premise.decision, premise.reason) == (Decision.FRESH, "the watched files did not change")
    assert (premise.baseline, premise.checked, premise.watched) == (base, head, ("a.py", "lib"))


def test_commits_count_even_if_they_cancel_out(repo, base):
    repo.commit("Try (t5)", {"a.py": "other\n"})
    repo.commit("Undo (t6_2, t5)", {"a.py": "one\n"})
    assert rows(check(repo, base, "[a.py, ./a.py]")) == [("changed", "a.py", 2, ("5", "6_2"))]


def test_a_deleted_file_names_the_task_commit_and_subject_that_removed_it(repo, base):
    repo.commit("Edit (t4)", {"a.py": "other\n"})
    remover = repo.commit("Drop it (t5)", {"a.py": None})
    premise = check(repo, base)
    assert rows(premise) == [("deleted", "a.py", 2, ("5",))]
    assert premise_report.says(premise.evidence[0]) == f"by t5 in {remover[:7]}: Drop it (t5)"


@pytest.mark.parametrize("deleted_on", ["main", "side"])
def test_an_edit_on_a_parallel_branch_is_not_taken_for_the_removal(repo, base, deleted_on):
    repo.git("branch", "side")
    for branch in ("side", "main"):
        repo.git("switch", "-q", branch)
        repo.commit(*(("Drop (t5)", {"a.py": None}) if branch == deleted_on else ("Edit (t6)", {"a.py": "x"})))
    repo.git("merge", "-s", "ours", "--no-commit", "side")
    (repo.root / "a.py").unlink(missing_ok=True)
    repo.commit("Merge")
    assert rows(check(repo, base)) == [("deleted", "a.py", 2, ("5",))]


def test_a_file_absent_at_the_baseline_is_added_also_if_it_is_gone_again(repo, base):
    repo.commit("New (t5)", {"new.py": "x", "brief.py": "y"})
    repo.commit("Gone (t6)", {"brief.py": None})
    assert rows(check(repo, base, "[new.py, brief.py]")) == [
        ("added", "new.py", 1, ("5",)),
        ("added", "brief.py", 2, ("5", "6")),
    ]


def test_a_file_that_no_commit_touched_never_existed_even_if_it_is_on_disk(repo, base):
    repo.write("untracked.py", "x")
    assert rows(check(repo, base, "[untracked.py]")) == [("never_existed", "untracked.py", 0, ())]


def test_invalid_references_are_rows_with_the_entry_as_typed(repo, base):
    premise = check(repo, base, '[a.py, 010, on, null, "", /etc/x, ../x, {k: v}, 010]')
    typed = ["010", "on", "null", "", "/etc/x", "../x", "{k: v}"]
    assert rows(premise) == [("invalid_reference", text, 0, ()) for text in typed]


def test_a_file_deleted_at_or_before_the_baseline_gives_no_row(repo, base):
    later = repo.commit("Drop", {"a.py": None})
    assert check(repo, later, "[a.py, b.py]").decision is Decision.FRESH
    assert check(repo, later).skip is Skip.SCOPE_DELETED


@pytest.mark.parametrize(
    ("fields", "skip"),
    [
        ({"status": "Implementing"}, Skip.NOT_READY),
        ({"status": "Postponed"}, Skip.NOT_READY),
        ({"issue_type": "Manual_Verification"}, Skip.MANUAL_VERIFICATION),
        ({"premise_baseline": "", "verification_baseline": "BASE"}, Skip.NO_BASELINE),
        ({"premise_baseline": "HEAD"}, Skip.INVALID_BASELINE),
        ({"premise_baseline": "abc1234 @ 2020-01-01 10:00"}, Skip.INVALID_BASELINE),
        ({"premise_baseline": "[BASE]"}, Skip.INVALID_BASELINE),
        ({"premise_baseline": "1" * 40}, Skip.NOT_AN_ANCESTOR),
        ({"file_references": "[]", "anchor": "5"}, Skip.EMPTY_SCOPE),
        ({"file_references": "[]", "verifies": "[6]"}, Skip.EMPTY_SCOPE),
    ],
)
def test_everything_else_is_skipped_with_its_reason(repo, base, fields, skip):
    repo.commit("Edit (t5)", {"a.py": "x"})
    repo.commit("Notes (t6)", {"aiplans/p6_a.md": "x"})
    premise = check(repo, base, **{key: value.replace("BASE", base) for key, value in fields.items()})
    assert (premise.decision, premise.skip, premise.evidence) == (Decision.SKIP, skip, ())
    assert premise.reason in premise_report.premise_lines(premise)[0].text


def test_a_baseline_that_history_left_behind_is_skipped(repo, base):
    repo.git("commit", "-q", "--amend", "-m", "Rewritten")
    assert check(repo, base).skip is Skip.NOT_AN_ANCESTOR


def test_with_no_commits_every_baseline_is_skipped(tmp_path):
    assert check(Repo.create(tmp_path / "new"), "1" * 40).skip is Skip.NOT_AN_ANCESTOR


def test_a_shallow_clone_skips_what_is_cut_off_and_does_not_guess_at_its_first_commit(repo, base):
    edge = repo.commit("Edge (t5)", {"a.py": "x"})
    repo.commit("Edit (t6)", {"b.py": "x"})
    shallow = Repo(repo.root.with_name("shallow"))
    repo.git("clone", "-q", "--depth=2", repo.root.as_uri(), shallow.root)
    assert check(shallow, base).skip is Skip.NOT_AN_ANCESTOR
    assert rows(check(shallow, edge, "[]", verifies="[5]")) == [("unchecked", "t5", 0, ())]


def test_sha256_and_a_detached_head_are_checked_like_any_other(tmp_path):
    repo = Repo.create(tmp_path / "shop", "--object-format=sha256")
    base = repo.commit("Add", {"a.py": "1\n2\n", "b.py": "moves\n"})
    repo.git("switch", "-q", "--detach")
    repo.commit("Edit", {"a.py": "1\nx\n", "b.py": None, "c.py": "moves\n"})
    found = check(repo, base, "[a.py:1, b.py]").evidence
    assert [(r.kind, r.lines_touched, r.renamed_to) for r in found] == [
        ("deleted", None, "c.py"),
        ("changed", False, None),
    ]


def test_paths_are_literal_and_never_patterns(repo, base):
    start = repo.commit("Add", {"[a].py": "x", "é 直.py": "x", "-n": "x"})
    repo.commit("Edit", {"a.py": "y", "é 直.py": "y"})
    assert rows(check(repo, start, '["[a].py", "*.py", "e\u0301 直.py", -n, ":(glob)a.py"]')) == [
        ("changed", "é 直.py", 1, ()),
        ("never_existed", "*.py", 0, ()),
        ("never_existed", ":(glob)a.py", 0, ()),
    ]


def test_a_folder_stands_for_all_under_it(repo, base):
    repo.commit("Beside (t4)", {"lib.py": "x"})
    repo.commit("Inside (t5)", {"lib/new/d.py": "x", "lib/c.py": "y"})
    assert rows(check(repo, base, "[lib/]")) == [("changed", "lib", 1, ("5",))]
    assert check(repo, base, "[lib:1-2]").evidence[0].lines_touched is None
    repo.commit("Drop (t6)", {"lib/new/d.py": None, "lib/c.py": None})
    assert rows(check(repo, base, "[lib]")) == [("deleted", "lib", 2, ("6",))]


@pytest.mark.parametrize("cited", ["vendor", "vendor/a.py", "vendor/deep/a.py"])
def test_a_submodule_that_moved_is_changed_and_stands_for_its_files(repo, cited):
    heads = []
    for digit in "12":
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},vendor")
        repo.git("commit", "-q", "-m", "Bump")
        heads.append(repo.head)
    assert rows(check(repo, heads[0], f"[{cited}:1]")) == [("changed", "vendor", 1, ())]
    assert check(repo, heads[1], f"[{cited}]").decision is Decision.FRESH


def test_a_path_below_an_ordinary_file_never_existed(repo, base):
    assert rows(check(repo, base, "[a.py/b.py]")) == [("never_existed", "a.py/b.py", 0, ())]


def test_a_merge_counts_only_where_it_changed_the_path_against_all_its_parents(repo, base):
    repo.git("switch", "-q", "-c", "side")
    repo.commit("Side (t5)", {"a.py": "side\n"})
    repo.git("switch", "-q", "main")
    forked = repo.commit("Main (t6)", {"other.py": "x"})
    repo.git("merge", "--no-commit", "side")
    repo.commit("Merge (t7)", {"b.py": "slipped in\n"})
    for start in (base, forked):
        assert rows(check(repo, start, "[a.py, b.py]")) == [
            ("changed", "a.py", 1, ("5",)),
            ("changed", "b.py", 1, ("7",)),
        ]


def test_verifies_gives_the_files_of_that_task_and_its_children_without_task_data(repo, base):
    repo.commit("Parent (t42)", {"p.py": "x", "aitasks/x.txt": "x", "aiplans/x": "x", ".aitask-gates/x": "x"})
    repo.commit("Child (t42_3)", {"c.py": "x"})
    start = repo.commit("Stranger (t423)", {"s.py": "x"})
    repo.commit("Later (t9)", dict.fromkeys(["p.py", "c.py", "s.py", "aiplans/x"], "y"))
    assert [row[1] for row in rows(check(repo, start, "[]", verifies="[42]"))] == ["c.py", "p.py"]
    assert [row[1] for row in rows(check(repo, start, "[]", verifies="[42_3]"))] == ["c.py"]
    assert check(repo, start, "[a.py]", verifies="[42, 99]").decision is Decision.FRESH


def test_a_verified_task_with_no_commits_is_unchecked_beside_the_other_rows(repo, base):
    repo.commit("Edit (t5)", {"a.py": "x"})
    assert rows(check(repo, base, "[]", verifies="[5, 5_1]")) == [
        ("changed", "a.py", 1, ("5",)),
        ("unchecked", "t5_1", 0, ()),
    ]


@pytest.mark.parametrize(
    ("misbehaviour", "cause"),
    [
        ({"log": FAIL}, "on fire"),
        ({"cat_file": FAIL}, "on fire"),
        ({"cat_file": "echo; exit"}, "cat-file failed"),
        ({"log": HANG}, "did not finish"),
    ],
)
def test_a_history_query_that_fails_is_unchecked_with_the_cause(repo, base, tmp_path, monkeypatch, misbehaviour, cause):
    repo.task(1, premise_baseline=base, file_references="[a.py, b.py]")
    snapshot = repo.snapshot()
    WrappedGit(tmp_path, monkeypatch, **misbehaviour)
    if cause == "did not finish":
        monkeypatch.setenv("AITBOARD_GIT_TIMEOUT", "0.05")
    premise = check_premise(Code(snapshot.project), snapshot.head, snapshot.backlog.tasks["1"])
    assert rows(premise) == [("unchecked", "a.py", 0, ()), ("unchecked", "b.py", 0, ())]
    assert cause in premise.evidence[0].cause
    assert premise_report.label(premise)[0] == "unchecked"


@pytest.mark.parametrize(("lost", "kinds"), [("HEAD:lib", ["unchecked"]), ("HEAD:lib/c.py", [])])
def test_a_lost_object_is_not_taken_for_a_deleted_file(repo, base, lost, kinds):
    repo.task(1, premise_baseline=base, file_references="[lib/c.py]")
    code, task = Code(repo.project), repo.snapshot().backlog.tasks["1"]
    code.history(base)
    lose_object(repo, lost)
    assert [row.kind for row in check_premise(code, base, task).evidence] == kinds


def test_the_number_of_git_processes_does_not_grow_with_the_number_of_tasks(repo, tmp_path, monkeypatch):
    repo.commit("Add", {f"{folder}/{n}.py": f"{folder}\n{n}\n" for n in range(12) for folder in ("edit", "move")})
    for n in range(12):
        repo.task(n, premise_baseline=repo.head, file_references=f"[edit/{n}.py:1, move/{n}.py:1, never/{n}.py]")
        repo.commit("Edit", {f"edit/{n}.py": "edit\nx\n", f"move/{n}.py": None, f"moved/{n}.py": f"move\n{n}\n"})
        repo.commit("Edit again", {f"edit/{n}.py": "edit\ny\n"})
    snapshot, git = repo.snapshot(), WrappedGit(tmp_path, monkeypatch)

    def processes(ids):
        shutil.rmtree(snapshot.project.state / "cache", ignore_errors=True)
        found, tasks = {}, [snapshot.backlog.tasks[str(id)] for id in ids]
        runs = git.runs_of(lambda: found.update(check_premises(Code(snapshot.project), snapshot.head, tasks)))
        assert {len(premise.evidence) for premise in found.values()} == {3}
        return runs

    assert 0 < processes(range(12)) == processes([0, 11])
