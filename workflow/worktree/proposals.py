"""Proposing `setup_command` and `test_command` from a project's own files. No program is run but git."""

import contextlib
import json
import re
import shlex
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...store.errors import Refused
from ...store.files import read_text
from ...store.git import Git
from ...store.vcs.worktree.working_tree import unignored_files


@dataclass(frozen=True, slots=True)
class ProposedCommands:
    """Either command is empty where the project's files do not tell it."""

    setup: str = ""
    test: str = ""
    source: str = ""  # The files that they were read from, such as "package.json".

    @property
    def settings(self) -> dict[str, str]:
        return {key: text for key, text in (("setup_command", self.setup), ("test_command", self.test)) if text}


_PLAIN = (
    ProposedCommands("", "cargo test --workspace", "Cargo.toml"),
    ProposedCommands("", "go test ./...", "go.mod"),
    ProposedCommands("mix deps.get", "mix test", "mix.exs"),
    ProposedCommands("", "./gradlew test", "gradlew"),
    ProposedCommands("", "mvn --batch-mode test", "pom.xml"),
)
_NODE_INSTALLS = {
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    ".yarnrc.yml": "yarn install --immutable",
    "yarn.lock": "yarn install --frozen-lockfile",
    "bun.lock": "bun install --frozen-lockfile",
    "bun.lockb": "bun install --frozen-lockfile",
    "package-lock.json": "npm ci",
    "pnpm-workspace.yaml": "pnpm install --no-lockfile",
    "package.json": "npm install --no-package-lock",
}
_PYTHON_MANAGERS = {"uv.lock": "uv sync", "poetry.lock": "poetry install", "pdm.lock": "pdm install"}
_FOR_TESTING = ("test", "tests", "testing", "dev")


def propose_commands(root: Path) -> ProposedCommands:
    """A project in several languages gets the commands of each, one after the other."""
    files = _Files(root)
    found = [*_python(files), *_node(files), *_ruby(files), *(each for each in _PLAIN if files.has(each.source))]
    if not any(each.test for each in found) and (
        target := re.search(r"(?m)^(test|check) *:(?!=)", files.text("Makefile"))
    ):
        found.append(ProposedCommands("", f"make {target[1]}", "Makefile"))
    setup, test = (" && ".join(filter(None, parts)) for parts in ([f.setup for f in found], [f.test for f in found]))
    return ProposedCommands(setup, test, ", ".join(each.source for each in found))


class _Files:
    """The files that a worktree of the project would have. One that cannot be read counts as empty."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.paths = set(unignored_files(Git(root)))

    def has(self, path: str) -> bool:
        return path in self.paths

    def text(self, path: str) -> str:
        with contextlib.suppress(Refused, OSError):
            return read_text(self.root / path, follow=True) if self.has(path) else ""
        return ""

    def value(self, path: str, *keys: str) -> Any:
        parse: Callable[[str], Any] = json.loads if path.endswith(".json") else tomllib.loads
        with contextlib.suppress(ValueError, LookupError, TypeError):
            value = parse(self.text(path))
            for key in keys:
                value = value[key]
            return value
        return None


def _node(files: _Files) -> Iterator[ProposedCommands]:
    def has_tests(path: str) -> bool:
        script = files.value(path, "scripts", "test")
        return isinstance(script, str) and "no test specified" not in script

    if not files.has("package.json"):
        return
    source = next(name for name in _NODE_INSTALLS if files.has(name))
    setup = _NODE_INSTALLS[source]
    tool, test = setup.split()[0], ""
    if has_tests("package.json"):
        test = "bun run test" if tool == "bun" else f"{tool} test"
    elif any(has_tests(path) for path in files.paths if path.endswith("/package.json")):
        if files.has("pnpm-workspace.yaml"):
            test = "pnpm --recursive test"
        elif files.value("package.json", "workspaces"):
            test = "npm test --workspaces --if-present"
    yield ProposedCommands(setup, test, source)


def _python(files: _Files) -> Iterator[ProposedCommands]:
    requirements = sorted(
        p for p in files.paths if re.fullmatch(r"((dev|test)[-_])?requirements([-_](dev|tests?))?\.txt", p)
    )
    sources = [*filter(files.has, (*_PYTHON_MANAGERS, "pyproject.toml", "setup.py")), *requirements]
    if not sources:
        return
    declared = "\n".join(map(files.text, ("pyproject.toml", "setup.py", "setup.cfg", *requirements)))
    runner = _python_runner(files, declared)
    extra, group = (
        next((name for name in _FOR_TESTING if files.value("pyproject.toml", *table, name)), "")
        for table in (("project", "optional-dependencies"), ("dependency-groups",))
    )
    if sources[0] == "uv.lock" or files.value("pyproject.toml", "tool", "uv") is not None:
        options = (f" --extra {extra}" if extra else "") + (f" --group {group}" if group not in ("", "dev") else "")
        pytest = " --with pytest" if runner == "pytest" and "pytest" not in declared else ""
        yield ProposedCommands(
            f"uv sync{options}", runner and f"uv run{options}{pytest} python -m {runner}", sources[0]
        )
    elif setup := _PYTHON_MANAGERS.get(sources[0]):
        yield ProposedCommands(setup, runner and f"{setup.split()[0]} run python -m {runner}", sources[0])
    else:
        is_package = files.has("setup.py") or files.value("pyproject.toml", "project")
        wanted = ["-e", f".[{extra}]" if extra else "."] if is_package else []
        wanted += (word for path in requirements for word in ("-r", path))
        wanted += (
            each for each in files.value("pyproject.toml", "dependency-groups", group) or () if type(each) is str
        )
        yield _with_pip(files, [*wanted, *(["pytest"] if runner == "pytest" else [])], runner, sources[0])


def _with_pip(files: _Files, wanted: list[str], runner: str, source: str) -> ProposedCommands:
    name = min((file.parent.name for file in files.root.glob("*/pyvenv.cfg")), default=".venv")
    folder = shlex.quote(name)
    steps = [f"(test -d {folder} || python3 -m venv {folder})"]
    # Before Python 3.13 an environment does not ignore itself, and would be committed with an agent's work.
    steps += [] if Git(files.root).ignored([f"{name}/"]) else [f"echo '*' > {folder}/.gitignore"]
    steps += [f"{folder}/bin/python -m pip install -q {shlex.join(wanted)}"] if wanted else []
    return ProposedCommands(" && ".join(steps), runner and f"{folder}/bin/python -m {runner}", source)


def _python_runner(files: _Files, declared: str) -> str:
    """Return the module that runs the project's tests, with its arguments, or nothing if it has no tests."""
    tests = sorted(path for path in files.paths if re.search(r"(^|/)(test[^/]*|[^/]*_test)\.py$", path))
    if not tests:
        return ""
    folder, *others = {str(Path(path).parent) for path in tests}
    # unittest passes when it finds nothing, so it is proposed only where it is sure to find every test.
    plain = not others and all(Path(p).name.startswith("test") and "TestCase" in files.text(p) for p in tests)
    if "pytest" in declared or files.has("pytest.ini") or not plain:
        return "pytest"
    return "unittest" if folder == "." else f"unittest discover -s {shlex.quote(folder)}"


def _ruby(files: _Files) -> Iterator[ProposedCommands]:
    if files.has("Gemfile"):
        runner = "rspec" if files.has(".rspec") else "rake test" if files.has("Rakefile") else ""
        yield ProposedCommands("bundle install", runner and f"bundle exec {runner}", "Gemfile")
