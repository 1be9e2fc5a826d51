import json

import pytest

from aitboard.store.errors import Refused
from aitboard.workflow.triage.audit_text import read_answer
from support.stale_projects import WRITTEN, commit_on, written_against

ANSWER = {
    "verdict": "shifted",
    "why": "It moved.",
    "evidence": [{"path": "b.py", "shows": "it"}],
    "rewrite": "Do b.py.",
}


@pytest.fixture
def shop(repo, tmp_path, monkeypatch):
    """The agent is a script that logs each prompt, and prints a prepared answer."""
    written_against(repo, {"a.py": "x = 1\n", "b.py": "y = 1\n", "c.py": "z = 1\n"}, "Do a.py.")
    repo.task(2, body="Do c.py.", created_at=WRITTEN)
    repo.task(3, body="Make it nicer.", created_at=WRITTEN)
    commit_on(repo, "04-01", "Rework", {"a.py": None})
    repo.answer, log = tmp_path / "answer", tmp_path / "log"
    repo.answer.write_text(f"I looked at {{this}}.\n```json\n{json.dumps(ANSWER)}\n```\n")
    log.touch()
    repo.runs = lambda: log.read_text().count("<task>")
    monkeypatch.setenv("AITBOARD_AGENT", f"sh -c 'cat \"$AITBOARD_BRIEF\" >> {log}; cat {repo.answer}'")
    return repo


def test_the_most_doubtful_are_sent_after_saying_how_many_and_sound_ones_never(shop):
    output = shop.run("audit", "--limit", 1).stdout
    assert output.startswith("Sending 1 task") and "t1 " in output and "+Do b.py." in output
    assert [row["task"] for row in shop.json("audit")] == ["3"]
    assert (shop.json("audit"), shop.runs()) == ([], 2)


def test_an_opinion_is_reused_until_a_cited_file_or_the_task_changes(shop):
    shop.run("audit", 1)
    assert (shop.json("audit", 1)[0]["reused"], shop.runs()) == (True, 1)
    assert shop.json("triage")[0]["opinion"]["rewrite"] == "Do b.py."
    shop.commit("Edit", {"b.py": "y = 2\n"})
    assert shop.json("triage")[0]["opinion"] is None
    shop.run("audit", 1)
    shop.run("update", 1, "--description", "Something else.")
    assert (shop.json("audit", 1)[0]["reused"], shop.runs()) == (False, 3)


def cite(shop, path):
    shop.answer.write_text(json.dumps(ANSWER | {"evidence": [{"path": path}]}))


@pytest.mark.parametrize(
    "path",
    ["{root}/lib/d.py", "{root}/lib/d.py:1-2", "{link}/lib/d.py", "file://{root}/lib/d.py#L1", "d.py:1:4", "lib/"],
)
def test_a_file_is_watched_however_the_agent_spells_it(shop, tmp_path, path):
    shop.commit("Add", {"lib/d.py": "w = 1\n"})
    (tmp_path / "link").symlink_to(shop.root)
    cite(shop, path.format(root=shop.root, link=tmp_path / "link"))
    shop.run("audit", 1)
    assert shop.json("triage", 1)[0]["opinion"]["files"] == ["lib/d.py"]
    shop.commit("Edit", {"lib/d.py": "w = 2\n"})
    assert shop.json("triage", 1)[0]["opinion"] is None


@pytest.mark.parametrize(
    ("task", "path", "written", "problem"),
    [
        (1, "b.py", "b.py", "b.py, which has uncommitted or newer changes"),
        (1, "new.py", "new.py", "new.py, which has uncommitted or newer changes"),
        (1, "a.py", "a.py", "a.py, which has uncommitted or newer changes"),
        (2, "b.py", "c.py", "c.py, which has uncommitted or newer changes"),
        (1, "../other/b.py", "", "../other/b.py, which is not a file of this repository"),
        (1, "never.py", "", "never.py, which is not a file of this repository"),
    ],
)
def test_a_verdict_whose_evidence_cannot_be_watched_is_shown_but_not_stored(shop, task, path, written, problem):
    cite(shop, path)
    if written:
        shop.write(written, "changed = True\n")
    (row,) = shop.json("audit", task, code=1)
    assert (row["verdict"], row["problem"]) == ("shifted", f"it rests on {problem}")
    assert not (shop.root / "aitasks/conclusions").exists()


def test_a_verdict_is_not_stored_if_its_evidence_changed_while_the_agent_read_it(shop, monkeypatch):
    monkeypatch.setenv("AITBOARD_AGENT", f"sh -c 'echo 2 > b.py; git commit -qm Edit b.py; cat {shop.answer}'")
    assert "b.py, which has uncommitted or newer changes" in shop.json("audit", 1, code=1)[0]["problem"]


@pytest.mark.parametrize("path", ["a.py", "{root}/aitasks/t1_work.md"])
def test_a_verdict_may_cite_a_deleted_file_or_the_task_itself(shop, path):
    cite(shop, path.format(root=shop.root))
    shop.run("audit", 1)
    assert shop.json("audit", 1)[0]["reused"] is True


def test_an_accepted_rewrite_replaces_the_description_and_can_be_undone(shop):
    shop.run("audit", 1)
    shop.run("audit", "--accept", 1)
    assert shop.read("aitasks/t1_work.md").endswith("Do b.py.\n")
    (row,) = shop.json("triage", 1)
    assert (row["grade"], row["opinion"]["verdict"]) == ("untouched", "holds")
    shop.run("undo")
    assert shop.json("triage", 1)[0]["opinion"]["rewrite"] == "Do b.py."


def test_a_rejected_rewrite_is_dropped_and_the_task_is_not_sent_again(shop):
    before = shop.read("aitasks/t1_work.md")
    shop.run("audit", 1)
    shop.run("audit", "--reject", 1)
    (row,) = shop.json("audit", 1)
    assert (row["verdict"], row["rewrite"], shop.runs()) == ("shifted", None, 1)
    assert shop.read("aitasks/t1_work.md") == before
    assert "no rewrite stands" in shop.run("audit", "--accept", 1, code=1).stderr


def test_an_answer_that_cannot_be_parsed_is_no_verdict(shop):
    shop.answer.write_text("It is obsolete, I think.")
    assert shop.json("audit", 1, code=1)[0]["verdict"] is None
    assert not (shop.root / "aitasks/conclusions").exists()


@pytest.mark.parametrize("wrong", [{"verdict": "maybe"}, {"why": ""}, {"rewrite": [1]}, {"evidence": [{"file": 1}]}])
def test_an_answer_of_the_wrong_shape_is_refused(wrong):
    with pytest.raises(Refused):
        read_answer("1", "agent", json.dumps(ANSWER | wrong))
