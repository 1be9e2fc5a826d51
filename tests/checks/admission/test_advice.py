"""What is built on the checker: the radar, the pre-claim assessment, and what to start next."""

import time

import pytest

from aitboard.checks.admission import radar
from aitboard.checks.admission.assess import Recommendation, assess, assessment_lines
from aitboard.checks.admission.suggest import suggest
from aitboard.store.vcs.merging.merges import Trial
from support.flights import TEXT, flying, lay_out, planned, survey, worktree
from support.gits import FAIL, WrappedGit, ended_pid, lock_text, put_locks


@pytest.fixture
def shop(repo):
    return lay_out(repo)


def collision(repo):
    (found,) = radar.Radar().sweep(survey(repo)).collisions
    return found


def test_the_radar_has_each_conflicting_pair_once_and_no_dead_or_old_claim(shop):
    for id in (1, 2, 4, 5):
        flying(shop, id, "lib/auth.py")
    flying(shop, 3, "Makefile", prose="See lib/auth.py")
    put_locks(shop, {"4": lock_text(4, pid=ended_pid()), "5": lock_text(5, at=time.time() - 15 * 86400)})
    found = collision(shop)
    assert (str(found), found.trial) == ("t1 and t2 both edit lib/auth.py", None)
    assert [overlap.task for overlap in found.seen_from("2").overlaps] == ["1"]


@pytest.fixture
def pair(shop):
    for id in (1, 2):
        shop.task(id, status="Implementing")
    one, two = worktree(shop, 1), worktree(shop, 2)
    one.commit("Work", {"lib/auth.py": TEXT.replace("line 2\n", "one\n")})
    two.write("lib/auth.py", TEXT.replace("line 29\n", "two\n"))
    return one, two


def test_a_trial_merge_says_whether_git_would_really_conflict_and_touches_nothing(shop, pair):
    def state():
        files = (path for path in shop.root.rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in files}

    assert collision(shop).trial == Trial()
    pair[1].write("lib/auth.py", TEXT.replace("line 2\n", "two\n"))
    for work in pair:
        work.write("né w.py", work.root.name)
    before = state()
    assert collision(shop).trial == Trial(("lib/auth.py", "né w.py"))
    assert state() == before


@pytest.mark.parametrize(
    ("answer", "cause"),
    [("echo 'usage: git merge-tree <base-tree>' >&2; exit 129", "usage: git merge-tree"), (FAIL, "on fire")],
)
def test_a_trial_merge_that_git_cannot_make_says_why(shop, pair, tmp_path, monkeypatch, answer, cause):
    WrappedGit(tmp_path, monkeypatch, merge_tree=answer)
    assert cause in radar.trial_line(collision(shop).trial).text


def assessed(repo, id="1"):
    context = repo.context()
    snapshot = context.reader.read_with_origin()
    return assess(context.admission, snapshot, snapshot.backlog.tasks[id])


@pytest.mark.parametrize(
    ("id", "edit", "fields", "grade", "reason"),
    [
        (2, "lib/auth.py", {}, "overlaps", "both concern lib/auth.py"),
        (2, "Makefile", {"prose": "See lib/auth.py"}, "adjacent", "both name lib/auth.py"),
        (2, "lib/cart.py", {}, "adjacent", "both work in lib/"),
        (2, "tests/test_auth.py", {}, "adjacent", "a file and its test"),
        ("1_2", "Makefile", {}, "adjacent", "both belong to t1"),
        (2, "Makefile", {"anchor": "t77"}, "adjacent", "topic of t77"),
        (2, "docs/guide.md", {}, "unrelated", "docs/guide.md"),
    ],
)
def test_each_task_in_flight_is_graded_with_a_concrete_reason(shop, id, edit, fields, grade, reason):
    shop.task(1, body="Fix lib/auth.py", anchor=77 if "anchor" in fields else "")
    flying(shop, id, edit, **fields)
    assessment = assessed(shop)
    (graded,) = assessment.grades
    assert (graded.task, graded.grade) == (str(id), grade)
    assert reason in graded.reason
    assert assessment.recommendation is (Recommendation.RECONSIDER if grade == "overlaps" else Recommendation.GO_AHEAD)
    assert any(assessment.admission.verdict in line.text for line in assessment_lines(assessment))


def test_files_that_history_changes_together_are_adjacent(shop):
    for number in "123":
        shop.commit("Both", {"lib/auth.py": number, "docs/guide.md": number})
    planned(shop, 1, "lib/auth.py")
    flying(shop, 2, "docs/guide.md")
    assert assessed(shop).grades[0].reason == "4 commits changed lib/auth.py and docs/guide.md together"


def test_a_shared_subsystem_is_found_however_many_files_come_before_it(shop):
    shop.commit("More", {"lib/deep/er/x.py": "", **{f"docs/{number}.md": "" for number in range(80)}})
    planned(shop, 1, "docs", "lib/deep/pay.py")
    flying(shop, 2, "lib/deep/er/x.py")
    assert assessed(shop).grades[0].reason == "both work under lib/deep/"


@pytest.mark.parametrize("unknown", ["no surface", "no clear edit", "an old claim"])
def test_a_task_whose_files_are_unknown_is_not_assessed_and_a_named_gap(shop, unknown):
    planned(shop, 1, "lib/auth.py")
    shop.task(2, status="Implementing", updated_at="2020-01-01" if unknown == "an old claim" else "")
    if unknown == "no clear edit":
        shop.plan(2, "See docs/guide.md for context.")
    assessment = assessed(shop)
    assert (assessment.grades[0].grade, assessment.recommendation) == ("not assessed", Recommendation.INCOMPLETE)
    (gap,) = assessment.gaps
    assert "t2" in gap


def test_a_dead_holder_is_not_assessed_and_no_gap(shop):
    planned(shop, 1, "lib/auth.py")
    put_locks(shop, {"2": lock_text(2, pid=ended_pid())})
    assert (assessed(shop).grades[0].grade, assessed(shop).gaps) == ("not assessed", ())


def test_when_the_checker_fails_nothing_is_assessed(shop, tmp_path, monkeypatch):
    planned(shop, 1, "lib/auth.py")
    flying(shop, 2, "Makefile")
    WrappedGit(tmp_path, monkeypatch, ls_tree=FAIL)
    assessment = assessed(shop)
    assert ([g.grade for g in assessment.grades], assessment.recommendation) == (["not assessed"], "incomplete")


def test_next_is_the_best_unblocked_tasks_with_no_conflict_among_them_or_in_flight(shop):
    flying(shop, 1, "Makefile")
    planned(shop, 2, "Makefile", priority="high")
    planned(shop, 3, "lib/auth.py", priority="high")
    planned(shop, 4, "lib/auth.py")
    planned(shop, 5, "docs/guide.md", priority="high", depends="[3]")
    planned(shop, 6, "docs/guide.md", priority="high", status="Postponed")
    planned(shop, 7, "docs/guide.md", priority="high")
    planned(shop, "7_1", "lib/cart.py")
    planned(shop, 8, "tests/test_auth.py", priority="low")
    found = suggest(survey(shop), 9, {})
    assert [(each.task.id, each.gaps) for each in found] == [("3", ()), ("7_1", ()), ("8", ())]
    assert found[0].reason == "high priority, medium effort, unblocked, and 1 task waiting on it"
    assert suggest(survey(shop), 2, {}) == found[:2]


def test_next_names_the_gaps_of_each_suggestion(shop):
    planned(shop, 1, "lib/auth.py", premise_baseline=shop.head, file_references="[Makefile]")
    shop.task(2, body="Fix lib/auth.py")
    shop.task(3)
    shop.commit("Edit", {"Makefile": "x"})
    gaps = {each.task.id: each.gaps for each in suggest(survey(shop), 3, {})}
    assert gaps["1"] == ("its premise is stale: changed Makefile", "weak overlap with the suggested t2 on lib/auth.py")
    assert gaps["2"][0] == "weak overlap with the suggested t1 on lib/auth.py"
    assert gaps["3"] == ("this task's description names no usable path",)


def test_a_parent_and_its_child_are_never_flagged_against_each_other(shop):
    for id in ("1", "1_1", "1_2"):
        flying(shop, id, "lib/auth.py")
    found = survey(shop)
    assert (found.admission("1").verdict, found.admission("1_1").compared) == ("CLEAR", ("1_2",))
    assert [(each.one, each.other) for each in radar.collisions(found.flight)] == [("1_1", "1_2")]
    assert not found.clash("1_1", "1").overlaps
