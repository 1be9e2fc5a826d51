"""Finds the names that one task removes or renames while another has started to use them.

Git merges such work without a conflict, since the two changes are in different places, and the result is broken.
"""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ...store.symbols.definition import Definition
from ...store.symbols.grammars import language_of
from ..prose.scan import is_spelled_like_code
from .file_edits import FileEdit

_FAMILIES = {"typescript": "javascript", "tsx": "javascript", "cpp": "c"}
_PACKAGE_FILES = ("__init__", "index", "mod", "lib")
_IMPORT_BY_FILE = ("python", "javascript")


@dataclass(frozen=True, slots=True)
class RemovedName:
    task: str  # Empty if the change is on the base branch.
    path: str
    definition: Definition
    renamed_to: str = ""
    moved_to: str = ""


@dataclass(frozen=True, slots=True)
class BrokenName:
    removed: RemovedName
    user: str  # The task that has started to use it.
    used_in: str


def removed_names(task: str, edits: Mapping[str, FileEdit]) -> list[RemovedName]:
    """Return the definitions that a task's edits take away. One that its file still imports or aliases is kept."""
    added = [(edit.path, each) for edit in edits.values() for each in edit.added]
    found: list[RemovedName] = []
    for edit in edits.values():
        for gone in edit.removed:
            is_handed_on = gone.name == gone.qualified and gone.name in edit.gained | _still_named(edit, gone, added)
            moved_to = next((path for path, each in added if each.qualified == gone.qualified), "")
            twins = [each.name for _, each in added if (each.kind, each.body) == (gone.kind, gone.body) and gone.size]
            if not is_handed_on and all(each.name != gone.name for each in edit.added):
                found.append(
                    RemovedName(task, edit.path, gone, "" if moved_to or len(twins) != 1 else twins[0], moved_to)
                )
    return found


def _still_named(edit: FileEdit, gone: Definition, added: Sequence[tuple[str, Definition]]) -> frozenset[str]:
    """Return the old file's words if the definition moved, since the file then names it to import it."""
    return edit.words if any(each.qualified == gone.qualified for _, each in added) else frozenset()


def new_uses(gone: RemovedName, edits: Mapping[str, FileEdit]) -> Iterator[FileEdit]:
    """Yield the edits that bring in the name, unless their task defines a thing of that name itself."""
    name = gone.definition.name
    users = [edit for edit in edits.values() if name in edit.gained and _family(edit.path) == _family(gone.path)]
    if not users or any(each.name == name for edit in edits.values() for each in edit.added):
        return
    for edit in users:
        if edit.path == gone.path or all(each.name != name for each in edit.after):
            yield edit


def means_it(gone: RemovedName, edit: FileEdit, has_namesakes: bool) -> bool:
    """Say whether the word in this edit stands for the removed definition. It may have namesakes elsewhere."""
    name, qualified = gone.definition.name, gone.definition.qualified
    folder, file = posixpath.split(gone.path)
    stem = file.partition(".")[0]
    module = posixpath.basename(folder) if stem in _PACKAGE_FILES or _family(gone.path) == "go" else stem
    owner = qualified.removesuffix(name).rstrip(".").rpartition(".")[2]
    names_its_home = bool({module, owner} & edit.words)
    if gone.moved_to:  # Elsewhere, code finds a name whichever file of the package holds it.
        return _family(gone.path) in _IMPORT_BY_FILE and names_its_home
    if edit.path == gone.path or names_its_home:
        return is_spelled_like_code(name) or name in edit.called or name[0].isupper() or (not owner and names_its_home)
    return not has_namesakes and (is_spelled_like_code(name) or (name in edit.called and not owner))


def _family(path: str) -> str:
    language = language_of(path) or "shell"
    return _FAMILIES.get(language, language)
