"""Setting a repository up. Nothing that is already there is changed."""

import os

from ...store.files import write_text
from ...store.formats.layout import DATA_WORKTREE
from ...store.formats.profiles import SHIPPED
from ...store.formats.settings import DEFAULT_TYPES
from ...store.project import Project
from ...store.state import locks
from ...store.vcs import id_counter
from ...store.vcs.shared_branch import BranchEdit, SharedBranch

_DATA_BRANCH = "aitask-data"
_CONFIG = """\
default_profiles:
  pick: default
# agent: claude                      # claude, codex, opencode, gemini, or a command line
# test_command: make test            # runs before a task lands
# resource_admission_command: ./may-start.sh
"""
_FILES = {
    "aitasks/.gitignore": "/new/\n/metadata/userconfig.yaml\n/metadata/profiles/local/\n*.local.json\n",
    "aitasks/metadata/project_config.yaml": _CONFIG,
    "aitasks/metadata/task_types.txt": "".join(f"{name}\n" for name in DEFAULT_TYPES),
    "aitasks/metadata/labels.txt": "",
    **{f"aitasks/metadata/profiles/{name}.yaml": text for name, text in SHIPPED.items()},
}


def init(project: Project, *, shared: bool) -> list[str]:
    """What was done, a line each."""
    done = _link_data_branch(project)
    ignored = project.data_git.succeeds("check-ignore", "--quiet", "--no-index", "aitasks/metadata/userconfig.yaml")
    for path, text in _FILES.items():
        if not os.path.lexists(project.root / path) and not (ignored and path.endswith(".gitignore")):
            write_text(project.root / path, text, new=True)
            done.append(f"wrote {path}")
    (project.root / "aiplans").resolve().mkdir(exist_ok=True)
    if shared:
        branches: dict[str, BranchEdit] = {locks.BRANCH: {}, id_counter.BRANCH: id_counter.first_counter(project)}
        for name, first in branches.items():
            if SharedBranch(project, name).publish(first):
                done.append(f"published the branch {name} on origin")
    return done


def _link_data_branch(project: Project) -> list[str]:
    """A fresh clone of a project that keeps its tasks on their own branch has no `aitasks/` until this."""
    git = project.git
    refs = (f"refs/heads/{_DATA_BRANCH}", f"refs/remotes/origin/{_DATA_BRANCH}")
    if (project.root / "aitasks").exists() or not any(map(git.commit_id, refs)):
        return []
    if not (project.root / DATA_WORKTREE).exists():
        git.run("worktree", "add", "--quiet", DATA_WORKTREE, _DATA_BRANCH, timeout=600)
    git.exclude(f"/{DATA_WORKTREE}/", f"{DATA_WORKTREE}/")
    for name in ("aitasks", "aiplans"):
        (project.root / DATA_WORKTREE / name).mkdir(exist_ok=True)
        if not os.path.lexists(project.root / name):
            (project.root / name).symlink_to(f"{DATA_WORKTREE}/{name}")
            # All worktrees share these patterns, so the link is ignored and the real folder is not.
            git.exclude(f"/{name}\n!/{name}/", name)
    return [f"checked out {_DATA_BRANCH} in {DATA_WORKTREE}/ and linked aitasks/ and aiplans/ to it"]
