"""The one way that a branch gains code: a change is merged with it, that is tested, and exactly that is committed."""

import contextlib
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ...store.base_settings import commands_missed
from ...store.errors import Refused
from ...store.files import exclusive
from ...store.formats.profiles import LandingMethod
from ...store.git import Git
from ...store.snapshot import Snapshot
from ...store.state.test_runs import RunOutcome, TestRun
from ...store.styled_text import line, muted
from ...store.text import listed, printable
from ...store.vcs.history.diffs import code_differences
from ...store.vcs.merging import merges
from ...store.vcs.merging.landing_commits import CommitMaker, has_merges, own_commits, subjects_and_trailers
from ...store.vcs.merging.merges import MergeConflict
from ..asking import Asker
from ..context import Context
from ..worktree import trial
from .errors import FailedTests

_TURN_SECONDS = 6 * 3600
_MOST_TEST_RUNS = 5


@dataclass(frozen=True, slots=True)
class Change:
    """Commits that are to reach the branch `base`, on behalf of a task."""

    task: str
    base: str
    commit: str
    subject: str  # The commits that the landing adds are named after it.
    method: LandingMethod = LandingMethod.SQUASH
    tip: str = ""  # The last real commit, if `commit` is a private one on top of it.
    others: tuple[str, ...] = ()  # Commits whose history is not the change's own.
    folder: Path | None = None  # Its worktree, whose ignored files the commit hooks may need.


@dataclass(frozen=True, slots=True)
class Candidate:
    """A private commit with the code that the base would have, if it is still at `onto` by then."""

    onto: str
    commit: str


@dataclass(frozen=True, slots=True)
class Tested:
    candidate: Candidate
    run: TestRun


@dataclass(frozen=True, slots=True)
class Move:
    """The base's commit before a landing, and after it."""

    before: str
    after: str


def candidate_for(git: Git, change: Change, earlier: Candidate | None = None) -> Candidate:
    """Merge the change with the base as it is now, off to the side. It raises `MergeConflict`."""
    onto = git.commit_id(f"refs/heads/{change.base}")
    if onto is None:
        raise Refused(f"the base branch {change.base!r} is gone, so nothing was landed")
    if earlier and earlier.onto == onto:
        return earlier
    return Candidate(onto, merges.merged_privately(git, onto, [change.commit]))


def passing_on_base(context: Context, asker: Asker, change: Change, known: Candidate | None = None) -> Iterator[Tested]:
    """Yield the change merged with the base and tested, and again each time that the base proves to have moved on."""
    for _ in range(_MOST_TEST_RUNS):
        known = candidate_for(context.project.git, change, known)
        # The landing before this one may have brought new settings.
        run = require_passing(context.reader.read(), asker, change.task, f"refs/heads/{change.base}", known.commit)
        asker.progress(f"Merging into {change.base}")
        yield Tested(known, run)


def keeps_changing(base: str) -> Refused:
    return Refused(f"{base} gained code during each of {_MOST_TEST_RUNS} test runs, so nothing was landed: try again")


def move_base(context: Context, change: Change, tested: Tested, last_word: Callable[[Move], None]) -> Move | None:
    """Commit what was tested, and move the base to it. Return None if the base has gained code since the tests.

    `last_word` is called just before the base moves, and may refuse.
    """
    git, base, ref = context.project.git, change.base, f"refs/heads/{change.base}"
    # In the plain layout task commits move the base branch too, so they wait.
    with context.project.writing():
        now = candidate_for(git, change, tested.candidate)
        if code_differences(git, tested.candidate.commit, now.commit):
            return None
        move = Move(now.onto, Commits(context, change).onto_base(now))
        merges.refuse_if_rebasing(context.project, base)
        if git.commit_id(ref) != move.before:
            return None
        last_word(move)
        try:
            merges.advance(git, base, move.before, move.after)
        except Refused:
            # Git may fail after it has moved the branch, as when a post-merge hook runs out of time.
            if not has_reached(git, base, move.after):
                if git.commit_id(ref) != move.before:
                    return None
                raise
    if not has_reached(git, base, move.after):
        raise Refused(
            f"{base} does not hold the work of t{change.task} after the merge, so the task stays as it is: "
            f"a hook or another program moved {base}. See `git reflog {base}`"
        )
    return move


def has_reached(git: Git, base: str, commit: str) -> bool:
    ref = f"refs/heads/{base}"
    return git.commit_id(ref) == commit or git.is_ancestor(commit, ref)


def require_passing(snapshot: Snapshot, asker: Asker, task: str, base_ref: str, commit: str = "") -> TestRun:
    """Test `commit`, or the main checkout if none is given. A failure is shown and raised."""
    base = base_ref.split("/", 2)[2]
    if commit:
        refuse_older_settings(snapshot, base_ref)
    trial.confirm_commands(snapshot, asker)
    if commit:
        run = trial.run_tests(snapshot, commit, [task], progress=asker.progress)
    else:
        run = trial.run_tests_in_checkout(snapshot, task, progress=asker.progress)
    if run.outcome not in (RunOutcome.PASSED, RunOutcome.NO_COMMAND):
        where = f"They ran on the work merged with {base}. " if commit else ""
        asker.show("The tests failed", [*map(line, run.lines), muted(f"{where}The whole log is {run.log}")])
        raise FailedTests(task, base, run)
    return run


def refuse_older_settings(snapshot: Snapshot, base_ref: str) -> None:
    """Settings are read from the main checkout, which may be on an older branch or behind the remote."""
    name = base_ref.split("/", 2)[2]
    base = name.partition("/")[2] if base_ref.startswith("refs/remotes/") else name
    if name != snapshot.branch and (missed := commands_missed(snapshot.project, base, base_ref)):
        remedy = f"merge {name} there" if snapshot.branch == base else f"switch it to {base}, or merge {name} there"
        raise Refused(
            f"{name} has a {missed[0]} that the main checkout's settings lack, so nothing was landed: {remedy}"
        )


@contextmanager
def taking_turns(context: Context, asker: Asker) -> Generator[None]:
    """Let one landing at a time test and merge, so that each is tested with all that came before it."""
    lock = context.project.state / "landing.lock"
    with ExitStack() as stack:
        try:
            stack.enter_context(exclusive(lock, timeout=0))
        except Refused:
            asker.progress("Waiting for another landing")
            stack.enter_context(exclusive(lock, timeout=_TURN_SECONDS, busy="another landing is still under way"))
        yield


class Commits:
    """Makes the real commits of a change. What it returns has exactly the code of the candidate, or it refuses."""

    def __init__(self, context: Context, change: Change) -> None:
        self._context, self._change, self._git = context, change, context.project.git
        self._maker = CommitMaker(context.project, [change.folder] if change.folder else [])

    def onto_base(self, candidate: Candidate) -> str:
        """Return the commit that the base moves to."""
        change, onto = self._change, candidate.onto
        if change.method is LandingMethod.MERGE:
            made = self._maker.merge(onto, self._whole(), self._subject("Merge"))
        else:
            made = self._one_by_one(candidate, [onto]) if change.method is LandingMethod.REBASE else ""
            made = made or self._maker.squash(onto, change.commit, self._squash_message(onto))
        if paths := code_differences(self._git, candidate.commit, made):
            raise Refused(
                f"a hook or a merge setting changed {listed(paths)} while the landing was committed, so nothing was "
                "landed: make that change in the task's worktree, and land again"
            )
        return made

    def for_review(self, candidate: Candidate) -> str:
        """Return a commit on top of the remote's base. No commit that is not the change's own leads to it."""
        onto, bases = candidate.onto, [candidate.onto, *self._change.others]
        tree = merges.tree_of(self._git, candidate.commit)
        return self._one_by_one(candidate, bases) or self._maker.commit_tree(onto, tree, self._squash_message(onto))

    def _one_by_one(self, candidate: Candidate, bases: Collection[str]) -> str:
        """Return nothing where the commits do not give the same code one by one, as after a resolved conflict."""
        git, onto, made = self._git, candidate.onto, self._whole()
        is_on_top = git.is_ancestor(onto, made) and own_commits(git, made, bases) == own_commits(git, made, [onto])
        if not is_on_top or (self._change.method is LandingMethod.REBASE and has_merges(git, made, bases)):
            commits = own_commits(
                git, f"{onto}...{made}", set(bases) - {onto}, "--no-merges", "--right-only", "--cherry-pick"
            )
            made = ""
            with contextlib.suppress(MergeConflict):
                made = self._maker.replay(onto, commits) if commits else ""
        return "" if not made or code_differences(git, candidate.commit, made) else made

    def _whole(self) -> str:
        """Return a real commit that holds all of the change."""
        change = self._change
        if change.tip in ("", change.commit):
            return change.commit
        return self._maker.commit_tree(change.tip, merges.tree_of(self._git, change.commit), self._subject("Finish"))

    def _subject(self, verb: str = "") -> str:
        return self._context.subject(printable(f"{verb} {self._change.subject}"))

    def _squash_message(self, onto: str) -> str:
        change = self._change
        subjects, trailers = subjects_and_trailers(self._git, change.tip or change.commit, [onto, *change.others])
        paragraphs = [self._subject()], [f"* {printable(text)}" for text in subjects], list(map(printable, trailers))
        return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)
