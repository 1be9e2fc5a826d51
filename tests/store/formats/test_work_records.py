from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aitboard.store.formats import work_records as records
from aitboard.store.formats.work_records import Exchange, LandedCommit, WorkRecord
from aitboard.store.text import visible_lines

RECORD = WorkRecord(1_800_000_000, base="main", commits=(LandedCommit("a" * 40, "fix: [a.py:12] # (t1)"),), files=1)
PIECES = st.sampled_from(
    ["```", "\n", "\r\n", "## Work record", "yaml", " ", "\t", ": ", "#", "-", "null", "é", "\x1b", "'"]
)


@settings(max_examples=60)
@given(st.lists(PIECES | st.text(max_size=3)).map("".join))
def test_any_text_in_a_record_reads_back_and_stays_inside_it(text):
    record = replace(RECORD, summary=text, questions=(Exchange(f"Q{text}", text),))
    file = records.with_block("Do it.", records.render(record))
    shown = "\n".join(row.rstrip() for row in visible_lines(text.strip()))
    read = records.last_record(file)
    assert (read.summary, read.questions[0].answer, read.commits) == (shown, shown, RECORD.commits)
    assert records.without_records(file) == "Do it."


@pytest.mark.parametrize("body", ["Do it.\n", "Do it.\r\n", "Do it.", "```\nAn open fence\n"])
def test_a_record_is_added_once_and_taken_away_byte_for_byte(body):
    block = records.render(RECORD)
    file = records.with_block(records.with_block(body, block), block)
    assert records.last_record(file) == RECORD and records.without_block(file, block) == body
    assert file.count("Work record") == 1 and ("\r" in body) == (file.count("\r\n") == file.count("\n"))


def test_a_revert_is_noted_in_the_last_of_several_records():
    file = records.render(RECORD) + records.render(replace(RECORD, summary="Again."))
    read = records.last_record(records.with_revert(file, 1_800_000_100, "b" * 40, "Too\nslow"))
    assert (read.summary, read.reverted_at, read.revert_reason) == ("Again.", 1_800_000_100, "Too\nslow")


@pytest.mark.parametrize(
    ("old", "new"), [("format: 1", "format: 2"), ("a" * 40, "--output=x"), ("files: 1", "files: [")]
)
def test_a_record_that_cannot_be_read_counts_as_none_and_stays_in_view(old, new):
    text = records.render(RECORD).replace(old, new)
    assert records.last_record(text) is None and records.without_records(text) == text
