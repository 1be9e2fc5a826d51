import pytest

from aitboard.store.styled_text import Tone
from aitboard.widgets.prose import prose_lines


def shown(markdown):
    return [line.text for line in prose_lines(markdown)]


@pytest.mark.parametrize(
    "text",
    ["Edit pkg/__init__.py", "Run tool <id> on it", "Match src/**/a and lib/**/b", "See [x](y) &#27;", "2 ** 8 ** 2"],
)
def test_what_a_renderer_would_swallow_is_shown_as_typed(text):
    assert shown(text) == [text]


def test_code_and_bold_are_told_by_tone():
    spans = prose_lines("Call `run` **once**")[0].spans
    assert ("run", Tone.ACCENT) in spans
    assert ("once", Tone.STRONG) in spans


def test_hard_wrapped_lines_are_joined_but_short_lines_and_items_are_not():
    long = "word " * 14 + "end"
    assert shown(f"{long}\nmore\n\nshort\nlines\n- {long}\n- next") == [
        f"{long} more",
        "",
        "short",
        "lines",
        f"• {long}",
        "• next",
    ]


def test_a_fence_keeps_its_lines():
    code = "# " + "x" * 70
    assert shown(f"```sh\n{code}\n- `a`\n```\n- b") == ["```sh", code, "- `a`", "```", "• b"]


def test_a_fence_inside_a_fence_keeps_its_lines():
    lines = ["````md", "```sh", "run " + "x" * 70, "run again", "```", "````"]
    assert shown("\n".join(lines)) == lines


def test_code_is_coloured_inside_bold_words_and_headings_too():
    assert shown("## Add `run`\n**Keep `run` short**") == ["## Add run", "Keep run short"]
    assert all(("run", Tone.ACCENT) in each.spans for each in prose_lines("## Add `run`\n**Keep `run` short**"))
