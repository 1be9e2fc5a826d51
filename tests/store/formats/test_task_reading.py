import os
import socket
from dataclasses import replace
from datetime import datetime

import pytest

from aitboard.store.formats.backlog import read_entry
from aitboard.store.formats.task import Level, Problem, Status, parse_task
from aitboard.store.project import Project
from aitboard.store.text import visible
from support.forms import ANY_YAML, decomposed

PATH = "aitasks/t7_retry_login.md"
CLEAN = f"""---
status: Editing
priority: high
effort: low
issue_type: bug
depends: [10_2, t3, 42]
verifies: [t5_1]
children_to_implement: [t7_1, t7_10]
labels: [café, ui]
assigned_to: dev@example.com
anchor: 10_2
created_at: 2026-08-18 12:36
boardcol: now
boardidx: -1024
file_references: [lib/auth.py:3-9^20-22, docs/a b.md]
premise_baseline: {"0123456789" * 4} @ 2026-08-18 12:36
---
Retry it.
"""


@pytest.fixture
def read(tmp_path):
    def read(content, path=PATH):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        if content is not None:
            (tmp_path / path).write_bytes(content if isinstance(content, bytes) else content.encode())
        entry = read_entry(Project(tmp_path, tmp_path / ".git"), path)
        return entry if isinstance(entry, Problem) else replace(entry, checksum=0)

    return read


def task(lines):
    return parse_task(PATH, f"---\nstatus: Ready\n{lines}\n---\n")


def test_every_field_of_a_clean_file_is_read(read):
    found = read(CLEAN)
    assert (found.id, found.title, found.issue_type) == ("7", "retry login", "bug")
    assert (found.status, found.priority, found.effort) == (Status.EDITING, Level.HIGH, Level.LOW)
    assert (found.depends, found.verifies, found.children) == (("10_2", "3", "42"), ("5_1",), ("7_1", "7_10"))
    assert (found.labels, found.assigned_to, found.anchor) == (("café", "ui"), "dev@example.com", "10_2")
    assert found.created_at == datetime(2026, 8, 18, 12, 36).timestamp()
    assert (found.column, found.position, found.warnings) == ("now", -1024, ())
    assert [(r.path, r.lines) for r in found.references] == [("lib/auth.py", ((3, 9), (20, 22))), ("docs/a b.md", ())]
    assert found.baseline == "0123456789" * 4 + " @ 2026-08-18 12:36"


FORMS = {
    **ANY_YAML,
    "upper-case values": lambda text: text.replace("Editing", "EDITING").replace("high", "High").replace("bug", "BUG"),
    "decomposed accents": decomposed,
    "seconds": lambda text: text.replace("created_at: 2026-08-18 12:36", "created_at: 2026-08-18T12:36:00"),
    "slashes in a date": lambda text: text.replace("created_at: 2026-08-18", "created_at: 2026/8/18"),
    "a lone value": lambda text: text.replace("[t5_1]", "5_1"),
    "no body": lambda text: text.removesuffix("\nRetry it.\n"),
    "a rule in the body": lambda text: text + "---\nstatus: Done\n---\n",
    "a NUL in the body": lambda text: text + "\0\0",
    "quoted merge markers": lambda text: text + "```\n<<<<<<< ours\n=======\n>>>>>>> theirs\n```\n",
    "unknown keys": lambda text: text.replace("effort", "notes: |\n  status: Done\nmap: {a: [1]}\neffort"),
}


@pytest.mark.parametrize("form", FORMS)
def test_an_ordinary_form_reads_like_the_clean_file(read, form):
    assert FORMS[form](CLEAN) not in (CLEAN, CLEAN.encode())
    assert read(FORMS[form](CLEAN)) == read(CLEAN)


def test_absent_keys_have_defaults():
    found = task("depends:\nlabels: ~")
    assert (found.priority, found.effort, found.issue_type) == (Level.MEDIUM, Level.MEDIUM, "feature")
    assert (found.depends, found.labels, found.warnings) == ((), (), ())


@pytest.mark.parametrize("name", ["直す 問題", "café", decomposed("café"), "a.b #c", "[b]$(x)"])
def test_a_name_may_be_in_any_script(read, name):
    assert read(CLEAN, f"aitasks/t7_{name}.md").title == name.replace(decomposed("é"), "é")


def test_a_date_with_no_time_is_its_midnight():
    assert task("created_at: 2026-08-18").created_at == datetime(2026, 8, 18).timestamp()


@pytest.mark.parametrize(
    "line",
    [
        *("created_at: 2026-13-45", "created_at: 9999-12-31 23:59 -23:00", "priority: urgent"),
        *("boardidx: 1.5", "depends: [soon]"),
    ],
)
def test_a_value_that_makes_no_sense_is_a_warning_that_names_its_key(line):
    (warning,) = task(line).warnings
    assert line.partition(":")[0] in warning


def test_labels_stay_the_text_that_was_typed():
    assert task("labels: [off, 010, 1_0, a:b, c: d, off]").labels == ("off", "010", "1_0", "a:b", "{c: d}")


@pytest.mark.parametrize("references", ["[a.py]", "[a.py:12]"], ids=["C parser", "Python parser"])
def test_both_parsers_read_tabs_alike(references):
    found = task(f"file_references: {references}\neffort\t:\tlow\t\nlabels: [a\tb\t,\t'c\td']")
    assert (found.effort, found.labels) == (Level.LOW, ("a\tb", "c\td"))


def test_an_escape_in_a_quoted_value_is_made_visible():
    assert visible(task(r'labels: ["\e[31m", "\x9b"]').labels[0]) == "␛[31m"


def test_characters_that_a_yaml_parser_rejects_are_kept():
    assert task("labels: [a\x1bb, c\x85d, e\u2028f, \U00100041]").labels == (
        "a\x1bb",
        "c\x85d",
        "e\u2028f",
        "\U00100041",
    )


def test_bytes_that_are_not_utf8_are_shown_with_a_warning(read):
    found = read(CLEAN.encode("latin-1"))
    assert visible(found.labels[0]) == "caf\\xe9"
    assert "not UTF-8" in found.warnings[0]


CONFLICT = "<<<<<<< ours\na: 1\n=======\na: 2\n>>>>>>> theirs\n"
PROBLEMS = {
    "broken YAML": ("---\nstatus: Ready\nissue: a: b\n---\n", 3, "broken YAML"),
    "below blank lines": ("\n\n---\r\nstatus: Ready\r\nissue: a: b\r\n---\r\n", 5, "broken YAML"),
    "with CR line ends": ("---\rstatus: Ready\rissue: a: b\reffort: low\r---\r", 3, "broken YAML"),
    "an open list": ("---\nstatus: Ready\nlabels: [a\n---\n", 3, "broken YAML"),
    "a duplicate key": ("---\nstatus: Ready\neffort: low\nStatus: Done\n---\n", 4, "duplicate key Status"),
    "markers above": (f"---\nstatus: Ready\n{CONFLICT}---\n", 3, "merge markers"),
    "markers below": (f"---\nstatus: Ready\n---\n{CONFLICT}", 4, "merge markers"),
    "markers with CR": (f"---\nstatus: Ready\n---\n{CONFLICT}".replace("\n", "\r"), 4, "merge markers"),
    "an unknown status": ("---\neffort: low\nstatus: Soon\n---\n", 3, "unknown status 'Soon'"),
    "nothing": ("\n", 1, "empty"),
    "two starts": ("---\n---\nstatus: Done\n---\n", 1, "below an empty front matter"),
    "no end": ("---\nstatus: Ready\n", 1, "never closed"),
    "no start": ("status: Done\n---\n", 1, "does not start with ---"),
    "a title above": ("# Title\n---\nstatus: Done\n---\n", 1, "does not start with ---"),
    "a list": ("---\n- a\n---\n", 2, "key: value"),
    "UTF-16 with no mark": (CLEAN.encode("utf-16-le"), 1, "byte order mark"),
    "half of UTF-16": (CLEAN.encode("utf-16")[:-1], 1, "cut short"),
    "an alias": ("---\na: &x [1]\nb: *x\n---\n", 3, "aliases"),
    "too deep": (f"---\na: {'[' * 20}{']' * 20}\n---\n", 2, "20 deep"),
    "far too deep": (f"---\na: {'[' * 60_000}\n---\n", 2, "20 deep"),
    "long front matter": (f"---\na: {'é' * 33_000}\n---\n", 1, "64 KB"),
    "a large file": (CLEAN + "x" * 2**21, 1, "2 MB"),
}


@pytest.mark.parametrize("case", PROBLEMS)
def test_a_file_that_cannot_be_understood_is_a_problem_with_path_line_and_cause(read, case):
    content, line, cause = PROBLEMS[case]
    problem = read(content)
    assert (problem.id, problem.line) == ("7", line)
    assert str(problem).startswith(f"{PATH}:{line}: ")
    assert cause in problem.cause


def test_a_file_at_every_limit_is_read(read):
    front = f"---\nstatus: Done\na: {'[' * 19}{']' * 19}\nb: {'x' * 65_000}\n---\n"
    assert read(front.ljust(2**21, "x")).status is Status.DONE


def test_a_name_with_no_id_is_a_problem(read):
    problem = read(CLEAN, "aitasks/t_retry.md")
    assert (problem.id, problem.cause[:17]) == ("", "no id in its name")


@pytest.mark.parametrize("kind", ["pipe", "folder", "link", "dead link", "socket"])
def test_anything_but_a_regular_file_is_refused_by_name(read, tmp_path, monkeypatch, kind):
    read(CLEAN, "aitasks/t1_real.md")
    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX) as listener:
        {
            "pipe": os.mkfifo,
            "folder": os.mkdir,
            "link": lambda path: os.symlink("t1_real.md", path),
            "dead link": lambda path: os.symlink("nowhere", path),
            "socket": listener.bind,
        }[kind](PATH)
    assert "not a regular file" in read(None).cause


@pytest.mark.parametrize(
    ("written", "ids"),
    [
        ("#1", "1"),
        ("#1, #t2_3 (the login fix)", "1 2_3"),
        ("#1, 2", "1 2"),
        ("1, #2", "1 2"),
        ("1 #2", "1 2"),
        ("\n  - #1\n  - 2\n  - #3", "1 2 3"),
        ("\n  #1", "1"),
    ],
)
def test_a_dependency_behind_a_hash_is_obeyed_and_named(written, ids):
    task = parse_task(PATH, f"---\nstatus: Ready\ndepends: {written}\nlabels: [a]\n---\n")
    assert sorted(task.depends) == ids.split()
    assert len(task.warnings) == 1 and "without the #" in task.warnings[0]


@pytest.mark.parametrize("written", ["[1] #2", "1 # 2 is done", "1 #2 was dropped", '["#1"]', "\n  - 1\n#2\n  #- 3"])
def test_a_real_comment_beside_a_dependency_is_no_dependency(written):
    task = parse_task(PATH, f"---\nstatus: Ready\ndepends: {written}\n---\n")
    assert (task.depends, task.warnings) == (("1",), ())


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ("labels: ui, #api", "`#api` in labels"),
        ("priority: #high", "`#high` in priority"),
        ("depends: !1", "is not a task id"),
        ("depend: 1", "did you mean depends?"),
        ("blocked_by: [1]", "did you mean depends?"),
        ("priorty: high", "did you mean priority?"),
    ],
)
def test_a_value_that_would_be_lost_in_silence_is_a_warning(line, warning):
    assert warning in " ".join(parse_task(PATH, f"---\nstatus: Ready\n{line}\n---\n").warnings)
