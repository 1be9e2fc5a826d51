"""Reading whether a plan deletes a file, rewrites it, or points at some of its lines."""

import pytest

from aitboard.checks.prose.co_changes import CoChanges
from aitboard.checks.prose.extents import Extent
from aitboard.checks.prose.paths import FileIndex
from aitboard.checks.prose.plan import read_plan


def extent(text):
    return read_plan(text, FileIndex(["src/a.py", "src/b.py"]), CoChanges([])).extents.get("src/a.py", Extent())


@pytest.mark.parametrize(
    "text",
    [
        *("Delete `src/a.py`.", "Remove the unused src/b.py and src/a.py, since nothing imports them."),
        *("- **Delete:** `src/a.py`", "- `src/a.py` (deleted)", "- src/a.py: remove this file", "Drop a.py entirely"),
        *("| File | Change |\n| --- | --- |\n| src/a.py | Delete |", "## Files to delete\n\n- src/a.py\n- src/b.py"),
        *("```sh\ngit rm src/a.py\n```", "src/a.py will be removed.", "Move it to src/b.py, then delete src/a.py."),
        "Delete [a.py](src/a.py).",
    ],
)
def test_a_deletion_is_read(text):
    assert extent(text) == Extent(deleted=True)


@pytest.mark.parametrize(
    "text",
    [
        *("Rewrite `src/a.py` from scratch.", "Completely rewrite src/a.py to use asyncio.", "Overwrite src/a.py."),
        *("- src/a.py — full rewrite", "Replace the contents of src/a.py with a stub.", "Replace src/a.py entirely."),
        "src/a.py is rewritten from scratch.",
    ],
)
def test_a_rewrite_is_read(text):
    assert extent(text) == Extent(rewritten=True)


@pytest.mark.parametrize(
    "text",
    [
        *("Remove the flag from src/a.py.", "Remove the src/a.py import.", "Remove src/a.py from the manifest."),
        *("- src/a.py: remove the old flag", "Rewrite the parser in src/a.py.", "Rewrite src/a.py's parser."),
        *("Do not delete src/a.py.", "We could delete src/a.py.", "## Non-goals\n- Rewrite src/a.py"),
        *("Remove the flag from:\n- src/a.py", "Delete `src/a.py::load`.", "Rename src/a.py to src/c.py."),
        *("See src/a.py:10-20.", "Add 20 lines to src/a.py.", "Update src/a.py like lines 5-9 of src/b.py."),
    ],
)
def test_other_words_give_no_extent(text):
    assert extent(text) == Extent()


@pytest.mark.parametrize(
    "text",
    [
        *("Update `src/a.py:10-20`.", "Update src/a.py#L10-L20.", "Update `src/a.py` (lines 10–20)."),
        *("Delete lines 10 to 20 of src/a.py.", "In src/a.py, rewrite lines 10-20.", "- Delete: src/a.py (L10-20)"),
        "Update src/a.py:10-20, 3 times. Then update src/b.py at line 40.",
    ],
)
def test_cited_lines_are_read(text):
    found = extent(text)
    assert (found.lines, found.deleted, found.rewritten) == (((10, 20),), False, False)
