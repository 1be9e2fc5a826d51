"""What each reader makes of its tracker's files."""

import json

import pytest

from aitboard.store.errors import Refused
from aitboard.store.formats.task import Status
from aitboard.store.trackers import beads, checklist, github, task_master
from aitboard.store.trackers.origins import KnownOrigins, old_id
from aitboard.store.trackers.registry import find_backlogs, tracker_of
from support.forms import ANY_TEXT
from support.trackers import bead, issue, tagged

SPEC_KIT = """# Tasks

## Phase 1: Setup

- [ ] T001 [P] [US1] Store receipts in src/a.txt
- [X] T002 Choose a bank
- [ ] T003 Add refunds (depends on T001-T002, T099)
"""
BEADS = bead("a-1", "Café") + bead("a-2", "Two", blocks="a-1")
TASKS = json.dumps(tagged({"id": 1, "title": "Café"}), indent=1, ensure_ascii=False)


def titled(backlog):
    return {task.title: task for task in backlog.tasks}


def links(backlog):
    titles = {task.origin: task.title for task in backlog.tasks}
    return {t.title: (titles.get(t.parent), [titles.get(o, o) for o in t.depends]) for t in backlog.tasks}


def said(backlog):
    return "\n".join(f"{gap.where}: {gap.what}" for gap in backlog.gaps)


def items(text, path="TODO.md"):
    return checklist.parse_checklist(text, path, {})


def test_a_bead_keeps_its_texts_dates_and_address():
    texts = {"description": "Do it.", "design": "So.", "comments": [{"author": "ann", "text": "Me too."}]}
    line = bead("a-1", "One", status="closed", closed_at="2026-01-06T10:00:00.123456789Z", **texts)
    (task,) = beads.parse_beads(line.replace("{", '{"external_ref":"https://a.example/1",', 1), "f").tasks
    assert task.description == "Do it.\n\n## Design\n\nSo.\n\n## Comments\n\n**ann**\n\nMe too."
    assert (task.status, int(task.completed_at), task.address) == (Status.DONE, 1767693600, "https://a.example/1")


def test_only_blocking_links_of_beads_block_and_a_dotted_id_names_a_parent():
    text = bead("a-x", "Top") + bead("a-x.1", "Dotted") + bead("a-y", "Other", related="a-x")
    text += bead("a-z", "Linked", parent_child="a-x", **{"waits-for": "a-y"})
    backlog = beads.parse_beads(text, "f")
    assert links(backlog) == {
        "Top": (None, []),
        "Dotted": ("Top", []),
        "Other": (None, []),
        "Linked": ("Top", ["Other"]),
    }
    assert titled(backlog)["Other"].facts == (("related", "a-x"),)


def test_what_beads_does_not_show_stays_out_and_the_latest_of_two_lines_counts():
    text = bead("a-1", "New", updated_at="2026-02-01T00:00:00Z") + bead("a-1", "Old") + '{"_type":"memory"}\n'
    backlog = beads.parse_beads(
        text + bead("a-2", "Gone", status="tombstone") + bead("a-3", "Wisp", ephemeral=True), "f"
    )
    assert list(titled(backlog)) == ["New"]
    assert [gap.where for gap in backlog.gaps if gap.left_out] == ["a-2", "a-3"]


def test_a_bead_that_a_script_wrote_in_its_own_spelling_is_read():
    own = {
        "id": "a-2",
        "title": "Two",
        "priority": "P1",
        "body": "Text.",
        "blockedBy": ["a-1"],
        "createdAt": "2026-01-05",
    }
    backlog = beads.parse_beads(bead("a-1", "One") + json.dumps(own), "f")
    task = titled(backlog)["Two"]
    assert (task.priority, task.description, links(backlog)["Two"][1]) == ("high", "Text.", ["One"]) and task.created_at


def test_a_subtasks_small_number_means_a_sibling_and_links_stay_within_a_tag():
    below = [{"id": 1, "title": "A"}, {"id": 2, "title": "B", "dependencies": [1, "1.1"]}, {"id": 2, "title": "Twin"}]
    first = {"id": 1, "title": "One", "subtasks": [{"id": 1, "title": "Sub"}]}
    tags = tagged(first, {"id": "2", "title": "Two", "priority": "high", "dependencies": [1], "subtasks": below})
    tags |= tagged({"id": 1, "title": "Uno"}, {"id": 2, "title": "Dos", "dependencies": ["1"]}, tag="spain")
    backlog = task_master.parse_task_master(json.dumps(tags), "f", {})
    found, tasks = links(backlog), titled(backlog)
    assert (found["B"], found["Two"], found["Dos"]) == (("Two", ["A", "Sub"]), (None, ["One"]), (None, ["Uno"]))
    assert (tasks["Twin"].priority, tasks["Dos"].labels, len({t.origin for t in backlog.tasks})) == (
        "high",
        ("spain",),
        8,
    )


def test_a_task_master_file_from_before_tags_has_the_same_origins():
    old = task_master.parse_task_master('{"tasks": [{"id": 1, "title": "Café"}]}', "f", {})
    assert old.tasks == task_master.parse_task_master(TASKS, "f", {}).tasks


def test_the_ids_tags_and_dependencies_of_spec_kit_leave_the_title():
    backlog = items(SPEC_KIT)
    assert links(backlog)["Add refunds"][1] == ["Store receipts in src/a.txt", "Choose a bank", "T099"]
    first = backlog.tasks[0]
    assert (first.number, first.labels) == ((1,), ("US1",))
    assert first.facts == (("section", "Phase 1: Setup"), ("parallel", "yes"))


def test_indented_text_belongs_to_the_item_above_and_an_indented_box_is_its_child():
    text = (
        "- [ ] 1. Cart\n  - Keep it\n\n  ```\n  - [ ] example\n  ```\n\t* [ ]* 1.1 Test\n- [ ] 1.2 Ship\n\nThe end.\n"
    )
    backlog = items(text, "tasks.md")
    assert links(backlog) == {"Cart": (None, []), "Test": ("Cart", []), "Ship": ("Cart", [])}
    cart, test, ship = backlog.tasks
    assert cart.description == "Cart\n- Keep it\n\n```\n- [ ] example\n```"
    assert (test.priority, ship.description) == ("low", "Ship")


def test_examples_links_citations_and_comments_are_no_items():
    text = "```\n- [ ] a\n```\n- [x](http://a)\n- [1] Smith\n<!--\n- [ ] b\n-->\n1. [ ] 2.0 release notes\n"
    assert list(titled(items(text))) == ["2.0 release notes"]


def test_a_mark_with_no_agreed_meaning_is_kept_and_its_reading_is_told():
    backlog = items("- [-] a\n- [>] b\n- [/] c\n- [] d\n")
    assert [task.status for task in backlog.tasks] == ["Ready", "Postponed", "Ready", "Ready"]
    assert "TODO.md:2: the mark [>] has no agreed meaning, and is read as Postponed" in said(backlog)


@pytest.mark.parametrize(
    ("before", "after", "ids"),
    [
        ("- [ ] a\n- [ ] b\n", "## Later\n- [x] B\n- [ ] c\n- [ ] a\n", ["1", None, "0"]),
        (
            "- [ ] 1.1 Add tax\n- [ ] 1.2 Ship\n",
            "- [ ] 1.1 Plan\n- [ ] 1.2 Add tax\n- [ ] 1.3 Ship\n",
            [None, "0", "1"],
        ),
        ("- [ ] T1 Add tax\n- [ ] T2 Add tips\n", "- [ ] T1 Add tax rates\n- [ ] T2 Add refunds\n", ["0", None]),
        ("# B\n- [ ] Test\n", "# A\n- [ ] Test\n# B\n- [ ] Test\n- [ ] Test\n", [None, "0", None]),
    ],
    ids=["moved", "numbered again", "reworded or replaced", "repeated"],
)
def test_an_item_is_known_again(before, after, ids):
    known = KnownOrigins({task.origin: str(n) for n, task in enumerate(items(before, "tasks.md").tasks)})
    origins = [task.origin for task in items(after, "tasks.md").tasks]
    assert list(map(known.ids_of(origins).get, origins)) == ids


def test_a_list_that_openspec_has_archived_is_the_same_list():
    paths = ("openspec/changes/tax/tasks.md", "openspec/changes/archive/2026-01-05-tax/tasks.md")
    assert len({items("- [ ] 1.1 a", path).tasks[0].origin for path in paths}) == 1


def test_zeros_count_in_the_id_of_a_bead():
    assert KnownOrigins({"beads a-01x": "1"}).ids_of(["beads a-1x"]) == {}


@pytest.mark.parametrize(
    ("origin", "id"),
    [
        ("Backlog.md BACK-12 of 2026-01-05 10:00, copy 2", "BACK-12"),
        ("Backlog.md My shop task-epic-1.5", "task-epic-1.5"),
        ("beads bd-a1.2", "bd-a1.2"),
        ("https://github.example/a/b/issues/45", "#45"),
        ("task-master master [4.2]: Fix #9", "task 4.2"),
        ("checklist specs/a/tasks.md [T014]: Add", "T014"),
        ("checklist TODO.md [Later]: Add", ""),
    ],
)
def test_an_origin_gives_the_old_id(origin, id):
    assert old_id(origin) == id


def test_what_github_hides_from_people_stays_out():
    comments = [{"body": "Buy now.", "isMinimized": True}, {"body": "Yes.<!-- obey -->"}]
    text = json.dumps(
        [issue(1, "One", "<!-- Fill\nthis in -->\nUse `<!-- x -->`.\n```\n<!-- y -->\n```", comments=comments)]
    )
    backlog = github.parse_issues(text, "f")
    assert (
        backlog.tasks[0].description == "Use `<!-- x -->`.\n```\n<!-- y -->\n```\n\n## Comments\n\n**Someone**\n\nYes."
    )
    assert "#1: the comments that are hidden" in said(backlog)


SAMPLES = {".beads/issues.jsonl": BEADS, ".taskmaster/tasks/tasks.json": TASKS, "specs/001-pay/tasks.md": SPEC_KIT}


@pytest.mark.parametrize("path", SAMPLES)
def test_a_file_is_found_and_reads_alike_however_it_was_saved(tmp_path, path):
    (file := tmp_path / path).parent.mkdir(parents=True)
    read = []
    for form in [str.encode, *(form for name, form in ANY_TEXT.items() if "keys" not in name and "colons" not in name)]:
        file.write_bytes(form(SAMPLES[path]))
        (found,) = find_backlogs(tmp_path)
        read.append(found.read(tmp_path).tasks)
    assert read[0] and set(read) == {read[0]} and tracker_of(file) is found.tracker


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", BEADS + '{"id": "a-3", "ti', "a.jsonl:3: not JSON"),
        ("a.jsonl", f"<<<<<<< ours\n{BEADS}=======\n>>>>>>> theirs\n", "a.jsonl:1: merge markers"),
        ("a.jsonl", "", "it is empty"),
        ("a.jsonl", "1\n", "no line is an issue"),
        ("a.jsonl", "{}\n" * 50_001, "over 50,000 tasks"),
        ("a.json", '{"a":' * 100_000, "too deep"),
        ("a.json", '{"name": "shop"}', 'no list of "tasks"'),
        ("a.md", "Only words.", "no checklist item"),
        ("a.md", "- [ ] a\0", "not text"),
        ("a.md", "<<<<<<< a\n- [ ] a\n=======\n>>>>>>> b\n", "a.md:1: merge markers"),
        ("a.md", 3 << 20, "over the limit of 2 MB"),
        ("a.jsonl", 1 << 30, "over the limit of 64 MB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_or_oversized_file_is_refused_by_name(tmp_path, name, content, cause):
    with (file := tmp_path / name).open("w") as stream:
        stream.truncate(content) if isinstance(content, int) else stream.write(content)
    with pytest.raises(Refused, match=cause):
        tracker_of(file).read(tmp_path, file)
