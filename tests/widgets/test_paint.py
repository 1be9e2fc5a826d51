from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from aitboard.store.styled_text import Tone
from aitboard.store.text import visible
from aitboard.widgets.paint import content, fit, paint, wrap

texts = st.text("ab /_検索🔎\x1b\x9b[]", max_size=80)


def plain(spans):
    return "".join(text for text, _ in spans)


@given(st.lists(texts, max_size=4), st.integers(8, 40), st.integers(0, 30))
def test_wrapping_fits_the_width_and_loses_only_spaces(parts, width, hang):
    rows = [visible(plain(row)) for row in wrap([(part, Tone.PLAIN) for part in parts], width, hang)]
    assert max(map(cell_len, rows)) <= width
    assert "".join(rows).replace(" ", "") == visible("".join(parts)).replace(" ", "")


@given(texts, st.integers(1, 40))
def test_a_strip_fills_its_width_exactly_and_holds_no_control_byte(text, width):
    strip = paint("dark", "background").strip([(text, Tone.PLAIN)], width)
    assert cell_len(strip.text) == width
    assert not {"\x1b", "\x9b"} & set(strip.text)


def test_text_that_is_cut_short_says_so():
    assert plain(fit([("t1 ", Tone.ACCENT), ("a long title", Tone.PLAIN)], 10)) == "t1 a long…"


def test_a_long_path_breaks_between_its_parts():
    assert [plain(row) for row in wrap([("services/billing/invoice.go", Tone.PLAIN)], 20)] == [
        "services/billing/",
        "invoice.go",
    ]


def test_content_for_textual_is_never_markup():
    assert content(("[@click=app.quit]x[/]\x1b", Tone.PLAIN)).plain == "[@click=app.quit]x[/]␛"
