import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
LAYERS = ["store", "checks", "workflow", "widgets", "app"]
MAY_IMPORT = {layer: {*LAYERS[: place + 1]} for place, layer in enumerate(LAYERS)}
MAY_IMPORT |= {"styles": {"styles"}, "widgets": {*MAY_IMPORT["widgets"], "styles"}, "app": {*LAYERS, "styles"}}

RUN_COMMANDS = """
import shlex, sys
from aitboard.app.cli.main import aitboard
for command in sys.argv[1:]:
    assert not aitboard(shlex.split(command), standalone_mode=False), command
sys.exit(" ".join(name for name in sys.modules if name.partition(".")[0] == "textual") or None)
"""


def statements(node, inside_functions):
    for child in ast.iter_child_nodes(node):
        deferred = isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef) or (
            isinstance(child, ast.If) and ast.unparse(child.test) == "TYPE_CHECKING"
        )
        if inside_functions or not deferred:
            yield child
            yield from statements(child, inside_functions)


def imports(folder, *, inside_functions=True):
    """Each file under `folder`, with the full name of each thing that it imports."""
    files = sorted((ROOT / folder).rglob("*.py"))
    assert files
    for file in files:
        path = file.relative_to(ROOT)
        package = ".".join(("aitboard", *path.parent.parts))
        for node in statements(ast.parse(file.read_text("utf-8")), inside_functions):
            if isinstance(node, ast.Import):
                yield from ((str(path), alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((str(path), f"{module}.{alias.name}") for alias in node.names)


def test_relative_imports_are_seen_by_their_full_names():
    assert ("checks/code.py", "aitboard.store.vcs.history.History") in imports("checks")


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_from_those_below_it(layer):
    ours = [(path, name) for path, name in imports(layer) if name.startswith("aitboard.")]
    assert [(path, name) for path, name in ours if name.split(".")[1] not in MAY_IMPORT[layer]] == []


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_no_folder_is_imported_as_a_top_level_package(layer):
    assert [(path, name) for path, name in imports(layer) if name.split(".")[0] in MAY_IMPORT] == []


@pytest.mark.parametrize("folder", ["store", "checks", "workflow", "app/cli"])
def test_the_core_and_the_command_line_do_not_import_textual(folder):
    found = imports(folder, inside_functions=folder != "app/cli")
    assert [(path, name) for path, name in found if name.split(".")[0] == "textual"] == []


def test_commands_run_without_loading_textual(repo):
    commands = [
        *("--help", "init", "create --name first --file-ref README.md --commit", "ls", "show 1"),
        *("update 1 --priority high", "premise --all", "premise 1", "admission 1", "assess 1", "next"),
        *("conclusion record --subject s --decision d", "conclusion check s", "pick 1 --no-launch", "lock --list"),
    ]
    command = [sys.executable, "-P", "-c", RUN_COMMANDS, *commands]
    run = subprocess.run(command, cwd=repo.root, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert repo.snapshot().in_flight == ("1",)
