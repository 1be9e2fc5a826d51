import os

import pytest

from aitboard.checks.conclusions import Outcome, check_plan, check_subject, concerning
from aitboard.store.clock import stamp
from aitboard.store.formats.conclusions import FOLDER, Conclusion, write_conclusion
from support.gits import lose_object

THEN, HOUR, DAY = 1787049360, 3600, 86400


@pytest.fixture
def shop(repo):
    repo.commit("Add", {"lib/a.py": "a\n", "lib/b.py": "b\n", "lib/c.py": "c\n", ".gitignore": "*.log\n"})
    return repo


def record(repo, **fields):
    usual = {"subject": "Cache", "decision": "Keep it", "recorded_at": THEN, "files": ("lib/a.py", "lib/b.py")}
    return write_conclusion(repo.project, Conclusion(**{"head": repo.head, **usual, **fields}))


def check(repo, subject="Cache", age=HOUR, **options):
    return check_subject(repo.snapshot(), subject, THEN + age, **options)


def test_a_conclusion_is_reused_while_its_files_have_the_same_content(shop):
    record(shop, notes=("lib/c.py",))
    shop.commit("Try", {"lib/a.py": "other", "lib/c.py": "other"})
    head = shop.commit("Undo", {"lib/a.py": "a\n"})
    standing = check(shop, "  CACHE\t", age=999 * DAY)
    assert (standing.outcome, standing.reasons, standing.validated_head) == (Outcome.REUSE, ("unchanged",), head)


@pytest.mark.parametrize("how", ["committed", "staged", "unstaged", "hidden from git", "deleted", "made a folder"])
def test_a_cited_file_that_differs_or_is_gone_is_named(shop, how):
    record(shop)
    file = shop.write("lib/b.py", "other")
    if how == "committed":
        shop.commit()
    elif how == "staged":
        shop.git("add", file)
    elif how == "hidden from git":
        shop.git("update-index", "--assume-unchanged", file)
    elif how != "unstaged":
        file.unlink()
    if how == "made a folder":
        file.mkdir()
    standing = check(shop)
    assert (standing.outcome, standing.reasons) == (Outcome.REVIEW, ("evidence_changed",))
    assert (standing.changed, standing.validated_head) == (("lib/b.py",), None)


def test_line_ends_that_git_converts_or_keeps_are_no_change(shop):
    shop.commit("With CRLF", {"lib/a.py": "a\r\n"})
    shop.git("config", "core.autocrlf", "true")
    shop.write("lib/b.py", "b\r\n")
    record(shop)
    assert check(shop).outcome is Outcome.REUSE


def test_links_and_odd_names_are_compared_as_git_has_them(shop):
    (shop.root / "link").symlink_to("lib/a.py")
    shop.commit("Add", dict.fromkeys(["-n", "*.py", "é 直", "a@{u}"], "x"))
    record(shop, files=("link", "-n", "*.py", "é 直", "a@{u}"))
    assert check(shop).outcome is Outcome.REUSE
    (shop.root / "link").unlink()
    (shop.root / "link").symlink_to("lib/b.py")
    assert check(shop).changed == ("link",)


def test_past_its_window_the_age_and_the_window_are_given(shop):
    record(shop, valid_for="2d")
    assert check(shop, age=2 * DAY).outcome is Outcome.REUSE
    assert check(shop, age=2 * DAY + 1).reasons == ("window_expired",)
    assert check(shop, age=5 * DAY).explanations == ("it is 5d old, past its window of 2d",)


@pytest.mark.parametrize("fault", ["unknown head", "no head", "lost folder", "never committed", "a pipe"])
def test_evidence_that_cannot_be_read_is_unverifiable(shop, fault):
    fields = {"unknown head": {"head": "1" * 40}, "no head": {"head": "HEAD"}, "never committed": {"files": ("typo",)}}
    record(shop, **fields.get(fault, {}))
    if fault == "lost folder":
        lose_object(shop, "HEAD:lib")
    if fault == "a pipe":
        (shop.root / "lib/a.py").unlink()
        os.mkfifo(shop.root / "lib/a.py")
    assert check(shop).reasons == ("evidence_unverifiable",)


def test_all_reasons_that_apply_are_reported(shop):
    record(shop, valid_for="1m", files=("lib/a.py", "typo"))
    shop.write("lib/a.py", "other")
    reasons = ("evidence_changed", "window_expired", "evidence_unverifiable", "new_evidence")
    assert check(shop, new_evidence=True).reasons == reasons


def test_another_subject_has_no_prior(shop):
    record(shop)
    assert (check(shop, "Cache size").reasons, check(shop, "Cache size").conclusion) == (("no_prior",), None)


def test_the_newest_stands_also_when_it_has_lapsed_and_an_older_one_has_not(shop):
    record(shop, recorded_at=THEN - DAY)
    newest = record(shop, subject="cache", valid_for="1m")
    assert (check(shop).conclusion.id, check(shop).outcome) == (newest, Outcome.REVIEW)
    assert len(shop.snapshot().conclusions.records) == 2


def test_a_record_that_names_the_one_it_supersedes_stands_whatever_the_clocks_said(shop):
    newest = record(shop, recorded_at=THEN - DAY, supersedes=record(shop))
    assert check(shop).conclusion.id == newest


DAMAGE = {
    "broken YAML": lambda text: text.replace("decision:", "decision: ["),
    "a later format": lambda text: text.replace("format: 1", "format: 2"),
    "emptied": lambda text: "",
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_broken_record_does_not_bring_back_the_one_that_it_superseded(shop, damage):
    record(shop, subject="Other")
    path = f"{FOLDER}/{record(shop, decision='Drop it', supersedes=record(shop))}.md"
    shop.write(path, DAMAGE[damage](shop.read(path)))
    assert check(shop).reasons == ("evidence_unverifiable",)
    assert path in check(shop).explanations[0]
    assert check(shop, "Other").outcome is Outcome.REUSE
    record(shop, recorded_at=THEN + 60, supersedes=check(shop).conclusion.id)
    assert check(shop).outcome is Outcome.REUSE


def test_a_broken_record_under_another_name_is_known_by_its_subject(shop):
    shop.write(f"{FOLDER}/mine.md", "---\nsubject: 'CACHE'\n---\n")
    assert check(shop).reasons == ("no_prior", "evidence_unverifiable")
    record(shop)
    assert check(shop).reasons == ("evidence_unverifiable",)


def test_a_broken_record_that_was_superseded_casts_no_doubt(shop):
    old = record(shop)
    record(shop, supersedes=old)
    shop.write(f"{FOLDER}/{old}.md", "")
    assert check(shop).outcome is Outcome.REUSE


def test_a_task_is_concerned_by_conclusions_on_it_its_parent_or_its_files(shop):
    shop.task("4_1")
    for subject, task in {"own": "4_1", "parent": "4", "sibling": "4_2"}.items():
        record(shop, subject=subject, task=task)
    record(shop, subject="file", files=("lib/c.py",))
    shop.write("lib/c.py", "other")
    snapshot = shop.snapshot()
    found = concerning(snapshot, snapshot.backlog.tasks["4_1"], ["lib/c.py"], THEN)
    assert {each.conclusion.subject: each.outcome for each in found} == {
        "own": "reuse",
        "parent": "reuse",
        "file": "review",
    }


def approve(repo, body, edits=None, **fields):
    repo.plan(1, body, edits=edits)
    approval = {"plan_approved_head": repo.head, "plan_approved_digest": repo.snapshot().plan("1").digest}
    repo.task(1, **{"plan_approved_at": stamp(THEN), **approval, **fields})


def plan_standing(repo, age=HOUR):
    snapshot = repo.snapshot()
    task = snapshot.backlog.tasks["1"]
    cited = repo.context().admission.cited_files(snapshot, task)
    return check_plan(snapshot, task, snapshot.plan("1"), cited, THEN + age)


@pytest.mark.parametrize(
    ("change", "moved"),
    [
        ({"lib/c.py": "x", "lib/run.log": "x"}, ()),
        ({"lib/a.py": "x"}, ("lib/a.py",)),
        ({"lib/b.py": None}, ("lib/b.py",)),
        ({"lib/new.py": "x"}, ("lib/new.py",)),
        ({"aiplans/p1_task.md": "Another plan"}, ("aiplans/p1_task.md",)),
    ],
)
def test_an_approved_plan_is_reused_only_while_the_files_that_it_cites_are_unchanged(shop, change, moved):
    approve(shop, "Update lib/a.py, as in b.py. Create lib/new.py, which writes the new lib/run.log.", ["lib/run.log"])
    shop.commit("Later", change)
    standing = plan_standing(shop)
    assert (standing.outcome, standing.changed) == (Outcome.REVIEW if moved else Outcome.REUSE, moved)


def test_a_new_file_in_a_declared_folder_has_moved(shop):
    approve(shop, "", ["lib/"])
    shop.commit("Later", {"lib/d.py": "x"})
    assert plan_standing(shop).changed == ("lib/d.py",)


@pytest.mark.parametrize("hours", [24, 0.5, 0.001])
def test_an_approved_plan_lapses_after_the_profiles_window(shop, hours):
    approve(shop, "Update lib/a.py")
    assert plan_standing(shop, age=999 * DAY).outcome is Outcome.REUSE
    shop.profile(plan_verification_stale_after_hours=hours)
    assert plan_standing(shop, age=hours * HOUR - 1).outcome is Outcome.REUSE
    assert plan_standing(shop, age=hours * HOUR + 1).reasons == ("window_expired",)


@pytest.mark.parametrize(
    ("body", "fields", "reason"),
    [
        ("Update lib/a.py", {"plan_approved_at": ""}, "no_prior"),
        ("Update lib/a.py", {"plan_approved_head": ""}, "evidence_unverifiable"),
        ("---\nedits: [lib/a.py\n---", {}, "evidence_unverifiable"),
    ],
)
def test_a_plan_whose_approval_cannot_be_verified_is_not_reused(shop, body, fields, reason):
    approve(shop, body, **fields)
    assert plan_standing(shop).reasons == (reason,)
