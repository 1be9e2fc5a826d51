"""Reading the source's imports, for the tests that hold its structure."""

import ast
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCE = ("store", "checks", "workflow", "widgets", "app", "styles")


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
