import re

import pytest

from aitboard.store.trackers.registry import not_imported_yet
from support.shops import AUTH, Shop, unchanged
from support.trackers import backlog_md_task as source
from support.trackers import by_title

BODY = """## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
Retry it.

## Implementation Plan
This heading is part of the description.
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
- [ ] #1 It retries
<!-- AC:END -->

## Implementation Plan

<!-- SECTION:PLAN:BEGIN -->
## Steps
1. Edit lib/auth.py
<!-- SECTION:PLAN:END -->
"""


def run(shop, *words):
    return shop.cli_json("import", "backlog-md", *words)


def gaps(result):
    return "\n".join(f"{gap['where']}: {gap['what']}" for gap in result["unmapped"])


def test_a_task_arrives_with_its_text_plan_and_fields_in_one_commit(any_shop):
    cited = f"['{AUTH}#L1-L2', 'https://example.com/a.html', TASK-9]"
    fields = {"labels": "[ui, good first]", "priority": "High", "type": "bug", "references": cited, "ordinal": 2000}
    source(any_shop, "TASK-7", "Fix C++: 日本語 (#4)", BODY, assignee="\n  - @ann", reporter="@bo", **fields)
    any_shop.commit()
    commits = int(any_shop.data.git("rev-list", "--count", "HEAD"))
    result = run(any_shop)
    task = any_shop.cli_json("show", 2)
    assert (task["title"], task["labels"]) == ("Fix C++: 日本語 (#4)", ["ui", "good first"])
    assert (task["priority"], task["type"], task["file_references"]) == ("high", "bug", [f"{AUTH}:1-2"])
    assert task["description"] == (
        "Retry it.\n\n## Implementation Plan\nThis heading is part of the description.\n\n"
        "## Acceptance Criteria\n- [ ] #1 It retries\n\n## From Backlog.md\n\n"
        "- assignee: @ann\n- reporter: @bo\n- references: https://example.com/a.html, TASK-9"
    )
    assert any_shop.read(task["plan"]).endswith("\n\n## Steps\n1. Edit lib/auth.py\n") and "TASK-7" in task["origin"]
    assert "TASK-7: assignee has no field here" in gaps(result)
    assert (int(any_shop.data.git("rev-list", "--count", "HEAD")), any_shop.dirt) == (commits + 1, "")


def test_an_older_file_has_its_plan_under_a_heading(shop):
    body = "## Description\n\nOld.\n\n## Implementation Plan (Optional)\n\n```\n## x\n```\n\n## Notes\n\nKept."
    source(shop, "task-1", "Old", body)
    run(shop)
    task = shop.cli_json("show", 2)
    assert task["description"] == "Old.\n\n## Notes\n\nKept."
    assert shop.read(task["plan"]) == "# Old\n\n```\n## x\n```\n"


def test_times_are_turned_from_utc_into_local_time_and_a_day_stays_that_day(shop):
    source(shop, "task-1", "Timed", updated_date="2025-07-01")
    shop.run("import", "backlog-md", env={"TZ": "EST5"})
    assert (shop.fields(2)["created_at"], shop.fields(2)["updated_at"]) == ("2025-06-03 05:00", "2025-07-01 00:00")


def test_links_ignore_prefix_case_and_padding_and_a_lost_one_is_named(shop):
    source(shop, "BACK-1", "Parent")
    source(shop, "BACK-1.02", "Child", dependencies="[task-003, BACK-99]")
    source(shop, "BACK-1.2.1", "Grandchild", parent_task_id="back-1.2")
    source(shop, "BACK-3", "First")
    named = gaps(run(shop))
    tasks = by_title(shop)
    assert [tasks[title]["id"] for title in ("Parent", "Child", "Grandchild", "First")] == ["2", "2_2", "2_3", "3"]
    assert tasks["Child"]["depends"] == ["3"] and shop.fields(2)["children_to_implement"] == "[t2_2, t2_3]"
    assert "BACK-1.02: its dependency BACK-99" in named and "BACK-1.2.1: its parent is a child itself" in named


def test_a_project_with_no_tasks_keeps_the_numbers(tmp_path):
    shop = Shop.create(tmp_path / "new")
    source(shop, "task-40", "Forty")
    source(shop, "task-7", "Seven")
    source(shop, "draft-7", "Idea", folder="backlog/drafts")
    assert [found.place for found in not_imported_yet(shop.root)] == ["backlog/"]
    run(shop)
    assert {title: (row["id"], row["status"]) for title, row in by_title(shop).items()} == {
        "Seven": ("7", "Ready"),
        "Forty": ("40", "Ready"),
        "Idea": ("41", "Editing"),
    }
    assert shop.cli_json("create", "-n", "next")["id"] == "42" and not_imported_yet(shop.root) == []


def test_finished_tasks_go_to_the_archive_and_none_arrives_in_flight(shop):
    source(shop, "task-1", "Done", BODY, status="Done", updated_date="'2025-07-01 10:00'")
    source(shop, "task-2", "Dropped", folder="backlog/archive/tasks")
    source(shop, "task-3", "Busy", status="In Progress", dependencies="[task-1]")
    named = gaps(run(shop))
    assert sorted(by_title(shop, "--archived")) == ["Done", "Dropped"]
    assert (by_title(shop)["Busy"]["status"], by_title(shop)["Busy"]["blocked"]) == ("Ready", False)
    assert shop.cli_json("show", 2)["plan"] == "aiplans/archived/p2_done.md" and "'In Progress' becomes Ready" in named


def test_a_projects_own_last_status_counts_as_finished(shop):
    shop.write("backlog.config.yml", "backlog_directory: work\nstatuses: [Inbox, Review, Shipped]\n")
    for number, status in enumerate(("Inbox", "Review", "shipped"), 1):
        source(shop, f"task-{number}", status, folder="work/tasks", status=status)
    run(shop)
    assert list(by_title(shop, "--archived")) == ["shipped"] and {"Inbox", "Review"} < by_title(shop).keys()


def test_a_dry_run_writes_nothing_and_takes_no_id(shop):
    source(shop, "task-1", "One")
    with unchanged(shop):
        assert re.search(
            r"task-1 +Ready +One\n.*Would import 1 task", shop.cli("import", "backlog-md", "--dry-run").stdout, re.S
        )


def test_a_second_run_adds_only_what_is_new_whatever_became_of_the_first(shop):
    for number, title in enumerate(("Edited", "Archived", "Deleted", "Rewritten"), 1):
        source(shop, f"task-{number}", title)
    run(shop)
    shop.cli("update", 2, "--title", "Mine", "--description", "My words.")
    shop.cli("archive", 3)
    (shop.root / "aitasks/t4_deleted.md").unlink()
    shop.write("aitasks/t5_rewritten.md", "---\nstatus: Ready\n---\nAll new.\n")
    source(shop, "task-1", "Edited", "Their words.", status="Done")
    with unchanged(shop):
        assert "task-1: it is finished in Backlog.md, and stays open here" in gaps(run(shop))
    source(shop, "task-1.1", "New child", dependencies="[task-4]")
    assert [(row["id"], row["title"]) for row in run(shop)["imported"]] == [("2_1", "New child")]
    assert by_title(shop)["New child"]["depends"] == ["5"] and shop.cli_json("show", 2)["description"] == "My words."


def test_a_task_is_known_by_its_own_file_when_the_record_is_lost(shop):
    source(shop, "task-1", "One")
    run(shop)
    (shop.root / "aitasks/metadata/imported.txt").unlink()
    assert run(shop)["imported"] == []


def test_an_id_that_is_given_out_again_names_a_new_task(shop):
    first = source(shop, "task-1", "Old")
    run(shop)
    first.unlink()
    source(shop, "task-1", "Old", folder="backlog/archive/tasks")
    source(shop, "task-1", "New", created_date="2025-09-09")
    assert [row["title"] for row in run(shop)["imported"]] == ["New"]


def test_another_projects_backlog_does_not_pass_for_this_ones(shop, tmp_path):
    other = Shop.create(tmp_path / "other")
    source(shop, "task-1", "Ours")
    source(other, "task-1", "Theirs")
    run(shop)
    assert [row["title"] for row in run(shop, other.root)["imported"]] == ["Theirs"]
    assert run(shop, other.root / "backlog")["imported"] == run(shop, shop.root / "backlog")["imported"] == []


@pytest.mark.parametrize(
    "damage", ["", "---\nlabels: [\n---\n", "---\nid: task-2\n---\n<<<<<<< a\n=======\n>>>>>>> b\n"]
)
def test_a_file_that_cannot_be_read_is_named_and_the_rest_arrive(shop, damage):
    source(shop, "task-1", "Sound")
    shop.write("backlog/tasks/task-2 - Broken.md", damage)
    shop.write("backlog/tasks/readme.md", "No task.")
    result = run(shop)
    assert [row["title"] for row in result["imported"]] == ["Sound"]
    assert [(gap["where"], gap["left_out"]) for gap in result["unmapped"]] == [("tasks/task-2 - Broken.md", True)]


def test_a_failure_half_way_leaves_no_task_behind(shop):
    source(shop, "task-1", "One")
    source(shop, "task-2", "Two", BODY)
    shop.write("aiplans/p3_two.md", "In the way.")
    before = shop.dirt
    assert "already exists" in shop.refusal("import", "backlog-md") and shop.dirt == before


def test_folders_that_hold_something_else_are_named(shop):
    source(shop, "task-1", "One")
    shop.write("backlog/docs/doc-1 - Guide.md", "A guide.")
    shop.write("backlog/decisions/readme.md", "None yet.")
    assert [gap["where"] for gap in run(shop)["unmapped"]] == ["docs/"]


def test_a_project_with_no_such_folder_is_told_so(shop):
    assert "there is no Backlog.md folder" in shop.refusal("import", "backlog-md")


def test_a_file_that_is_not_utf8_keeps_its_bytes_and_is_named(shop):
    source(shop, "task-7", "Menu", "Café")
    file = shop.root / "backlog/tasks/task-7 - Menu.md"
    file.write_bytes(file.read_text().encode("latin-1"))
    assert "task-7: its file is not UTF-8" in gaps(run(shop))
    assert b"Caf\xe9" in next(shop.root.glob("aitasks/*menu.md")).read_bytes()


def test_a_dependency_on_itself_is_left_out_and_named(shop):
    source(shop, "task-7", "Loop", dependencies="[task-7]")
    assert "task-7: it depends on itself" in gaps(run(shop))
    assert by_title(shop)["Loop"]["depends"] == []


@pytest.mark.parametrize("word", ["istanbul", "İSTANBUL"])
def test_a_dotted_capital_is_found_by_its_small_letter(shop, word):
    source(shop, "task-7", "İstanbul office")
    run(shop)
    assert list(by_title(shop, word)) == ["İstanbul office"]


def test_tasks_in_subfolders_with_words_in_their_ids_or_no_front_matter_come_in(shop):
    folder = "backlog/tasks/epics/pay"
    source(shop, "task-11.5", "Plain")
    source(shop, "task-epic-11.5", "Worded", folder=folder)
    source(shop, "task-epic-11.5.1", "Child", folder=folder, dependencies="[epic-11.6, task-11.5]")
    shop.write(f"{folder}/task-epic-11.6-Bare.md", "# Bare one\n\n**Status**: Completed\n")
    run(shop)
    tasks, (bare,) = by_title(shop), shop.cli_json("ls", "--archived")
    assert tasks["Child"]["id"] == tasks["Worded"]["id"] + "_1"
    assert (bare["title"], tasks["Child"]["depends"]) == ("Bare one", [bare["id"], tasks["Plain"]["id"]])


def test_what_backlog_md_reads_and_yaml_refuses_is_read(shop):
    shop.write("backlog/config.yml", "project_name: Shop: the app\nowner: @ann\nstatuses: [Open, Cancelled, Shipped]\n")
    shop.write("backlog/tasks/task-1 - Fix.md", "---\nid: task-1\ntitle: Cart: fix #12\nstatus: Shipped\n---\n")
    run(shop)
    assert list(by_title(shop, "--archived")) == ["Cart: fix #12"]


def test_a_task_with_no_date_gets_that_of_its_files_first_commit(shop):
    file = source(shop, "task-1", "One", created_date=None)
    shop.git("add", "-A")
    shop.git("commit", "-m", "Plan", "--date=2026-01-05T12:00")
    file.rename(file.with_name("task-1 - Renamed.md"))
    shop.commit()
    run(shop)
    assert shop.fields(2)["created_at"] == "2026-01-05 12:00"
