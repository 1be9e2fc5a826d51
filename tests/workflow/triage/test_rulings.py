import pytest

from support.stale_projects import WRITTEN, commit_on, written_against


@pytest.fixture
def shop(repo):
    """t1 names a file that is gone, t2 a function that changed, and t3 a file that nothing happened to."""
    written_against(
        repo, {"a.py": "x = 1\n", "b.py": "def add_up():\n    return 1\n", "c.py": "z = 1\n"}, "Do a.py, c.py."
    )
    repo.task(2, body="Fix `add_up` in b.py.", created_at=WRITTEN)
    repo.task(3, body="Change c.py.", created_at=WRITTEN)
    commit_on(repo, "03-01", "Write more")
    commit_on(repo, "04-01", "Rework", {"a.py": None, "b.py": "def add_up():\n    return 2\n"})
    return repo


def grades(repo):
    return [(row["task"], row["grade"]) for row in repo.json("triage")]


def test_triage_lists_every_live_task_worst_first_and_writes_nothing(shop):
    shop.write("aitasks/t4_bad.md", "---\nstatus: [\n---\n")
    shop.commit()
    rows = shop.json("triage")
    assert [(row["task"], row["grade"]) for row in rows] == [
        ("1", "broken"),
        ("2", "drifted"),
        ("4", "unknown"),
        ("3", "untouched"),
    ]
    assert rows[0]["findings"][0].keys() >= {"kind", "path", "name", "commit", "says"}
    assert "a.py was deleted" in shop.run("triage", "--stale").stdout
    assert shop.git("status", "--porcelain") == ""


def test_a_kept_task_is_quiet_until_something_else_moves(shop):
    head = shop.head
    assert shop.run("triage", "--keep", 1, "t2").stdout == "t1, t2 were kept as still valid.\n"
    assert {grade for _, grade in grades(shop)} == {"untouched"}
    premise = shop.json("premise", 1)
    assert (premise["skip"], premise["baseline"]) == ("empty_scope", head)
    shop.commit("Drop", {"c.py": None})
    assert dict(grades(shop))["1"] == "broken"


def test_closing_archives_with_the_reason_and_undo_brings_all_back(shop):
    before = shop.git("rev-parse", "HEAD^{tree}")
    shop.run("triage", "--close", 1, 2)
    assert "## Closed as obsolete\n\na.py was deleted (" in shop.read("aitasks/archived/t1_work.md")
    assert grades(shop) == [("3", "untouched")]
    shop.run("undo")
    assert shop.git("rev-parse", "HEAD^{tree}") == before


def test_a_family_is_closed_together_and_a_parent_not_alone(shop):
    shop.task("3_1")
    shop.commit()
    assert "open children" in shop.run("triage", "--close", 3, "--reason", "Dropped.", code=1).stderr
    shop.run("triage", "--close", 3, "3_1", "--reason", "Dropped.")
    assert all("Dropped." in shop.read(f"aitasks/archived/{name}") for name in ("t3_task.md", "t3/t3_1_task.md"))


def test_a_decision_that_cannot_be_made_for_one_task_is_made_for_none(shop):
    shop.task(5, status="Implementing")
    head = shop.commit()
    assert "give a reason for closing t3" in shop.run("triage", "--close", 1, 3, code=1).stderr
    assert "t5 is in flight" in shop.run("triage", "--postpone", 1, 5, code=1).stderr
    assert (shop.head, shop.git("status", "--porcelain")) == (head, "")
    assert shop.json("triage", "--postpone", 1) == {"decision": "postpone", "tasks": ["1"]}
    assert "status: Postponed" in shop.read("aitasks/t1_work.md")
