"""New task ids, from the counter on the branch `aitask-ids`."""

import os
import re

from ...errors import Refused
from ...formats.finished import archived_ids
from ...git import literal
from ...layout import TASKS
from ...project import Project
from .branch import BranchEdit, SharedBranch

BRANCH = "aitask-ids"
_NEXT = "next_id.txt"


def counter_branch(project: Project) -> SharedBranch:
    # The ait tools read the remote-tracking ref twice while they take an id, so it must not move under them.
    return SharedBranch(project, BRANCH, by_url=True)


def _numbers(project: Project, folders: tuple[str, ...], pattern: str) -> list[int]:
    paths = (project.root / folder for folder in folders)
    names = (name for path in paths if path.is_dir() for name in os.listdir(path))
    return [int(match[1]) for name in names if (match := re.match(pattern, name, re.I))]


def _in_bundles(project: Project, pattern: str) -> list[int]:
    """Archived tasks may have gone into bundles."""
    if not any((project.root / "aitasks/archived").rglob("*.tar.*")):
        return []
    log = project.data_git.attempt("log", "--format=", "--name-only", "--no-renames", "--", literal(TASKS)).text
    # History also knows those of a bundle that cannot be opened, and the bundles those that a shallow clone lacks.
    names = "".join([log, *(f"\n/t{id}" for id in archived_ids(project.root))])
    return [int(number) for number in re.findall(f"/{pattern}", names, re.I)]


def first_counter(project: Project) -> BranchEdit:
    return {_NEXT: f"{_highest(project) + 1}\n".encode()}


def _highest(project: Project) -> int:
    pattern = r"t([0-9]{1,15})(?![0-9])"
    past = _in_bundles(project, pattern)
    return max([0, *_numbers(project, ("aitasks", "aitasks/archived"), pattern), *past])


def next_id(project: Project) -> str:
    return next_ids(project, 1)[0]


def next_ids(project: Project, how_many: int, purpose: str = "") -> list[str]:
    """Take a run of ids in one commit. The last run is given again if it was for this `purpose` and is unused."""
    highest, branch = _highest(project), counter_branch(project)
    subject = "ait: Take the next task id" + (f" ({purpose})" if purpose else "")
    taken: list[int] = []

    def edit(files: dict[str, bytes]) -> BranchEdit:
        text = files.get(_NEXT, b"1").decode("utf-8-sig", "replace").strip()
        if not re.fullmatch(r"[0-9]{1,15}", text):
            raise Refused(f"{_NEXT} on the branch {BRANCH} holds {text[:40]!r}, not a number: correct it there")
        if purpose and int(text) - how_many > highest and branch.last_subject(_NEXT) == subject:
            taken.append(int(text) - how_many)
            return {}
        taken.append(max(int(text), highest + 1))
        return {_NEXT: f"{taken[-1] + how_many}\n".encode()}

    branch.change(_NEXT, edit, subject)
    return [str(taken[-1] + step) for step in range(how_many)]


def next_child_id(project: Project, parent: str) -> str:
    """Children are counted on the same branch, so that two clones never make the same one."""
    name, pattern = f"t{parent}_next_child.txt", rf"t{parent}_([0-9]{{1,15}})(?![0-9])"
    folders = (f"aitasks/t{parent}", f"aitasks/archived/t{parent}")
    highest = max([0, *_numbers(project, folders, pattern), *_in_bundles(project, pattern)])
    branch, taken = counter_branch(project), list[int]()

    def edit(files: dict[str, bytes]) -> BranchEdit:
        # The ait tools rewrite the branch with the main counter alone, so a child's may be only in its history.
        text = (files.get(name) or branch.last_content(name)).strip()
        taken.append(max(int(text) if re.fullmatch(rb"[0-9]{1,15}", text) else 1, highest + 1))
        return {name: f"{taken[-1] + 1}\n".encode()}

    branch.change(name, edit, f"ait: Take the next child id of t{parent}")
    return f"{parent}_{taken[-1]}"
