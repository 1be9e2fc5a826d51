import json
import os

import pytest

from support.shops import unchanged
from support.trackers import by_title, issue


def run(shop, *issues):
    return shop.cli_json("import", "github", "-", input=json.dumps(issues).encode())


def stand_in_gh(tmp_path, monkeypatch, script):
    program = tmp_path / "bin" / "gh"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")


def test_an_issue_arrives_with_its_address_labels_dates_and_comments(shop, tmp_path):
    labels = [{"name": "bug"}, {"name": "priority: high"}, {"name": "a, b"}]
    comments = [{"author": {"login": "ann"}, "createdAt": "2025-06-04T09:00:00Z", "body": "Me too."}]
    file = tmp_path / "issues.json"
    file.write_text(json.dumps([issue(12, "Crash: [/]", "One\r\ntwo", labels=labels, comments=comments)]), "utf-16")
    shop.run("import", "github", file, env={"TZ": "JST-9"})
    task = shop.cli_json("show", 2)
    assert (task["title"], task["type"], task["priority"]) == ("Crash: [/]", "bug", "high")
    assert task["labels"] == ["bug", "priority: high", "a, b"] and shop.fields(2)["created_at"] == "2025-06-03 19:00"
    assert task["description"] == "One\ntwo\n\n## Comments\n\n**ann, 2025-06-04**\n\nMe too."
    assert shop.fields(2)["issue"] == task["origin"] == issue(12, "")["url"]


def test_closed_issues_are_archived_and_links_are_kept(shop):
    run(
        shop,
        issue(5, "Blocked", "Depends on #1 and #2. Not blocked by #3.\n```\nblocked by #3\n```"),
        issue(4, "Sub-issue", parent={"number": 3}, blockedBy={"nodes": [{"number": 5}]}),
        issue(3, "Epic", "- [ ] #2\n- [ ] see #5"),
        issue(2, "Tracked"),
        issue(1, "Closed", state="CLOSED", closedAt="2025-07-01T10:00:00Z"),
    )
    links = {title: (row["id"], row["depends"]) for title, row in by_title(shop).items() if title != "task"}
    assert links == {
        "Epic": ("3", []),
        "Tracked": ("3_1", []),
        "Sub-issue": ("3_2", ["4"]),
        "Blocked": ("4", ["2", "3_1"]),
    }
    assert list(by_title(shop, "--archived")) == ["Closed"]


def test_an_issue_is_known_by_its_address_or_its_number(shop):
    shop.task(9, issue=issue(1, "")["url"])
    run(shop, issue(2, "Two"), issue(3, "Three", url=None))
    with unchanged(shop):
        assert run(shop, issue(1, "One"), issue(2, "Two", url=None), issue(3, "Three"))["imported_before"] == 3
    assert len(run(shop, issue(2, "Elsewhere", url="https://github.example/a/b/issues/2"))["imported"]) == 1


def test_with_no_file_gh_is_asked_for_every_issue_even_if_it_is_old(shop, tmp_path, monkeypatch):
    refuse = """case "$*" in *blockedBy*) echo 'Unknown JSON field: "parent"' >&2; exit 1;; esac"""
    stand_in_gh(
        tmp_path, monkeypatch, f"{refuse}\necho \"$*\" > {tmp_path}/words\necho '{json.dumps([issue(1, 'One')])}'"
    )
    shop.cli("import", "github")
    assert "One" in by_title(shop) and "--state all --limit 1000000" in (tmp_path / "words").read_text()


def test_a_failure_of_gh_is_passed_on(shop, tmp_path, monkeypatch):
    stand_in_gh(tmp_path, monkeypatch, "echo 'please run: gh auth login' >&2; exit 4")
    assert "gh auth login" in shop.refusal("import", "github")


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"12\tOPEN\tA title", "not JSON"), (b"{}", "not a list"), (b"[1]", "no entry")],
)
def test_other_input_is_refused_with_the_command_to_use(shop, data, cause):
    with unchanged(shop):
        refusal = shop.refusal("import", "github", "-", input=data)
    assert cause in refusal and "gh issue list" in refusal
