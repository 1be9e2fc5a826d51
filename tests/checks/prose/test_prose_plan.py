import runpy
from pathlib import Path

import pytest

from aitboard.checks.prose.co_changes import CoChanges
from aitboard.checks.prose.paths import FileIndex
from aitboard.checks.prose.plan import PLANNED, conflicting, read_plan

# By path, since `checks` on the import path is ambiguous between the tests and the source.
read_cases = runpy.run_path(str(Path(__file__).with_name("prose_cases") / "cases.py"))["read_cases"]

NO_HISTORY = CoChanges([])
HEADER = "---\nTask: t7_sort.md\nParent Task: aitasks/t6_lists.md\nBase branch: main\n---\n\n"
FILLER = "This paragraph weighs the design at length, and names nothing in the repository.\n\n" * 100
# Each has a file whose role only the meaning of a sentence would settle.
KNOWN_MISSES = {
    *("a longer plan in steps", "question and answer", "longer, feature", "longer, refactor", "rails mailer"),
    "dependency",
}


def likelihoods(text: str, *files: str, co_changes: CoChanges = NO_HISTORY) -> dict[str, float]:
    return {file.path: file.likelihood for file in read_plan(text, FileIndex(files), co_changes).files}


def planned(text: str, *files: str) -> set[str]:
    return {path for path, likelihood in likelihoods(text, *files).items() if likelihood >= PLANNED}


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, id=case.name, marks=[pytest.mark.xfail(strict=True)] if case.name in KNOWN_MISSES else [])
        for case in read_cases("taught")
    ],
)
def test_edits_are_planned_and_the_rest_only_mentioned(case):
    assert planned(case.plan, *case.files) == case.edited


@pytest.mark.parametrize("notes", ["", f"\n\n## Notes\n\n{FILLER}"], ids=["short", "long"])
@pytest.mark.parametrize("case", read_cases("tools"), ids=lambda case: case.name)
def test_plans_in_the_layouts_of_planning_tools_are_read_rightly(case, notes):
    assert planned(case.plan + notes, *case.files) == case.edited


@pytest.mark.parametrize(
    "step",
    [
        *("Remove `old/` from the search path.", "Move a.py to `old/`.", "Move `src/x/` to `old/`.", "Keep `old/`."),
        *("## Non-goals\n- Delete `old/`", "We never remove `old/`.", "Remove the old flag.", "Drop `old/*.bak`."),
    ],
)
def test_a_folder_that_a_plan_only_talks_of_keeps_its_files(step):
    assert "old/util.py" not in planned(step, "old/util.py", "a.py", "src/x/y.py")


@pytest.mark.parametrize(
    "step",
    [
        *("Delete `old/`.", "Remove the whole `old` folder.", "- **Delete:** old/", "Move `old/` to `src/x/`."),
        *("```sh\ngit rm -r old/\n```", "## Folders to delete\n\n- old/", "- `old/` (removed)", "Rename old/ to new/."),
    ],
)
def test_a_folder_that_goes_takes_its_files_along(step):
    assert planned(step, "old/util.py", "src/x/y.py") == {"old/util.py"}


@pytest.mark.parametrize(
    "text",
    [
        "| Option | Verdict |\n| --- | --- |\n| Add a cache to a.py | Rejected: slow |\n| Edit b.py | Chosen |",
        "Chosen? | What\n--- | ---\nNo, too risky | Rewrite `a.py`\nYes | Edit b.py",
        "| Approach | Notes |\n|-|-|\n| Patch a.py | ❌ breaks the API |\n| Edit b.py | ✅ |",
        "| File | Input | Result |\n|-|-|-|\n| Edit b.py | An expired token | Rejected |",
        "- Option A: patch a.py (rejected, too slow)\n- Option B: edit b.py",
        "- Rejected: patch a.py\n- Edit b.py",
        "~~Edit a.py.~~ Edit b.py.",
        "<!-- For example: edit a.py -->\nEdit b.py.",
    ],
)
def test_an_option_that_is_rejected_or_struck_out_is_no_edit(text):
    assert planned(text, "a.py", "b.py") == {"b.py"}


@pytest.mark.parametrize(
    "heading",
    ["Related products", "Leave requests", "Follow-up emails", "Rejected payments", "Deferred loading", "Context menu"],
)
def test_a_heading_that_is_about_a_feature_rules_nothing_out(heading):
    assert planned(f"# The plan for this work\n\n## {heading}\n\n- Update a.py\n\n{FILLER}", "a.py") == {"a.py"}


@pytest.mark.parametrize("heading", ["Alternatives considered", "Follow-ups", "3. Deferred (later)", "**Non-goals**"])
def test_a_heading_that_labels_what_is_left_out_rules_it_out(heading):
    assert planned(f"Edit b.py.\n\n## {heading}\n\n- Update a.py", "a.py", "b.py") == {"b.py"}


def test_a_misread_file_is_still_on_the_surface():
    for case in read_cases("taught") + read_cases("varied"):
        assert likelihoods(case.plan, *case.files).keys() == case.edited | case.mentioned, case.name


def test_a_header_and_windows_line_ends_change_nothing():
    for case in read_cases("taught"):
        dressed = (HEADER + case.plan).replace("\n", "\r\n")
        assert planned(dressed, *case.files) == planned(case.plan, *case.files), case.name


def test_most_of_the_varied_plans_are_read_rightly():
    right = [
        (path in planned(case.plan, *case.files)) == (path in case.edited)
        for case in read_cases("varied")
        for path in case.edited | case.mentioned
    ]
    assert sum(right) / len(right) >= 0.8


@pytest.mark.parametrize(
    "step", ["2. Update the sort in src/a.ts", "Wire the flag through a.ts", "- `src/a.ts`: add a flag"]
)
def test_a_plain_order_is_planned_however_long_the_plan(step: str):
    assert planned(FILLER + step + "\n\n" + FILLER, "src/a.ts") == {"src/a.ts"}


@pytest.mark.parametrize("line", ["Run a.py", "See a.py", "Do not touch a.py", "a.py stays unchanged"])
def test_a_plain_mention_never_conflicts_however_often_it_is_made(line: str):
    co_changes = CoChanges([["a.py", "b.py"]] * 100)
    found = likelihoods("Update b.py\n" + f"## {line}\n- {line}\n" * 30, "a.py", "b.py", co_changes=co_changes)
    assert not conflicting([("a.py", found["a.py"], 1.0)])


def test_a_file_that_is_edited_and_then_run_is_planned():
    assert planned("Run t.py to see it fail.\nFix t.py.\nRun t.py again.", "t.py") == {"t.py"}


def test_a_hot_file_is_not_discounted():
    text = FILLER + "The flag ends up in a.py"
    assert likelihoods(text, "a.py", co_changes=CoChanges([["a.py"]] * 200)) == likelihoods(text, "a.py")


def test_a_file_is_likelier_when_history_changes_it_with_an_edited_one():
    text = FILLER + "Update a.py.\n\nThere is also b.py."
    together = likelihoods(text, "a.py", "b.py", co_changes=CoChanges([["a.py", "b.py"]] * 10))
    assert together["b.py"] > likelihoods(text, "a.py", "b.py")["b.py"]


def test_the_line_shown_is_the_one_that_says_why():
    text = HEADER + "See src/a.py for the old way.\n\n1. Update src/a.py\n2. Run src/a.py"
    (file,) = read_plan(text, FileIndex(["src/a.py"]), NO_HISTORY).files
    assert (file.line_number, file.line) == (9, "1. Update src/a.py")


def test_a_short_name_means_the_file_that_the_plan_spells_out():
    assert planned("See web/util.ts.\n\nAdd a helper to util.ts.", "web/util.ts", "api/util.ts") == {"web/util.ts"}


def test_a_short_name_is_looked_for_in_the_folder_beside_it():
    assert planned("In `api/`, update `util.ts`.", "web/util.ts", "api/util.ts") == {"api/util.ts"}


def test_a_file_tree_gives_its_leaves_their_folders():
    tree = """```
shop/
├── api/
│   ├── util.ts      # modified
│   └── limits.ts    # new
├── jobs/
│   └── sweep.ts     # new
└── web/
    └── util.ts      # unchanged
```"""
    assert planned(tree, "api/util.ts", "web/util.ts") == {"api/util.ts", "api/limits.ts", "jobs/sweep.ts"}


def test_a_glob_in_an_order_plans_every_file_that_it_matches():
    assert planned("Add the key to i18n/*.json", "i18n/en.json", "i18n/fr.json") == {"i18n/en.json", "i18n/fr.json"}


def test_a_stale_path_is_not_taken_for_a_new_file():
    assert likelihoods("Update gone/away.py and missing.py", "src/a.py") == {}


def test_a_conflict_is_the_files_planned_on_both_sides():
    shared = [("a", PLANNED, PLANNED), ("b", 1.0, 0.9), ("c", 1.0, PLANNED - 0.01), ("d", 0.1, 0.1)]
    assert conflicting(shared) == conflicting([(path, theirs, mine) for path, mine, theirs in shared]) == {"a", "b"}
    assert conflicting([]) == frozenset()
