from hypothesis import given, settings
from hypothesis import strategies as st

from aitboard.store.formats import frontmatter
from aitboard.store.formats.body_notes import BodyNote, one_line_of, read_notes, with_notes, without_notes

titles = st.text(st.sampled_from([*"ab: <!->\t\n\r\x0c\u2028é日"]), max_size=20).filter(str.strip)
bodies = st.text(st.sampled_from([*"ab <!->#\n"]), max_size=30).filter(str.strip)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(titles, bodies, st.sampled_from(["\n", "\r\n"]))
def test_a_note_reads_back_and_leaves_no_trace_when_it_is_removed(title, body, newline):
    text = f"---\nstatus: Ready\n---\n{body}".replace("\n", newline)
    noted = with_notes(text, {BodyNote.TITLE: title})
    new_body = frontmatter.split(noted).body
    assert read_notes(new_body) == {BodyNote.TITLE: one_line_of(title)}
    assert without_notes(new_body) == frontmatter.split(text).body
    assert with_notes(noted, {BodyNote.TITLE: ""}) == text


def test_only_the_comments_at_the_top_are_notes():
    assert read_notes("\nText.\n<!-- title: quoted -->\n") == read_notes("<!-- other: comment -->\n") == {}


def test_an_empty_note_that_someone_typed_is_left_as_it_is():
    text = "---\nstatus: Ready\n---\n<!-- title: -->\nText.\n"
    assert with_notes(text, {}) == text
