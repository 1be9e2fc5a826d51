"""Makes throwaway commits of many worktrees at once, with their uncommitted files, outside the repository.

Unlike `Checkout.write_tree` it needs no index, and so costs one git process for each worktree and one for them all.
"""

import os
import re
import shutil
import stat
import tempfile
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...git import Git, GitError
from ...project import Project
from ..overrides import overriding
from .work import Workspace
from .working_tree import HUGE_BYTES

_BRANCH = b"refs/aitboard/capture"  # The stream resets it at its end, so git never writes it.
# A late time keeps git's search for a fork short.
_HEADER = b"commit %b\nmark :%d\ncommitter aitboard <aitboard> 4000000000 +0000\ndata 0\nfrom %b\n"


class ScratchStore:
    """A temporary object folder that can read the project's objects. It is removed once nothing refers to it."""

    def __init__(self, project: Project) -> None:
        self.folder = tempfile.mkdtemp(prefix="aitboard-")
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)
        borrow_objects(self.folder, [str(project.common / "objects")])
        self.env = {"GIT_OBJECT_DIRECTORY": self.folder}


@dataclass(frozen=True, slots=True)
class Capture:
    commit: str
    store: ScratchStore | None = None  # None for a commit that the repository has.


def borrow_objects(folder: str, lenders: Iterable[str]) -> None:
    """Let the object folder read those of the lenders."""
    Path(folder, "info").mkdir(exist_ok=True)
    with Path(folder, "info", "alternates").open("ab") as alternates:
        alternates.writelines(os.fsencode(lender) + b"\n" for lender in lenders)


def capture_all(project: Project, works: Sequence[tuple[Workspace, Sequence[str]]]) -> list[Capture | Exception]:
    """Return a commit of each workspace with these uncommitted paths, or the error that kept it from being made."""
    found: dict[int, Capture | Exception] = {n: Capture(w.tip) for n, (w, paths) in enumerate(works) if not paths}
    commits: dict[int, bytes] = {}
    try:
        if len(found) < len(works):
            store = ScratchStore(project)
            for number, (workspace, paths) in enumerate(works):
                try:
                    if workspace.folder and paths:
                        changes = _changes(workspace.folder, paths, store)
                        commits[number] = _HEADER % (_BRANCH, number + 1, workspace.tip.encode()) + changes
                except (GitError, OSError) as error:
                    found[number] = error
            found |= {number: Capture(id, store) for number, id in _import(project, commits, store).items()}
    except (GitError, OSError) as error:
        return [found.get(number, error) for number in range(len(works))]
    return [found[number] for number in range(len(works))]


def _changes(folder: Path, paths: Sequence[str], store: ScratchStore) -> bytes:
    """Store the files, and return the commands that put them in a commit. Huge files and submodules are passed over."""
    commands: list[bytes] = []
    modes: dict[bytes, bytes] = {}
    for path in paths:
        name = _quoted(path)
        try:
            status = os.lstat(folder / path)
        except (FileNotFoundError, NotADirectoryError):
            commands.insert(0, b"D %b\n" % name)
            continue
        if stat.S_ISLNK(status.st_mode):
            target = os.fsencode(os.readlink(folder / path))
            commands.append(b"M 120000 inline %b\ndata %d\n%b\n" % (name, len(target), target))
        elif stat.S_ISREG(status.st_mode) and status.st_size <= HUGE_BYTES:
            modes[name] = b"100755" if status.st_mode & stat.S_IXUSR else b"100644"
    # Hashing in the worktree applies its line-ending rules and filters, as a commit there would.
    names, env = b"".join(name + b"\n" for name in modes), overriding("core.safecrlf=false", env=store.env)
    ids = Git(folder).run("hash-object", "-w", "--stdin-paths", data=names, env=env).data.split() if modes else []
    commands += (b"M %b %b %b\n" % (mode, id, name) for (name, mode), id in zip(modes.items(), ids, strict=True))
    return b"".join(commands)


def _quoted(path: str) -> bytes:
    return b'"%b"' % re.sub(rb'["\\\x00-\x1f]', lambda match: b"\\%03o" % match[0][0], os.fsencode(path))


def _import(project: Project, commits: dict[int, bytes], store: ScratchStore) -> dict[int, str]:
    stream = b"".join(
        b"%b\nget-mark :%d\nreset %b\n\n" % (text, number + 1, _BRANCH) for number, text in commits.items()
    )
    env = overriding("fastimport.unpackLimit=0", env=store.env)
    return dict(zip(commits, project.git.run("fast-import", "--quiet", data=stream, env=env).text.split(), strict=True))
