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
