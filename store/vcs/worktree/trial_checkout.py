"""The trial checkout, in which tests run and commits are made without touching anyone's files.

It lasts from one use to the next, so that its copy of the user's dependencies stays warm. It lies outside the project,
where the user's tools do not find it, and where its own tools do not find the user's files in a folder above them.
It shares the repository's objects and settings as a worktree does, but `git worktree list` does not show it.
"""

import contextlib
import itertools
import os
import shutil
import time
import zlib
from array import array
from collections.abc import Collection, Generator, Iterable
from contextlib import ExitStack, contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from ...errors import Refused
from ...files import exclusive, write_bytes
from ...formats.settings import read_settings
from ...git import Git, GitError, git_folder
from ...project import Project
from ..overrides import NO_HOOKS, overriding
from .copies import Copier, delete, relocate
from .ignored_files import bytes_under, dependencies, ignored_in, included, may_be_copied
from .marks import all_marks
from .submodules import empty_submodules
from .worktrees import CHECKOUT_SECONDS

_UNUSED_SECONDS = 14 * 24 * 3600
_LARGEST_LENT_TO_HOOKS = 20_000_000
# With these, git looks at every file, whatever the user's settings let it take on trust.
_THOROUGH = (
    *(NO_HOOKS, "submodule.recurse=false", "core.fsmonitor=false", "core.untrackedCache=false"),
    *("core.ignoreStat=false", "core.splitIndex=false", "core.trustctime=true", "core.checkStat=default"),
)


class TrialCheckout:
    """One trial checkout. Runs at the same time each have their own, and `number` tells those apart."""

    def __init__(self, project: Project, number: int) -> None:
        self.project = project
        self.state = project.state / "trials" / str(number)
        # Git's `includeIf "gitdir:…"` must match it as it matches the project, so it lies in the project's git folder.
        self.git_dir = self.state / "git"
        # Its name is its own, since tools such as Docker Compose name what they start after the folder.
        name = f"{project.name}-trial-{zlib.crc32(os.fsencode(project.common)):08x}-{number}"
        self.folder = _place(project) / name
        self.git = Git(self.folder)

    def check_out(self, commit: str) -> None:
        """Make the tracked files those of `commit`, with nothing left of what was done with git here before."""
        try:
            self._check_out(commit)
        except (GitError, OSError):
            self.discard()  # A test may have left anything here, such as a folder that cannot be written.
            self._check_out(commit)

    def _check_out(self, commit: str) -> None:
        if not ((self.state / "index").exists() and self.folder.exists()):
            self.discard()
            _sweep(self.folder.parent)
        delete(self.git_dir)
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for folder in (self.folder, self.git_dir / "info", self.git_dir / "reftable"):
            folder.mkdir(parents=True, exist_ok=True)
        delete(self.folder / ".git")
        (self.folder / ".git").write_bytes(b"gitdir: %s\n" % os.fsencode(self.git_dir))
        for name, text in {"HEAD": commit, "commondir": self.project.common, "gitdir": self.folder / ".git"}.items():
            (self.git_dir / name).write_bytes(os.fsencode(text) + b"\n")
        # The whole of a partial clone would have to be downloaded, so there it is as sparse as the user's checkout.
        if any(self.project.common.glob("objects/pack/*.promisor")):
            for name in ("info/sparse-checkout", "config.worktree"):
                with contextlib.suppress(FileNotFoundError):
                    shutil.copy(git_folder(self.project.root) / name, self.git_dir / name)
        self.restore_tracked(commit)
        empty_submodules(self.folder)

    def restore_tracked(self, commit: str) -> None:
        """Put back every tracked file. It starts from the index as this method left it, which nothing else writes."""
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(self.state / "index", self.git_dir)
        self._run("reset", "--quiet", "--hard", commit)
        shutil.copy2(self.git_dir / "index", self.state)

    def clean(self, keep: Collection[str]) -> None:
        """Delete all that is not tracked, but for these entries."""
        escaped = ("".join(f"\\{letter}" if letter in "\\*?[ " else letter for letter in path) for path in keep)
        command = ("clean", "--quiet", "-ffdx", *(f"--exclude=/{path}" for path in escaped))
        try:
            self._run(*command)
        except GitError:  # Git gives up at a read-only folder.
            for path in self.git.fields("ls-files", "-z", "--others", "--directory"):
                delete(self.folder / path.rstrip("/"))

    def _run(self, *words: str) -> None:
        self.git.run(*words, timeout=CHECKOUT_SECONDS, env=overriding(*_THOROUGH))

    def copy_in(self, paths: Collection[str], *, again: bool = False) -> None:
        """Make these ignored entries equal to the main checkout's. `again` adds to a call in the same trial."""
        root, file = self.project.root, self.state / "stamps"
        earlier = set(array("q", file.read_bytes())) if file.exists() else set[int]()
        copier = Copier(root, self.folder, earlier)
        for path in paths:
            copier.copy(path)
        if (stamps := copier.stamps | earlier if again else copier.stamps) != earlier:
            write_bytes(file, array("q", stamps).tobytes())
        point_here(self.project, self.folder, paths)

    def discard(self) -> None:
        for path in (self.state / "index", self.state / "stamps", self.folder):
            delete(path)


def point_here(project: Project, folder: Path, installed: Collection[str]) -> None:
    """Make these dependencies of a checkout, and its Python environments, name it where they name another checkout."""
    moves = dict.fromkeys([project.root, *all_marks(project), folder], folder)
    for path in {*installed, *(file.parent.name for file in folder.glob("*/pyvenv.cfg"))}:
        if (folder / path).is_dir() and (folder / path).resolve().is_relative_to(folder):
            relocate(folder / path, {**moves, (project.root / path).resolve(): folder / path})


def _place(project: Project) -> Path:
    """A `worktree_dir` outside the project is where the user wants checkouts, and `../lib` may mean something there."""
    chosen = (project.root / os.path.expanduser(read_settings(project).worktree_dir)).resolve()
    return (user_cache_path("aitboard") / "trials").resolve() if chosen.is_relative_to(project.root) else chosen


def _sweep(place: Path) -> None:
    """Delete the trial checkouts whose project is gone, and those that have long been unused."""
    for pointer in place.glob("*-trial-*/.git"):
        with contextlib.suppress(OSError):
            state = git_folder(pointer.parent).parent
            unused = not state.exists() or time.time() - pointer.stat().st_mtime > _UNUSED_SECONDS
            if state.parts[-3:-1] == ("aitboard", "trials") and unused:
                delete(pointer.parent)


def _take(stack: ExitStack, trial: TrialCheckout) -> bool:
    with contextlib.suppress(Refused):
        stack.enter_context(exclusive(trial.state / "lock", timeout=0))
        return True
    return False


@contextmanager
def reserve_trial(project: Project) -> Generator[TrialCheckout]:
    """Yield the first trial checkout that nothing else is using. Calls in one thread must not be nested."""
    with ExitStack() as stack:
        trials = (TrialCheckout(project, number) for number in itertools.count(1))
        yield next(trial for trial in trials if _take(stack, trial))


def idle_trials(project: Project) -> Generator[TrialCheckout]:
    """Yield each trial checkout that exists and is not in use. It is reserved until the next one is asked for."""
    for state in sorted(project.state.glob("trials/[0-9]*")):
        with ExitStack() as stack:
            if _take(stack, trial := TrialCheckout(project, int(state.name))):
                yield trial


@contextmanager
def for_commits(project: Project, commit: str, lenders: Iterable[Path] = ()) -> Generator[Git]:
    """Yield git in a trial checkout of `commit`, where the user's hooks find copies of the ignored files they need.

    Those are the main checkout's, else those of the worktrees `lenders`. What a trial has just installed stays.
    """
    root, named = project.root, project.git.config("core.hooksPath")
    hooks = root / os.path.expanduser(named) if named else project.common / "hooks"
    with reserve_trial(project) as trial:
        trial.check_out(commit)
        if named or any(file.suffix != ".sample" for file in hooks.glob("*")):
            own = () if hooks.is_relative_to(project.common) else hooks.glob("*")
            _equip_hooks(trial, [file.relative_to(root).as_posix() for file in own if root in file.parents], lenders)
        else:
            trial.git.run("clean", "--quiet", "-ffd")  # A file that the commits to come add must not be in their way.
        yield trial.git


def _equip_hooks(trial: TrialCheckout, hooks: list[str], lenders: Iterable[Path]) -> None:
    project, settings = trial.project, read_settings(trial.project)
    installed = dependencies(project.root)
    set_up = dependencies(trial.folder) if settings.setup_command and settings.test_command else []
    trial.clean(keep=[*installed, *set_up])
    trial.copy_in([path for path in installed if path not in set_up], again=True)
    for source in (project.root, *lenders):
        needed = [*hooks, *included(source, trial.folder)] if source == project.root else dependencies(source)
        others = (entry.rstrip("/") for entry in ignored_in(source))
        for path in dict.fromkeys([*needed, *others]):
            is_lacking = may_be_copied(path) and not os.path.lexists(trial.folder / path)
            if is_lacking and (path in needed or _is_small(source / path)):
                Copier(source, trial.folder).copy(path)
        point_here(project, trial.folder, needed)


def _is_small(entry: Path) -> bool:
    if not entry.exists() or any(entry.glob("*/.git")):  # A folder of worktrees is not for hooks.
        return False
    return (bytes_under(entry) if entry.is_dir() else entry.stat().st_size) <= _LARGEST_LENT_TO_HOOKS
