import codecs
import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from aitboard.store import task_writes
from aitboard.store.errors import Refused
from aitboard.store.files import decode
from aitboard.store.formats import frontmatter, nodes
from aitboard.store.formats.backlog import read_entry
from aitboard.store.project import Project

PATH = "aitasks/t1_task.md"


@pytest.fixture
def project(tmp_path):
    (tmp_path / "aitasks").mkdir()
    return Project(tmp_path, tmp_path / ".git")


def updated(project, text, changes, body=None):
    (project.root / PATH).write_bytes(text.encode())
    task_writes.update(project, PATH, changes, body)
    return (project.root / PATH).read_bytes().decode()


# The shapes that an entry can have; KEY stands for its key.
SHAPES = [
    *("KEY: word", "KEY:\tword  ", "KEY : 'it''s'", 'KEY: "a # b"', "KEY:", "KEY: [10_2,   t3 ]", "KEY: [a.py:12]"),
    *("KEY:\n  - a\n  - 010", "KEY:\n- a\n-", "KEY: [a,\n  b\n]", "KEY: |\n  c: d\n\n  # e", "KEY: >-\n  a\n  b"),
    *(
        "KEY: a\n  b",
        "KEY:\n  labels: {x: [y]}",
        "KEY: 直す 🎉",
        "KEY: caf\udce9",
        "KEY: a\x1b\x85\u2028b",
        '"KEY": &a off',
    ),
]
KEYS = ["labels", "assigned_to", "boardcol", "issue", "Other", "x-y"]
TEXTS = st.text(st.characters(exclude_categories=["Cs"]), max_size=12) | st.text(
    " -:#,[]{}'\"\\\n\t10_.ae+~*", max_size=6
)
ENCODINGS = [
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
]


@settings(max_examples=250)
@given(
    entries=st.dictionaries(
        st.sampled_from(KEYS), st.tuples(st.sampled_from(SHAPES), st.sampled_from(["", "\n", "# note\n"])), min_size=1
    ),
    changes=st.dictionaries(st.sampled_from(KEYS[:4]), st.none() | TEXTS | st.lists(TEXTS, max_size=3), min_size=1),
    opening=st.sampled_from(["---\n", "\n\n---  \n"]),
    ending=st.sampled_from(["---", "--- \n\nlabels: [x]\n---\n\udcff no newline"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(ENCODINGS),
    mode=st.sampled_from([0o600, 0o644, 0o755]),
)
def test_an_update_changes_only_its_own_lines(project, entries, changes, opening, ending, newline, encoding, mode):
    def content(own_lines):
        lines = "".join(own_lines(key, shape.replace("KEY", key) + "\n") + gap for key, (shape, gap) in entries.items())
        return opening + lines

    def encoded(text):
        errors = "surrogateescape" if encoding[1] == "utf-8" else "surrogatepass"
        return encoding[0] + (text + ending).replace("\n", newline).encode(encoding[1], errors)

    def new_lines(key, old):
        if key not in changes:
            return old
        if changes[key] is None:
            return ""
        return f"{old.partition(':')[0]}: {nodes.one_line(changes[key])}" + ("  \n" if old.endswith("  \n") else "\n")

    file = project.root / PATH
    file.write_bytes(encoded(content(lambda key, old: old)))
    file.chmod(mode)
    task_writes.update(project, PATH, changes)
    added = "".join(new_lines(key, f"{key}:") for key in changes if key not in entries)
    assert file.read_bytes() == encoded(content(new_lines) + added)
    assert stat.S_IMODE(file.stat().st_mode) == mode
    root = frontmatter.split(decode(file.read_bytes())[0]).parse()
    for key, value in changes.items():
        node = root.get(key)
        assert value == (
            None if node.null else [n.text for n in node.children] if isinstance(value, list) else node.text
        )


@given(
    TEXTS | st.sampled_from(["off", "010", "1e3", "0o7", "10_2", "null", "1:30", "2026-13-45", "2026-01-02", "\ufffe"])
)
def test_other_yaml_readers_get_back_the_text_that_was_written(text):
    for version in ("1.1", "1.2"):
        document = f"%YAML {version}\n---\na: {nodes.one_line(text)}\nb: {nodes.one_line([text])}\n"
        assert YAML(typ="safe", pure=True).load(document) == {"a": text, "b": [text]}


def test_a_child_id_survives_a_rewrite_of_its_list(project):
    def append(task, fields):
        return {"depends": [*fields.get("depends").items(), nodes.bare("7")]}

    assert updated(project, "---\ndepends:\n- 10_2\n- '3'\n---\n", append) == '---\ndepends: [10_2, "3", 7]\n---\n'


def test_comments_on_and_inside_a_changed_entry_stay(project):
    text = "---\nlabels:  # top\n  - a  # one\n  - b  # two\neffort: low # gone\n---\n"
    expected = "---\nlabels: [c]  # two\n# top\n# one\n# gone\n---\n"
    assert updated(project, text, {"labels": ["c"], "effort": None}) == expected


def test_mixed_line_ends_stay_as_they_are(project):
    text = "---\r\na: 1\neffort: low\r\nb: 2\n---\nx\r\n"
    assert updated(project, text, {"effort": "high"}) == text.replace("low", "high")


def test_a_new_description_keeps_the_line_ends_and_its_own_indent(project):
    assert (
        updated(project, "---\r\na: 1\r\n---", {}, "\n    code\ntext")
        == "---\r\na: 1\r\n---\r\n\r\n    code\r\ntext\r\n"
    )


def test_updated_at_moves_with_a_change_but_not_with_a_card_or_no_change(project):
    text = "---\neffort: low\nupdated_at: 2020-01-01 10:00\n---\n"
    assert updated(project, text, {"effort": "low"}) == text
    assert "2020-01-01" in updated(project, text, {"boardidx": 5})
    assert "2020-01-01" not in updated(project, text, {"effort": "high"})


def test_restoring_puts_back_the_very_lines(project):
    text = "---\nSTATUS:\t'ready'  # why\nupdated_at: 2020-01-01\n---\n"
    (project.root / PATH).write_text(text)
    lines = task_writes.lines_of(project, PATH, ["status", "assigned_to"])
    task_writes.update(project, PATH, {"status": "Implementing", "assigned_to": "a@b.c"})
    task_writes.restore(project, PATH, lines)
    assert (project.root / PATH).read_text() == text


@pytest.mark.parametrize(
    ("text", "changes", "body", "cause"),
    [
        ("---\nstatus: Soon\n---\n", {"status": "Ready"}, None, ":2: unknown status"),
        ("---\n{effort: low, a: b}\n---\n", {"effort": "high"}, None, "own line"),
        ("---\n? effort\na: b\n---\n", {"effort": "high"}, None, "by hand"),
        ("---\na: b\n---\n", {}, "x" * 2**21, "2 MB"),
        ("---\na: b\n---\n", {"issue": "x" * 2**16}, None, "64 KB"),
        ("---\na: b\n---\n", {}, "<<<<<<< a\n=======\n>>>>>>> b", "merge markers"),
    ],
    ids=range(6),
)
def test_a_write_neither_touches_a_problem_file_nor_makes_one(project, text, changes, body, cause):
    with pytest.raises(Refused, match=cause):
        updated(project, text, changes, body)
    assert (project.root / PATH).read_text() == text
    assert os.listdir(project.root / "aitasks") == ["t1_task.md"]


def test_writers_at_once_all_keep_their_change(project):
    def add(label):
        task_writes.update(project, PATH, lambda task, fields: {"labels": [*task.labels, label]})

    updated(project, "---\nlabels: []\n---\n", {})
    with ThreadPoolExecutor(10) as pool:
        list(pool.map(add, "abcdefghij"))
    assert sorted(read_entry(project, PATH).labels) == list("abcdefghij")


def test_an_edit_by_a_program_that_takes_no_lock_is_kept(project):
    def change(task, fields):
        if not task.labels:
            (project.root / PATH).write_text("---\nlabels: [theirs]\n---\n")
        return {"effort": "low"}

    assert updated(project, "---\n---\n", change) == "---\nlabels: [theirs]\neffort: low\n---\n"


def test_a_commit_holds_only_the_named_files_whatever_else_is_staged(repo):
    repo.write("staged.py", "x")
    repo.git("add", "staged.py")
    path, _ = repo.task(1, "[a]*"), repo.task(1, "a")
    assert task_writes.commit(repo.project, [path], "ait: Add t1") == ""
    assert repo.git("show", "--name-only", "--format=%s") == f"ait: Add t1\n\n{path}"
    assert repo.git("status", "--porcelain") == "A  staged.py\n?? aitasks/t1_a.md"


def test_a_move_is_committed_at_both_ends(repo):
    path = repo.task("1_2")
    repo.commit()
    task_writes.move(repo.project, path, target := "aitasks/archived/t1/t1_2_task.md")
    assert task_writes.commit(repo.project, [path, target], "ait: Archive") == ""
    assert repo.git("ls-files", "aitasks") == target
    assert repo.git("status", "--porcelain") == ""
    assert not (repo.root / "aitasks/t1").exists()


@pytest.mark.parametrize("obstacle", ["not today", "rebase is under way", "ignores"])
def test_when_the_commit_fails_the_edit_stays_and_the_cause_is_told(repo, obstacle):
    if obstacle == "not today":
        repo.write(".git/hooks/pre-commit", "#!/bin/sh\necho not today >&2; exit 1\n").chmod(0o755)
    elif obstacle == "ignores":
        repo.write(".git/info/exclude", "aitasks/\n")
    else:
        (repo.root / ".git/rebase-merge").mkdir()
    head, path = repo.head, repo.task(1)
    assert obstacle in task_writes.commit(repo.project, [path], "ait: Add t1")
    assert (repo.head, repo.git("ls-files", "aitasks")) == (head, "")
    assert "Ready" in repo.read(path)
