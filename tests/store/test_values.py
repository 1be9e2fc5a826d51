"""Ids, references, times and untrusted text."""

import pytest

from aitboard.store.clock import duration, parse_duration, parse_time
from aitboard.store.errors import Refused
from aitboard.store.formats.ids import id_and_name, id_order, ids_in_subject, read_id
from aitboard.store.formats.references import read_reference
from aitboard.store.formats.task import parse_task
from aitboard.store.text import fold, visible


@pytest.mark.parametrize(
    ("text", "id"),
    [("42", "42"), ("t42", "42"), ("T042", "42"), ("10_2", "10_2"), (" t42_3 ", "42_3")]
    + [(text, None) for text in ("", "t", "4_2_1", "-1", "4.2", "٤٢", "9" * 5000)],
)
def test_an_id_has_one_spelling(text, id):
    assert read_id(text) == id


def test_ids_sort_by_number_with_children_after_their_parent():
    assert sorted(["10", "9_10", "9", "9_2"], key=id_order) == ["9", "9_2", "9_10", "10"]


@pytest.mark.parametrize(
    ("path", "named"),
    [
        ("aitasks/t42_short_name.md", ("42", "short_name")),
        ("aitasks/t42/t42_3_name.md", ("42_3", "name")),
        ("aitasks/t42_404_page.md", ("42", "404_page")),
        ("aitasks/t42.md", ("42", "")),
        ("aitasks/notes.md", None),
    ],
)
def test_a_second_number_is_a_childs_only_in_a_parents_folder(path, named):
    assert id_and_name(path) == named


@pytest.mark.parametrize(
    ("subject", "ids"),
    [
        ("Fix it (t42)", ("42",)),
        ("Fix it (t42_3)", ("42_3",)),
        ("Fix them (t718, t719)", ("718", "719")),
        ("Start (t777_6 Phase 1)", ("777_6",)),
        ("Start (t7 (first half))", ("7",)),
        ("feat(ui): one (t1) and (t2, t1)", ("1", "2")),
        ("ait: Start work on t42", ()),
        ("Use a (test) and (t42x) and (#42)", ()),
    ],
)
def test_a_commit_belongs_to_the_ids_in_brackets(subject, ids):
    assert ids_in_subject(subject) == ids


@pytest.mark.parametrize(
    ("text", "path", "lines"),
    [
        ("a.py:7", "a.py", ((7, 7),)),
        ("a.py:9-7^20", "a.py", ((7, 9), (20, 20))),
        ("lib\\auth.py:1-2", "lib/auth.py", ((1, 2),)),
        ("./lib//x/../a.py", "lib/a.py", ()),
        ("lib/", "lib", ()),
        (":(glob)*.py", ":(glob)*.py", ()),
    ],
)
def test_a_reference_is_a_path_from_the_top_with_line_ranges(text, path, lines):
    reference = read_reference(text)
    assert (reference.path, reference.lines, reference.invalid) == (path, lines, "")


def reference(entry):
    (found,) = parse_task("aitasks/t1_a.md", f"---\nfile_references:\n  - {entry}\n---\n").references
    return found


@pytest.mark.parametrize(
    "entry",
    [
        *("010", "on", "null", "No", "~", "1.5", "0x1f", "1_000", "1:30", ".inf", ""),
        *("{path: a.py}", "[a.py]", "/etc/passwd", "C:\\a.py", "~/a.py", "../a.py", "lib/../../a.py"),
    ],
)
def test_an_unusable_reference_is_invalid_and_kept_as_typed(entry):
    found = reference(entry)
    assert (found.typed, found.path, bool(found.invalid)) == (entry, "", True)


@pytest.mark.parametrize(("entry", "path"), [('"010"', "010"), ("'on'", "on"), ("1.2.3", "1.2.3"), ("a, b", "a, b")])
def test_a_word_that_yaml_reads_as_text_is_a_path(entry, path):
    assert reference(entry).path == path


@pytest.mark.parametrize("text", ["2026-08-18 12:36Z", "2026-08-18T14:36:00+02:00", "2026-08-18t14:36:00.000 +02"])
def test_a_time_with_a_zone_is_that_moment(text):
    assert parse_time(text) == 1787056560


@pytest.mark.parametrize(("text", "seconds"), [("45s", 45), ("90m", 5400), ("2h", 7200)])
def test_a_duration_is_written_as_it_is_read(text, seconds):
    assert (parse_duration(text), duration(seconds)) == (seconds, text)


@pytest.mark.parametrize("text", ["30", "d", "1.5d", "-1d", "1y"])
def test_a_duration_needs_a_whole_number_and_a_unit(text):
    with pytest.raises(Refused, match="such as 30d"):
        parse_duration(text)


def test_control_characters_are_made_visible_and_other_text_is_left_alone():
    assert visible("[/]直 \x1b[2J\n\x9b\u202e\udcff") == "[/]直 ␛[2J␊\\x9b\\u202e\\xff"


def test_folding_ignores_case_spacing_and_the_encoding_of_accents():
    assert fold("  Cafe\u0301\t STRASSE\n") == fold("café straße")
