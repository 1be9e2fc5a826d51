"""What must not make a task broken, and what must not pass for an all-clear."""

import pytest

from aitboard.checks.staleness import report
from support.stale_projects import commit_on, facts, staleness, written_against

FEED = "def build_feed(rows):\n    return sorted(rows)[0]\n\n\ndef keep(rows):\n    return rows\n"
KEPT = "def keep(rows):\n    return rows\n"


def after(repo, code, body, *changes, **fields):
    written_against(repo, {"keep.txt": "kept\n", **code}, body, **fields)
    for day, change in enumerate(changes, 1):
        commit_on(repo, f"04-0{day}", "Change the code", change)
    return staleness(repo)


@pytest.mark.parametrize(
    ("heading", "grade"),
    [
        *((heading, "broken") for heading in ("Order history page", "Background jobs", "Origin header", "History API")),
        *((heading, "drifted") for heading in ("History", "Background and motivation", "Out of scope")),
    ],
)
def test_a_section_is_background_only_if_its_heading_says_just_that(repo, heading, grade):
    assert after(repo, {"feed.py": FEED}, f"## {heading}\n\nSpeed up `build_feed`.", {"feed.py": KEPT}).grade == grade


@pytest.mark.parametrize(("path", "name"), [("src/newsletter.py", "send_issue"), ("stats.py", "p95_latency")])
def test_no_part_of_a_word_hides_a_file_or_a_name(repo, path, name):
    result = after(repo, {path: FEED.replace("build_feed", name)}, f"Speed up `{name}`.", {path: KEPT})
    assert facts(result) == [("name_gone", path, name, "")]


@pytest.mark.parametrize(
    "body", ["Fix src/billing.py.", "Create src/billing.py.", "Fix billing.py, as in src/feed.py."]
)
def test_a_task_whose_files_never_existed_is_not_untouched(repo, body):
    result = after(repo, {"src/feed.py": FEED}, body)
    assert (result.grade, "billing.py" in report.headline(result)) == ("unknown", True)


def test_a_name_is_followed_when_its_file_moves_and_another_takes_the_path(repo):
    moved, taken = {"feed.py": None, "rss.py": FEED}, {"feed.py": "x = 1\n"}
    edited = {"rss.py": FEED.replace("[0]", "[-1]")}
    result = after(repo, {"feed.py": FEED}, "Speed up `build_feed` in feed.py.", moved, taken, edited)
    assert facts(result) == [("path_moved", "feed.py", "", "rss.py"), ("body_changed", "rss.py", "build_feed", "")]


def test_a_name_is_followed_when_the_path_is_taken_in_the_same_commit(repo):
    result = after(repo, {"feed.py": FEED}, "Speed up `build_feed` in feed.py.", {"feed.py": "x = 1\n", "rss.py": FEED})
    assert facts(result) == [("name_moved", "feed.py", "build_feed", "rss.py")]


def test_a_move_is_nothing_to_a_task_that_names_no_file(repo):
    changes = {"feed.py": None, "rss.py": FEED}, {"feed.py": "x = 1\n"}
    result = after(repo, {"feed.py": FEED}, "Speed up `build_feed`.", *changes)
    assert (result.findings, result.files) == ((), ("rss.py",))


def test_edits_to_definitions_never_break_a_task(repo):
    code = {f"{name}.py": FEED.replace("build_feed", f"{name}_feed") for name in ("rss", "atom", "json")}
    edits = {path: text.replace("sorted(rows)[0]", "min(rows)") for path, text in code.items()}
    assert after(repo, code, "Cache `rss_feed`, `atom_feed` and `json_feed`.", edits).grade == "drifted"


def test_a_word_that_stood_only_in_a_document_is_not_missed(repo):
    assert facts(after(repo, {"ideas.md": "Try `dry_run`.\n"}, "Support `dry_run`.", {"ideas.md": None})) == []


def test_a_namesake_that_leaves_another_file_is_not_missed(repo):
    assert facts(after(repo, {"a.py": FEED, "b.py": FEED}, "Speed up `build_feed`.", {"b.py": KEPT})) == []


def test_a_plain_word_that_other_code_has_too_breaks_nothing(repo):
    code = {"a.py": FEED.replace("build_feed", "status"), "web.js": "show(order.status)\n"}
    assert after(repo, code, "Show the `status` of an order.", {"a.py": KEPT}).grade == "drifted"


def test_a_new_file_is_only_groundwork_while_its_content_is_still_to_come(repo):
    body = "Create export.py with `write_csv` and `write_json`."
    assert after(repo, {}, body, {"export.py": KEPT}).grade == "drifted"


def test_what_a_finished_prerequisite_asked_for_is_expected_without_an_id_in_its_commit(repo):
    repo.write("aitasks/archived/t2_first.md", "---\nstatus: Done\n---\nStart export.py.\n")
    result = after(repo, {}, "Write the new export.py.", {"export.py": KEPT}, depends="[2]")
    assert (result.grade, [each.expected for each in result.findings]) == ("touched", [True])


def test_the_names_and_code_of_a_deleted_file_are_not_told_apart(repo):
    body = "In feed.py, `build_feed` and `keep` should not `return sorted(rows)[0]`."
    assert facts(after(repo, {"feed.py": FEED}, body, {"feed.py": None})) == [("path_gone", "feed.py", "", "")]


def test_overloads_are_one_finding(repo):
    def java(*types):
        return {
            "Cart.java": "class Cart {\n" + "".join(f"  int addItem({t} a) {{ return 1; }}\n" for t in types) + "}\n"
        }

    result = after(repo, java("int", "long"), "Check `addItem` in Cart.java.", java("byte", "short"))
    assert facts(result) == [("signature_changed", "Cart.java", "Cart.addItem", "")]
    assert len(repo.context().code.symbols.name_changes(result.since.id, repo.head)) == 1
