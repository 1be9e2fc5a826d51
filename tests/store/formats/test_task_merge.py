import pytest

from aitboard.store.formats.task_merge import merge_task

FIELDS = ["priority: low # why", "effort: low", "children_to_implement: [t1_1]", "updated_at: 2026-01-01"]
BASE = "\r\n".join(["---", *FIELDS, "---", "Text", ""])


def edited(*swaps):
    text = BASE
    for old, new in swaps:
        text = text.replace(old, new)
    return text.encode()


def merge(ours, theirs):
    return merge_task("aitasks/t1_a.md", BASE.encode(), edited(*ours), edited(*theirs))


PRIORITY, EFFORT, BODY = ("priority: low", "priority: high"), ("effort: low", "effort: high"), ("Text", "New")
EARLIER, LATER = ("01-01", "02-01"), ("01-01", "03-01")


@pytest.mark.parametrize(
    ("one", "other", "both"),
    [
        ([PRIORITY, EARLIER], [EFFORT, LATER], [PRIORITY, EFFORT, LATER]),
        ([PRIORITY, BODY], [PRIORITY, EFFORT], [PRIORITY, EFFORT, BODY]),
        ([("effort: low\r\n", "")], [PRIORITY], [("effort: low\r\n", ""), PRIORITY]),
        ([("[t1_1]", "[]")], [("[t1_1]", "[t1_1, t1_2]")], [("[t1_1]", "[t1_2]")]),
    ],
)
def test_changes_that_agree_are_both_kept_whichever_side_is_ours(one, other, both):
    assert merge(one, other) == merge(other, one) == edited(*both)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([PRIORITY], [("priority: low", "priority: medium")]),
        ([EFFORT], [("effort: low\r\n", "")]),
        ([BODY], [("Text", "Other")]),
        ([PRIORITY], [("effort:", "# a note\r\neffort:")]),
        ([PRIORITY], [("effort: low", "effort: [")]),
    ],
)
def test_where_a_change_would_be_lost_there_is_no_merge(ours, theirs):
    assert merge(ours, theirs) is None
