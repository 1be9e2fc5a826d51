import re

import pytest

from support.scripts import path_with_only
from support.shops import AUTH, CART, unchanged


def record(shop, *words, subject="Retry  Policy"):
    call = ("conclusion", "record", "--subject", subject, "--decision", "Twice", "--evidence", AUTH, *words)
    return shop.cli(*call).stdout.strip()


def check(shop, *words):
    return shop.cli_json("conclusion", "check", "retry policy", *words)


def test_a_conclusion_is_committed_and_reused_while_its_files_are_unchanged(any_shop):
    then = any_shop.head
    path = record(any_shop, "--note", "A call", "--rationale", "Cheap", "--valid-for", "30d", "--task", "t1")
    assert path.startswith("aitasks/conclusions/") and any_shop.dirt == ""
    head = any_shop.commit("Elsewhere", {CART: "new\n"})
    result = check(any_shop)
    wanted = {"outcome": "reuse", "reasons": ["unchanged"], "review": None, "changed": [], "validated_head": head}
    assert wanted.items() <= result.items()
    wanted = {
        "head": then,
        "evidence": [AUTH],
        "notes": ["A call"],
        "rationale": "Cheap",
        "task": "1",
        "valid_for": "30d",
    }
    assert wanted.items() <= result["conclusion"].items()


def test_every_reason_for_a_review_is_reported(shop, monkeypatch, tmp_path):
    path = record(shop, "--valid-for", "1w")
    shop.write(path, re.sub(r"recorded_at: .*", "recorded_at: 2020-01-01 10:00", shop.read(path)))
    shop.write(AUTH, "uncommitted\n")
    monkeypatch.setenv("PATH", path_with_only(tmp_path))
    result = check(shop, "--new-evidence")
    assert result["reasons"] == ["evidence_changed", "window_expired", "new_evidence"]
    assert [result[key] for key in ("outcome", "review", "changed", "validated_head")] == [
        "review",
        "local_review",
        [AUTH],
        None,
    ]
    assert "+uncommitted" in shop.cli("conclusion", "review", "retry policy").stdout


def test_a_subject_with_no_record_is_a_review_and_exit_0(shop):
    assert (check(shop)["reasons"], check(shop)["conclusion"]) == (["no_prior"], None)


def test_with_an_agent_a_review_is_a_consult_on_the_old_conclusion_and_the_diff(shop, agent, tmux):
    record(shop)
    shop.write(AUTH, "moved\n")
    assert check(shop)["review"] == "consult" and tmux.windows() == []
    with unchanged(shop):
        shop.cli("conclusion", "review", "retry policy")
    assert "Twice" in agent.brief and "+moved" in agent.brief and tmux.windows() == ["agent-consult"]


def test_the_newest_record_stands_and_names_the_one_that_it_supersedes(shop):
    old, new = record(shop), record(shop, subject="RETRY policy")
    (row,) = shop.cli_json("conclusion", "ls")
    assert (row["path"], f"aitasks/conclusions/{row['supersedes']}.md") == (new, old)
    assert [row["path"] for row in shop.cli_json("conclusion", "ls", "--all")] == [new, old]


def test_evidence_may_be_given_by_its_full_path(shop, tmp_path):
    (tmp_path / "link").symlink_to(shop.root)
    record(shop, "--evidence", tmp_path / "link" / CART)
    assert check(shop)["conclusion"]["evidence"] == [AUTH, CART]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--evidence", CART], "uncommitted edits"),
        (["--evidence", "new.py"], "not in HEAD"),
        (["--evidence", "lib"], "is a folder"),
        (["--evidence", "../x"], "outside"),
        (["--valid-for", "soon"], "not a duration"),
        (["--subject", " "], "needs a subject"),
    ],
)
def test_what_could_not_be_compared_later_is_refused(shop, words, cause):
    shop.write(CART, "edited\n")
    shop.write("new.py", "")
    with unchanged(shop):
        assert cause in shop.refusal("conclusion", "record", "--subject", "s", "--decision", "d", *words)
