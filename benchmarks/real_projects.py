"""Lands good work and refuses broken work in small real projects, starting from `aitboard init` alone.

    python benchmarks/real_projects.py [pip uv npm pnpm]

It needs those programs on PATH, and their package registries. Each project is installed as its user would install it.
One task's tests also write into a dependency, and the user's dependencies must stay the same, byte for byte.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

AITBOARD = [sys.executable, "-P", "-m", "aitboard.app.cli"]


@dataclass(frozen=True)
class Recipe:
    files: dict[str, str]
    install: str
    dependencies: tuple[str, ...]
    good: dict[str, str]
    vandal: dict[str, str]  # Its tests pass, and write into a dependency.
    broken: dict[str, dict[str, str]]


PYPROJECT = """\
[build-system]
requires = ["setuptools>=69"]
build-backend = "setuptools.build_meta"

[project]
name = "shop"
version = "1.0"
dependencies = [{}]
"""
EXTRA, GROUP = '[project.optional-dependencies]\ntest = ["pytest"]\n', '[dependency-groups]\ndev = ["pytest"]\n'
PYTHON_TEST = """\
from importlib.metadata import version

import shop


def test_price():
    assert shop.PRICE > 0 and version("shop") == "1.0"
"""
PYTHON_VANDAL = "import six\n\n\ndef test_write():\n    print('PATCHED = 1', file=open(six.__file__, 'a'))\n"


def python_recipe(source: str, for_tests: str, install: str) -> Recipe:
    module = f"{source}shop/__init__.py"
    files = {
        ".gitignore": ".venv/\n*.egg-info/\n__pycache__/\n",
        "pyproject.toml": PYPROJECT.format('"six"') + for_tests,
        module: "import six\n\nPRICE = 1\n",
        "tests/test_shop.py": PYTHON_TEST,
    }
    if not source:
        files["pyproject.toml"] += '[tool.setuptools]\npackages = ["shop"]\n'
    broken = {
        "a wrong price": {module: "import six\n\nPRICE = 0\n"},
        "leans on the last trial": {module: "import six\n\nPRICE = six.PATCHED\n"},
        "a broken install": {"pyproject.toml": PYPROJECT.format('"six<1", "six>1"') + for_tests},
    }
    good, vandal = {module: "import six\n\nPRICE = 2\n"}, {"tests/test_write.py": PYTHON_VANDAL}
    return Recipe(files, install, (".venv",), good, vandal, broken)


def package(name: str, **fields: object) -> str:
    return json.dumps({"name": name, "version": "1.0.0", "private": True, **fields}, indent=2)


def node_test(body: str) -> str:
    return f"require('node:test')('it', () => {{ {body} }});\n"


NODE_VANDAL = node_test("require('fs').appendFileSync(require.resolve('ms'), 'module.exports.patched = 1;');")
TESTED = {"test": "node --test"}
PRICE = "const ms = require('ms');\nexports.price = {};\n"
RECIPES = {
    "pip": python_recipe("", EXTRA, "python3 -m venv .venv && .venv/bin/pip install -q -e '.[test]'"),
    "uv": python_recipe("src/", GROUP, "uv sync -q"),
    "npm": Recipe(
        {
            ".gitignore": "node_modules/\n",
            "package.json": package("shop", scripts=TESTED, dependencies={"ms": "^2.1.3"}),
            "index.js": PRICE.format(1),
            "price.test.js": node_test("require('node:assert')(require('./index.js').price > 0);"),
        },
        "npm install --silent",
        ("node_modules",),
        {"index.js": PRICE.format(2)},
        {"write.test.js": NODE_VANDAL},
        {
            "a wrong price": {"index.js": PRICE.format(0)},
            "leans on the last trial": {"index.js": PRICE.format("ms.patched")},
            "drops a dependency that it uses": {"package.json": package("shop", scripts=TESTED)},
        },
    ),
    "pnpm": Recipe(
        {
            ".gitignore": "node_modules/\n",
            "package.json": package("shop"),
            "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
            "packages/prices/package.json": package("prices", scripts=TESTED, dependencies={"ms": "^2.1.3"}),
            "packages/prices/index.js": PRICE.format(1),
            "packages/till/package.json": package("till", scripts=TESTED, dependencies={"prices": "workspace:*"}),
            "packages/till/price.test.js": node_test("require('node:assert')(require('prices').price > 0);"),
        },
        "pnpm install --silent",
        ("node_modules", "packages/prices/node_modules", "packages/till/node_modules"),
        {"packages/prices/index.js": PRICE.format(2)},
        {"packages/prices/write.test.js": NODE_VANDAL},
        {
            "a wrong price in another package": {"packages/prices/index.js": PRICE.format(0)},
            "leans on the last trial": {"packages/prices/index.js": PRICE.format("ms.patched")},
            "a lock file that is out of date": {"packages/till/package.json": package("till", scripts=TESTED)},
        },
    ),
}


def run(folder: Path, *words: str, check: bool = True) -> subprocess.CompletedProcess[str]:
    ran = subprocess.run(words, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if check and ran.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{ran.stdout}{ran.stderr}")
    return ran


def commit(folder: Path, files: dict[str, str | None], subject: str) -> None:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).unlink(missing_ok=True) if text is None else (folder / path).write_text(text)
    run(folder, "git", "add", "-A")
    run(folder, "git", "commit", "-qm", subject)


def digest(root: Path, folders: tuple[str, ...]) -> str:
    paths = sorted(path for folder in folders for path in (root / folder).rglob("*"))
    contents = (os.fsencode(p.readlink()) if p.is_symlink() else p.is_file() and p.read_bytes() for p in paths)
    return hashlib.sha256(ascii(list(zip(paths, contents, strict=True))).encode()).hexdigest()


def lands(root: Path, number: int, files: dict[str, str | None]) -> tuple[bool, str]:
    """Do a task as an agent would, and try to land it."""
    run(root, *AITBOARD, "create", "--name", "work", "--desc", "Do it.", "--commit")
    run(root, *AITBOARD, "pick", str(number), "--no-launch", "--trust")
    commit(root / f"aiwork/t{number}_work", files, f"Work (t{number})")
    started = time.monotonic()
    landing = json.loads(run(root, *AITBOARD, "land", str(number), "--yes", "--trust", "--json", check=False).stdout)
    if landing["outcome"] not in ("landed", "tests_failed"):
        sys.exit(f"t{number} neither landed nor failed its tests: {landing}")
    said = "" if landing["outcome"] == "landed" else f": {landing['message'].partition(',')[0]}"
    return landing["outcome"] == "landed" and landing["tests"]["outcome"] == "passed", (
        f"{landing['outcome']} in {time.monotonic() - started:.1f} s{said}"
    )


def try_project(root: Path, recipe: Recipe) -> bool:
    root.mkdir()
    run(root, "git", "init", "-qb", "main")
    commit(root, {**recipe.files}, "Start")
    run(root, "sh", "-c", recipe.install)
    before = digest(root, recipe.dependencies)
    print(*(f"  {row}" for row in run(root, *AITBOARD, "init").stdout.splitlines() if "_command" in row), sep="\n")
    commit(root, {}, "Set aitboard up")
    # The broken work comes next after the vandal's, and takes its test out again.
    tasks = [("good work", recipe.good, True), ("tests that write into a dependency", recipe.vandal, True)]
    tasks += [(name, dict.fromkeys(recipe.vandal) | files, False) for name, files in recipe.broken.items()]
    right = True
    for number, (name, files, should_land) in enumerate(tasks, 1):
        landed, said = lands(root, number, {**files})
        right &= landed == should_land
        print(f"  {'ok   ' if landed == should_land else 'WRONG'} {name}: {said}", flush=True)
    same = digest(root, recipe.dependencies) == before
    print(f"  {'ok   ' if same else 'WRONG'} the user's dependencies are {'the same' if same else 'changed'}")
    return right and same


def main(names: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {f"XDG_{kind}_HOME": f"{scratch}/{kind}" for kind in ("CACHE", "STATE", "DATA")}
        os.environ |= {f"GIT_{role}_NAME": "Dev" for role in ("AUTHOR", "COMMITTER")}
        os.environ |= {f"GIT_{role}_EMAIL": "dev@example.com" for role in ("AUTHOR", "COMMITTER")}
        results = []
        for name in names:
            print(name)
            results.append(try_project(Path(scratch, name).resolve(), RECIPES[name]))
        return all(results)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:] or list(RECIPES)))
