"""Exchanging task data with origin. It merges off to the side and never rebases, so nothing is left half done."""

import os

from ...store.errors import Refused
from ...store.formats import task_writes
from ...store.formats.layout import DATA_WORKTREE, is_code
from ...store.formats.task import Problem
from ...store.styled_text import Tone, line, muted
from ...store.text import count
from ...store.vcs import merges
from ...store.vcs.git import Git, GitError, literal, network_timeout
from ...store.vcs.merges import MergeConflict
from ..asking import NO, UNASKED, YES, Asker, Choice, Question, Topic
from ..context import Context

_ATTEMPTS = 5


def sync(context: Context, asker: Asker) -> str:
    project, git = context.project, context.project.data_git
    branch = git.branch()
    if not git.has_origin():
        raise Refused("there is no remote named origin to sync with: add one with `git remote add origin URL`")
    if operation := git.unfinished_operation():
        raise Refused(f"a {operation} is under way in {git.folder}: finish it, then sync")
    if not branch:
        raise Refused(f"HEAD is detached in {git.folder}: check out a branch, then sync")
    asker.progress("Sync 1/4: committing task changes")
    if failure := task_writes.commit(project, _changed_task_files(context, git), "ait: Sync task changes"):
        raise Refused(f"nothing was exchanged. {failure}")
    # A relative URL of origin counts from the main checkout.
    remote = project.git if git.folder.name == DATA_WORKTREE else git
    known = set(context.reader.read_tasks_only().backlog.problems)
    received, failure = 0, ""
    for _ in range(_ATTEMPTS):
        asker.progress("Sync 2/4: fetching")
        theirs = _origin_tip(remote, branch)
        asker.progress("Sync 3/4: merging")
        with project.writing():
            received += _take_in(context, git, branch, theirs) if theirs else 0
            ours = git.commit_id("HEAD")
        known |= _report_new_problems(context, asker, known)
        span = [f"{theirs}..{ours}" if theirs else ours or ""]
        sent = int(git.text("rev-list", "--count", *span)) if ours else 0
        if sent and git.folder == project.root and not _may_push_code(asker, git, branch, span):
            return f"{count(received, 'commit')} received. Nothing was sent, since {branch} has unpushed code."
        asker.progress("Sync 4/4: pushing")
        push = ("push", "--quiet", "origin", f"{ours}:refs/heads/{branch}")
        if not sent or not (result := remote.attempt(*push, timeout=4 * network_timeout())).code:
            context.locks.read(ask_origin=True)
            return f"In step with origin: {count(received, 'commit')} received, {sent} sent."
        failure = result.cause
        if _origin_tip(remote, branch) == theirs:
            break
    raise Refused(f"origin did not take the push ({failure}); your commits are kept")


def _report_new_problems(context: Context, asker: Asker, known: set[Problem]) -> set[Problem]:
    new = [problem for problem in context.reader.read_tasks_only().backlog.problems if problem not in known]
    if new:
        shared_ids = " Rename one; `aitboard init --shared` keeps ids apart." if "twice" in new[0].cause else ""
        asker.note(f"After the merge, {count(len(new), 'file')} cannot be used. {new[0]}.{shared_ids}", Tone.WARN)
    return set(new)


def _origin_tip(git: Git, branch: str) -> str | None:
    try:
        return git.origin_tip(branch)
    except GitError as error:
        raise Refused(f"origin cannot be reached ({error}): check the network") from None


def _changed_task_files(context: Context, git: Git) -> list[str]:
    real = (os.path.realpath(context.project.root / name) for name in ("aitasks", "aiplans"))
    folders = [literal(os.path.relpath(folder, git.folder)) for folder in real]
    lines = git.fields("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *folders)
    private = ("/userconfig.yaml", ".local.json", ".tmp", ".swp")
    paths = (text[3:] for text in lines if not text.endswith(private))
    return [str(git.folder / path) for path in paths if "aitasks/new/" not in path and "/profiles/local/" not in path]


def _take_in(context: Context, git: Git, branch: str, theirs: str) -> int:
    ours = git.commit_id("HEAD")
    if ours is None:
        raise Refused(f"{branch} has no commit yet: run `git pull origin {branch}`")
    received = int(git.text("rev-list", "--count", f"{ours}..{theirs}"))
    if received:
        # Where the user can find origin's side, should the merge fail.
        git.attempt("update-ref", f"refs/remotes/origin/{branch}", theirs)
        scratch = context.project.state / "merging" / "sync"
        try:
            commit = merges.merged(git, scratch, ours, theirs, "ait: Merge task changes from origin")
        except MergeConflict as conflict:
            raise Refused(
                f"{conflict}. Both sides are kept, yours on {branch} and theirs on origin/{branch}: "
                f"run `git merge origin/{branch}` in {git.folder} to settle it"
            ) from None
        merges.advance(git, branch, ours, commit)
    return received


def _may_push_code(asker: Asker, git: Git, branch: str, span: list[str]) -> bool:
    """In the plain layout, tasks share a branch with code, which a sync must not publish unasked."""
    log = git.fields("log", "-z", "--format=", "--name-only", "--no-renames", *span, "--")
    code = sorted(path for path in {path.lstrip("\n") for path in log} if path and is_code(path))
    if not code:
        return True
    lines = [line(f"Pushing {branch} also publishes commits to these files:"), *(muted(path, 2) for path in code[:30])]
    choices = [Choice(YES, "Push it all"), Choice(NO, "Do not push")]
    answer = asker.ask(Question(Topic.PUSH, "Pushing code with the tasks", lines, choices, unattended=UNASKED))
    if answer == UNASKED:
        raise Refused(f"nothing was sent, since {branch} also has unpushed code: push it yourself, or give --yes")
    return answer == YES
