"""One project holds the same small module in every language, with a task for each thing that can happen to it."""

import pytest

from aitboard.checks.staleness.gather import check_staleness
from support.repos import Repo
from support.stale_projects import WRITTEN, commit_on

# For each language: a function, a comment, and what stands around a file's functions.
LANGUAGES = {
    "py": ("def {name}({parameters}):\n    return a + {number} * 1000 + 12345\n", "# Note.\n", "{}", "a", "a, b"),
    "js": (
        "function {name}({parameters}) {{\n  return a + {number} * 1000 + 12345;\n}}\n",
        "// Note.\n",
        "{}",
        "a",
        "a, b",
    ),
    "ts": (
        "export const {name} = ({parameters}): number => {{\n  return a + {number} * 1000 + 12345;\n}};\n",
        "/* Note. */\n",
        "{}",
        "a: number",
        "a: number, b: number",
    ),
    "go": (
        "func {name}({parameters}) int {{\n\treturn a + {number} * 1000 + 12345\n}}\n",
        "// Note.\n",
        "package shop\n{}",
        "a int",
        "a, b int",
    ),
    "rs": (
        "fn {name}({parameters}) -> u32 {{\n    a + {number} * 1000 + 12345\n}}\n",
        "// Note.\n",
        "{}",
        "a: u32",
        "a: u64",
    ),
    "java": (
        "int {name}({parameters}) {{\n  return a + {number} * 1000 + 12345;\n}}\n",
        "// Note.\n",
        "class Shop {{\n{}}}\n",
        "int a",
        "long a",
    ),
    "c": (
        "int {name}({parameters}) {{\n  return a + {number} * 1000 + 12345;\n}}\n",
        "/* Note. */\n",
        "{}",
        "int a",
        "long a",
    ),
    "cpp": (
        "int Shop::{name}({parameters}) {{\n  return a + {number} * 1000 + 12345;\n}}\n",
        "// Note.\n",
        "namespace app {{\n{}}}\n",
        "int a",
        "long a",
    ),
    "sh": ("{name}() {{\n  echo $((a + {number} * 1000 + 12345))\n}}\n", "# Note.\n", "{}", "", ""),
}
EXPECTED = {
    "gone": ("broken", "name_gone"),
    "renamed": ("broken", "name_renamed"),
    "moved": ("drifted", "name_moved"),
    "resigned": ("drifted", "signature_changed"),
    "edited": ("drifted", "body_changed"),
    "built": ("broken", "already_exists"),
    "reformatted": ("touched", None),
    "kept": ("touched", None),
}
CASES = [(kind, fate) for kind in LANGUAGES for fate in EXPECTED if (kind, fate) != ("sh", "resigned")]


def files(kind, later):
    template, comment, frame, parameters, other_parameters = LANGUAGES[kind]

    def function(fate, name="", parameters=parameters, more=0):
        number = list(EXPECTED).index(fate) + more
        return template.format(name=name or f"{fate}_{kind}", parameters=parameters, number=number)

    if not later:
        return {f"src/shop.{kind}": frame.format("".join(function(fate) for fate in EXPECTED if fate != "built"))}
    head, _, rest = function("reformatted").partition("\n")
    parts = [
        function("renamed", f"new_name_{kind}"),
        function("resigned", parameters=other_parameters),
        function("edited", more=50),
        f"{head}\n\n{comment}{rest.replace(' + ', '+')}",
        function("kept"),
        function("built"),
    ]
    return {f"src/shop.{kind}": frame.format("".join(parts)), f"src/other.{kind}": frame.format(function("moved"))}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("languages") / "shop")
    repo.git("config", "user.name", "Dev")
    repo.git("config", "user.email", "dev@example.com")
    commit_on(repo, "02-01", "Start", {path: text for kind in LANGUAGES for path, text in files(kind, False).items()})
    for id, (kind, fate) in enumerate(CASES, 1):
        verb = "Add" if fate == "built" else "Speed up"
        repo.task(id, body=f"{verb} `{fate}_{kind}` in src/shop.{kind}.", created_at=WRITTEN)
    commit_on(repo, "03-01", "Write tasks")
    commits = {kind: commit_on(repo, "04-01", f"Rework {kind}", files(kind, True)) for kind in LANGUAGES}
    snapshot = repo.snapshot()
    return check_staleness(repo.context().code, snapshot, snapshot.backlog.tasks.values()), commits


@pytest.mark.parametrize(("kind", "fate"), CASES)
def test_what_became_of_a_named_function_decides_the_grade(project, kind, fate):
    results, commits = project
    result, (grade, finding) = results[str(CASES.index((kind, fate)) + 1)], EXPECTED[fate]
    assert result.grade == grade
    assert [(each.kind, each.path, each.commit.id) for each in result.findings] == (
        [(finding, f"src/shop.{kind}", commits[kind])] if finding else []
    )
