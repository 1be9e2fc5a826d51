import os

import pytest

from aitboard.store.files import decode
from aitboard.store.formats.plans import find_plans, parse_plan, plan_path, read_plan_file
from support.forms import ANY_YAML

PATH = "aiplans/p1_task.md"
CLEAN = "---\nTask: t1_task.md\nedits: [lib/a.py:12, docs/, src/*.ts]\nbase: main\n---\nDo it.\n"


def patterns(plan):
    assert not plan.problem
    return plan.edits and [entry.pattern for entry in plan.edits]


@pytest.mark.parametrize("form", ANY_YAML)
def test_an_ordinary_form_reads_like_the_clean_plan(form):
    plan = parse_plan(PATH, decode(ANY_YAML[form](CLEAN))[0])
    assert patterns(plan) == ["lib/a.py:12", "docs/", "src/*.ts"]
    assert plan.body.strip() == "Do it."


def test_a_header_that_is_not_valid_yaml_is_no_error():
    plan = parse_plan(PATH, "---\nTitle: a: b: [\nedits:\n  - a.py\n\n  - b.py\nSiblings: *.md\n---\nBody\n")
    assert [(entry.pattern, entry.line_number) for entry in plan.edits] == [("a.py", 4), ("b.py", 6)]
    assert (plan.problem, plan.body) == ("", "Body\n")


@pytest.mark.parametrize("text", ["# Plan\nedits: [a.py]\n", "---\nedits: [a.py]\n# Plan\n", "---\nedits:\n---\n", ""])
def test_only_a_header_declares_edits(text):
    assert patterns(parse_plan(PATH, text)) is None


def test_an_empty_list_declares_that_nothing_is_edited():
    assert patterns(parse_plan(PATH, "---\nedits: []\n---\n")) == ()


@pytest.mark.parametrize("path", ["*.py", "**/*.go", "src/{a,b}.ts", "{a,b}/c.ts", "app/[id]/page.tsx", "a/[...x].ts"])
@pytest.mark.parametrize("layout", ["[a.py, %s]", "\n  - a.py\n  - %s  # why", "\n\t- a.py\n\t- %s", "[a.py, '%s']"])
def test_a_glob_needs_no_quotes(layout, path):
    assert patterns(parse_plan(PATH, f"---\nedits: {layout % path}\n---\n")) == ["a.py", path]


@pytest.mark.parametrize(
    ("content", "place", "cause"),
    [
        ("---\na: b\nedits: [a.py\n---\n", ":3", "broken YAML"),
        ("---\nedits:\n  - a.py\n  - path: b.py\n---\n", ":4", "must list paths"),
        ('---\nedits: ["a\\0"]\n---\n', ":2", "must list paths"),
        ("---\nedits: [a.py]\nEdits: [b.py]\n---\n", ":3", "duplicate key"),
        ("---\na: &files [a.py]\nedits: *files\n---\n", ":3", "aliases"),
        (f"---\nedits: {'[' * 30}\n---\n", ":2", "20 deep"),
        (f"---\na: {'x' * 70_000}\n---\n", ":1", "64 KB"),
        ("# Plan\n<<<<<<< a\nEdit a.py\n=======\nEdit b.py\n>>>>>>> b\n", ":2", "merge markers"),
        ("# Plan\n".encode("utf-16-le"), ":1", "byte order mark"),
        ("x" * (2**21 + 1), "", "2 MB"),
    ],
    ids=range(10),
)
def test_a_plan_that_cannot_be_understood_names_its_line_and_cause(repo, content, place, cause):
    repo.write(PATH, content)
    problem = read_plan_file(repo.project, PATH).problem
    assert problem.startswith(f"{PATH}{place}: ")
    assert cause in problem


def test_a_pipe_in_place_of_a_plan_is_refused(repo):
    (repo.root / "aiplans").mkdir()
    os.mkfifo(repo.root / PATH)
    assert "not a regular file" in repo.snapshot().plan("1").problem


def test_plans_are_found_by_id_and_archived_ones_are_not(repo):
    repo.task("4_2", "child")
    paths = {"4": repo.plan(4, "", "another_name"), "4_2": repo.plan("4_2", "", "child")}
    repo.write("aiplans/archived/p5_done.md", "")
    assert {id: file.path for id, file in find_plans(repo.project).items()} == paths
    assert plan_path(repo.snapshot().backlog.tasks["4_2"]) == paths["4_2"]


def test_the_digest_follows_the_words_and_not_the_line_ends():
    digests = [parse_plan(PATH, text).digest for text in (CLEAN, CLEAN.replace("\n", "\r\n"), CLEAN + "More")]
    assert digests[0] == digests[1] != digests[2]
