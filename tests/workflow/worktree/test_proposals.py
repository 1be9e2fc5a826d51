"""The set-up and test commands are proposed from the project's own files."""

import json

import pytest

from aitboard.store.formats.settings import read_settings
from aitboard.store.project import Project
from aitboard.workflow.project.setup import init, offer_and_init
from aitboard.workflow.worktree.proposals import propose_commands
from support.askers import Scripted

TESTED = json.dumps({"scripts": {"test": "node --test"}})
UNTESTED = json.dumps({"scripts": {"test": 'echo "Error: no test specified" && exit 1'}})
PACKAGE = "[project]\nname = 'shop'\n"
VENV, PIP = "(test -d .venv || python3 -m venv .venv)", ".venv/bin/python -m pip install -q"


@pytest.mark.parametrize(
    ("files", "setup", "test"),
    [
        ({}, "", ""),
        ({"package.json": TESTED, "package-lock.json": "{}"}, "npm ci", "npm test"),
        ({"package.json": UNTESTED}, "npm install --no-package-lock", ""),
        ({"package.json": "{broken", "yarn.lock": ""}, "yarn install --frozen-lockfile", ""),
        (
            {"package.json": "{}", "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "", "packages/a/package.json": TESTED},
            "pnpm install --frozen-lockfile",
            "pnpm --recursive test",
        ),
        (
            {"pyproject.toml": f"{PACKAGE}[dependency-groups]\ndev = ['pytest']", "uv.lock": "", "test_a.py": ""},
            "uv sync",
            "uv run python -m pytest",
        ),
        (
            {
                "pyproject.toml": f"{PACKAGE}optional-dependencies.test = ['pytest']",
                "tests/test_a.py": "",
                ".gitignore": ".venv/\n",
            },
            f"{VENV} && {PIP} -e '.[test]' pytest",
            ".venv/bin/python -m pytest",
        ),
        (
            {"requirements.txt": "six\n", "tests/test_a.py": "class A(unittest.TestCase): ..."},
            f"{VENV} && echo '*' > .venv/.gitignore && {PIP} -r requirements.txt",
            ".venv/bin/python -m unittest discover -s tests",
        ),
        ({"go.mod": "", "package.json": TESTED, "package-lock.json": ""}, "npm ci", "npm test && go test ./..."),
        ({"Makefile": "build:\n\tcc a.c\ntest: build\n"}, "", "make test"),
    ],
)
def test_the_commands_follow_the_projects_files(repo, files, setup, test):
    for path, text in files.items():
        repo.write(path, text)
    proposed = propose_commands(repo.root)
    assert (proposed.setup, proposed.test) == (setup, test)


def test_init_writes_the_commands_of_a_new_project(repo):
    repo.commit("Start", {"setup.py": "", "test_a.py": ""})
    init(project := Project.find(repo.root), shared=False)
    settings, proposed = read_settings(project), propose_commands(repo.root)
    assert (settings.setup_command, settings.test_command, settings.problems) == (proposed.setup, proposed.test, ())
    assert init(project, shared=False) == []


def test_settings_that_are_already_there_get_the_commands_only_after_a_yes(repo):
    init(project := Project.find(repo.root), shared=False)
    repo.commit("Add tests", {"package.json": TESTED})
    assert "test_command: npm test" in str(init(project, shared=False)[-1])
    offer_and_init(project, Scripted("no"), shared=False)
    assert not read_settings(project).test_command
    offer_and_init(project, Scripted("yes"), shared=False)
    assert read_settings(project).test_command == "npm test"
