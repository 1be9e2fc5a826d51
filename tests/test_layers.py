"""These are the rules of the layout that the import contracts in pyproject.toml cannot state."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter

from support.imports import ROOT, SOURCE, imports

RUN_COMMANDS = """
import shlex, sys
from aitboard.app.cli.commands import aitboard
for command in sys.argv[1:]:
    assert not aitboard(shlex.split(command), standalone_mode=False), command
sys.exit(" ".join(name for name in sys.modules if name.partition(".")[0] == "textual") or None)
"""


def test_the_command_line_does_not_import_textual():
    found = imports("app/cli", inside_functions=False)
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


def modules(*layers):
    return {str(file.relative_to(ROOT)): file for layer in layers for file in sorted((ROOT / layer).rglob("*.py"))}


def nodes_outside_the_store(kind):
    for path, file in modules("checks", "workflow", "widgets", "app").items():
        # The demo's agent stands for a program of someone else's, which runs git by itself.
        if path != "app/demo/agent.py":
            tree = ast.parse(file.read_text("utf-8"))
            docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
            for node in ast.walk(tree):
                if isinstance(node, kind) and (node not in docstrings or kind is ast.Call):
                    yield f"{path}:{node.lineno}", node


def test_only_the_store_runs_git():
    raw = re.compile(r"(?i)git(\(.*\))?\.(run|attempt|text|fields|succeeds|patiently)$")
    calls = [place for place, call in nodes_outside_the_store(ast.Call) if raw.search(ast.unparse(call.func))]
    lists = nodes_outside_the_store(ast.List)
    assert calls + [place for place, words in lists if words.elts and ast.unparse(words.elts[0]) == "'git'"] == []


def test_only_the_store_names_the_folders_of_task_data():
    texts = nodes_outside_the_store(ast.Constant)
    assert [place for place, text in texts if re.search(r"\b(aitasks|aiplans|aiwork)\b", str(text.value))] == []


def test_no_modules_import_each_other_in_a_circle():
    def module_of(path):
        return "aitboard." + path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")

    graph = {module_of(path): set() for path in modules(*SOURCE)}
    for path, name in (found for layer in SOURCE for found in imports(layer)):
        graph[module_of(path)] |= {name if name in graph else name.rpartition(".")[0]} & graph.keys() - {
            module_of(path)
        }
    TopologicalSorter(graph).prepare()


def test_a_class_name_means_one_thing_in_the_whole_tree():
    homes = {}
    for path, file in modules(*SOURCE).items():
        for name in re.findall(r"^class ([A-Z]\w*)", file.read_text("utf-8"), re.M):
            homes.setdefault(name, []).append(path)
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_every_folder_of_source_is_a_package():
    folders = {file.parent for file in modules(*SOURCE).values()}
    assert [folder for folder in folders if not (folder / "__init__.py").exists()] == []
