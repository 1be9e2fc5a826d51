"""Exchanging task data with the remote. It merges off to the side and never rebases, so nothing is left half done."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from ...store import task_writes
from ...store.errors import Refused
from ...store.formats.task import Problem
from ...store.git import Git, GitError, one_step
from ...store.layout import DATA_WORKTREE
from ...store.styled_text import Tone, line, muted
from ...store.text import count
from ...store.vcs.merging import merges
from ...store.vcs.merging.landing_commits import CommitMaker
from ...store.vcs.merging.merges import MergeConflict
from ...store.vcs.shared import remotes
from ..asking import NO, UNASKED, YES, Asker, Choice, Question, Topic
from ..context import Context
from ..land.pull_request import archive_merged

_ATTEMPTS = 5
# It is given a merge that joins new code from both sides, and raises Refused to keep it off the branch.
Vet = Callable[[str], None]


@dataclass(frozen=True, slots=True)
class Synced:
    remote: str
    branch: str
    received: int
    sent: int | None  # None when the user chose not to push, since the branch has unpushed code.

    def __str__(self) -> str:
        received = f"{count(self.received, 'commit')} received"
        if self.sent is None:
            return f"{received}. Nothing was sent, since {self.branch} has unpushed code."
        return f"In step with {self.remote}: {received}, {self.sent} sent."


@one_step()
def sync(context: Context, asker: Asker, vet: Vet | None = None, *, landed: Collection[str] = ()) -> Synced:
    """Commit the task changes, and exchange the branch that holds them."""
    project, git = context.project, context.project.data_git
    branch = git.branch()
    if not git.has_origin():
        raise Refused("there is no remote named origin to sync with: add one with `git remote add origin URL`")
    if operation := git.unfinished_operation():
        raise Refused(f"a {operation} is under way in {git.folder}: finish it, then sync")
    if not branch:
        raise Refused(f"HEAD is detached in {git.folder}: check out a branch, then sync")
    asker.progress("Sync 1/4: committing task changes")
    subject = context.subject("ait: Sync task changes")
    if failure := task_writes.commit(project, remotes.changed_task_files(project), subject):
        raise Refused(f"nothing was exchanged. {failure}")
    for archived in archive_merged(context, asker):
        asker.note(str(archived))
    # A relative URL of the remote counts from the main checkout.
    git = project.git if git.folder.name == DATA_WORKTREE else git
    return exchange_branch(context, asker, branch, vet, git, landed=landed)


def exchange_branch(
    context: Context,
    asker: Asker,
    branch: str,
    vet: Vet | None = None,
    git: Git | None = None,
    *,
    landed: Collection[str] = (),
) -> Synced:
    """Merge the remote's `branch` into the local one and push the result, again if someone else pushed first.

    Code is pushed only if the user agrees, or if it is in the ranges of commits `landed`.
    """
    git = git or context.project.git
    remote, known = git.remote(), set(context.reader.read_tasks_only().backlog.problems)
    holds_code = git == context.project.git and (
        context.project.data_git == git or branch != context.project.data_git.branch()
    )
    received, failure = 0, ""
    for _ in range(_ATTEMPTS):
        asker.progress("Sync 2/4: fetching")
        theirs = _remote_tip(git, branch)
        asker.progress("Sync 3/4: merging")
        received += _take_in(context, git, branch, theirs, vet if holds_code else None) if theirs else 0
        ours = git.commit_id(f"refs/heads/{branch}")
        known |= _report_new_problems(context, asker, known)
        sent = remotes.count_new(git, theirs, ours) if ours else 0
        code = remotes.unpublished_code(git, theirs, ours, landed) if ours and sent and holds_code else []
        if not _may_push(asker, branch, code):
            return Synced(remote, branch, received, None)
        asker.progress("Sync 4/4: pushing")
        if not (failure := remotes.push(git, ours, branch) if ours and sent else ""):
            context.locks.read(ask_origin=True)
            return Synced(remote, branch, received, sent)
        if _remote_tip(git, branch) == theirs:
            break
    raise Refused(f"{remote} did not take the push ({failure}); your commits are kept")


def _report_new_problems(context: Context, asker: Asker, known: set[Problem]) -> set[Problem]:
    new = [problem for problem in context.reader.read_tasks_only().backlog.problems if problem not in known]
    if new:
        shared_ids = " Rename one; `aitboard init --shared` keeps ids apart." if "twice" in new[0].cause else ""
        asker.note(f"After the merge, {count(len(new), 'file')} cannot be used. {new[0]}.{shared_ids}", Tone.WARN)
    return set(new)


def _remote_tip(git: Git, branch: str) -> str | None:
    try:
        return git.origin_tip(branch)
    except GitError as error:
        raise Refused(f"{git.remote()} cannot be reached ({error}): check the network") from None


def _take_in(context: Context, git: Git, branch: str, theirs: str, vet: Vet | None) -> int:
    """Merge `theirs` into the branch, and return how many commits that brought."""
    vetted: list[str] = []
    while True:
        with context.project.writing():
            ours = git.commit_id(f"refs/heads/{branch}")
            if ours is None:
                raise Refused(f"{branch} has no commit yet: run `git pull {git.remote()} {branch}`")
            if not (received := remotes.count_new(git, ours, theirs)):
                return 0
            commit = _merged(context, git, branch, ours, theirs)
            joins_code = vet and remotes.new_code(git, ours, theirs) and remotes.new_code(git, theirs, ours)
            if not vet or not joins_code or (vetted and not remotes.new_code(git, vetted[-1], ours)):
                merges.advance(git, branch, ours, commit)
                return received
        # Vetting may take long, so task commits go on meanwhile, and the merge is then made again.
        vet(commit)
        vetted.append(ours)


def _merged(context: Context, git: Git, branch: str, ours: str, theirs: str) -> str:
    remotes.note_remote_tip(git, branch, theirs)
    remote = git.remote()
    try:
        return CommitMaker(context.project).merge(
            ours, theirs, context.subject(f"ait: Merge task changes from {remote}")
        )
    except MergeConflict as conflict:
        raise Refused(
            f"{conflict}. Both sides are kept, yours on {branch} and theirs on {remote}/{branch}: "
            f"run `git merge {remote}/{branch}` where {branch} is checked out to settle it"
        ) from None


def _may_push(asker: Asker, branch: str, code: list[str]) -> bool:
    """In the plain layout, tasks share a branch with code, which a sync must not publish unasked."""
    if not code:
        return True
    lines = [line(f"Pushing {branch} also publishes commits to these files:"), *(muted(path, 2) for path in code[:30])]
    choices = [Choice(YES, "Push it all"), Choice(NO, "Do not push")]
    answer = asker.ask(Question(Topic.PUSH, "Pushing code with the tasks", lines, choices, unattended=UNASKED))
    if answer == UNASKED:
        raise Refused(f"nothing was sent, since {branch} also has unpushed code: push it yourself, or give --yes")
    return answer == YES
