from dataclasses import replace
from pathlib import Path

import pytest

from aitboard.store.errors import Refused
from aitboard.store.formats.conclusions import FOLDER, Conclusion, read_conclusions, write_conclusion
from aitboard.store.project import Project
from support.forms import ANY_TEXT

# Users have files like this one. It must never be edited to make a test pass.
SAMPLE = Path(__file__).with_name("samples") / "20260818-103600-session-storage-3fa9.md"
RECORD = Conclusion(
    subject="Session storage",
    decision="Keep sessions in Redis: one hash a user",
    head="9be01d2c4f6a8b0d1e3f5a7c9b2d4e6f8a0c1e3d",
    recorded_at=1787049360.25,
    rationale="The database was the bottleneck.",
    files=("lib/session.py", "docs/load test.md"),
    notes=("p99 was 4 ms, at 2,000 requests a second",),
    task="42_3",
    valid_for="30d",
    supersedes="20260701-080000-session-storage-77c0",
    id=SAMPLE.stem,
)


@pytest.fixture
def project(tmp_path):
    (tmp_path / FOLDER).mkdir(parents=True)
    return Project(tmp_path, tmp_path / ".git")


@pytest.mark.parametrize("form", ["clean", *(form for form in ANY_TEXT if form != "tabs after colons")])
def test_a_file_of_format_1_keeps_opening(project, form):
    (project.root / RECORD.path).write_bytes(ANY_TEXT.get(form, str.encode)(SAMPLE.read_text()))
    assert read_conclusions(project).records == (RECORD,)


@pytest.mark.parametrize(
    "text", ["Session storage", "010", "../../up", "直す" * 99, "a\n---\nformat: 2", "?", "\x1b[2J\udcff"]
)
def test_any_text_is_read_back_from_a_file_in_the_folder(project, text):
    record = replace(RECORD, subject=text, decision=text, rationale=text, notes=(text,), files=("on", "a, b"))
    id = write_conclusion(project, record)
    assert id.startswith("20260818-103600-")
    assert read_conclusions(project).records == (replace(record, id=id),)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("format: 1", "format: 2", 2, "format is 2"),
        ("subject: Session storage", "subject:", 3, "no subject"),
        ("lib/session.py", "../outside.py", 5, "outside the repository"),
        ("lib/session.py", "{a: b}", 5, "not a usable path"),
        ("2026-08-18 12", "2026-13-45 12", 8, "not a time"),
        ("30d", "a month", 10, "not a duration"),
        ("30d", "[30d]", 10, "single value"),
        ("The database", "<<<<<<< a\n=======\n>>>>>>> b\n", 14, "merge markers"),
    ],
)
def test_a_record_that_cannot_be_understood_is_a_problem(project, old, new, line, cause):
    (project.root / RECORD.path).write_text(SAMPLE.read_text().replace(old, new))
    found = read_conclusions(project)
    (problem,) = found.problems
    assert (found.records, problem.path, problem.line) == ((), RECORD.path, line)
    assert cause in problem.cause


@pytest.mark.parametrize(("field", "size", "limit"), [("rationale", 2**21, "2 MB"), ("decision", 2**16, "64 KB")])
def test_a_record_that_could_not_be_read_back_is_not_written(project, field, size, limit):
    with pytest.raises(Refused, match=limit):
        write_conclusion(project, replace(RECORD, **{field: "x" * size}))
    assert not list((project.root / FOLDER).iterdir())
