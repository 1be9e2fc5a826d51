"""A task's work as a reviewer sees it: one exact tree, with the summary, the test result and the comments."""

from dataclasses import dataclass, replace

from ...store.errors import Refused
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ...store.state.reviews import Comment, Reviews
from ...store.state.test_runs import TestRun
from ...store.task_work import TaskWork, landing_branch
from ...store.vcs.history.diffs import ChangedFile, FileChangeKind, file_patch
from ..context import Context
from ..worktree.diffs import files_of, task_changes
from ..worktree.trial import why_untested
from .diff_rows import DiffRow, diff_rows
from .rounds import EarlierComment, SinceLastRound, earlier_comments, since_last_round, text_in, with_earlier
from .testing import CheckStatus, check_status


@dataclass(frozen=True, slots=True)
class WorkReview:
    task: Task
    base: str
    work: TaskWork
    files: tuple[ChangedFile, ...]
    outside_plan: frozenset[str] | None  # None if the task has no plan to be outside of.
    summary: str
    status: CheckStatus
    untested: TestRun | None  # Why the tests cannot run.
    comments: tuple[Comment, ...]
    earlier: tuple[EarlierComment, ...] = ()
    since: SinceLastRound | None = None  # None in a first round.
    whole: bool = False  # All the work is shown, even in a later round.

    @property
    def shown_since(self) -> SinceLastRound | None:
        return None if self.whole else self.since

    @property
    def shown_files(self) -> list[ChangedFile]:
        """In a later round these are the files that changed since the last one, and those that it commented on."""
        if (since := self.shown_since) is None:
            return list(self.files)
        commented = {each.path for each in self.earlier if each.round == since.round}
        commented |= {comment.path for comment in self.comments}
        kept = (ChangedFile(file.path, FileChangeKind.SAME, unread=file.unread) for file in self.files)
        files = {file.path: file for file in kept if file.path in commented}
        files |= {file.path: file for file in self.files if file.path in (each.path for each in self.work.left_out)}
        files |= {file.path: file for file in since.files}
        return [files[path] for path in sorted(files)]

    @property
    def old(self) -> str:
        """What the shown diff starts from."""
        return self.shown_since.tree if self.shown_since else self.work.fork

    def earlier_on(self, path: str) -> list[EarlierComment]:
        return [comment for comment in self.earlier if comment.path == path]

    def is_outside_plan(self, path: str) -> bool:
        return path in (self.outside_plan or ())

    def comments_on(self, path: str) -> list[Comment]:
        return [comment for comment in self.comments if comment.path == path]

    def require_file(self, path: str) -> ChangedFile:
        for file in (*self.shown_files, *self.files):
            if file.path == path:
                return file
        raise Refused(
            f"t{self.task.id} has not changed {path}: `aitboard review {self.task.id} --stat` lists its files"
        )


def read_review(context: Context, snapshot: Snapshot, task_id: str) -> WorkReview:
    """Read the work as it is now. No file's content is read until `file_rows` asks for it."""
    task = snapshot.backlog.require(task_id)
    work = task_changes(context, snapshot, task.id)
    files = files_of(context.project.git, work)
    if task.id not in snapshot.in_flight and not files:
        raise Refused(f"t{task.id} is {task.status} and has no work to review")
    plan = context.admission.written_surface(snapshot, task.id)
    outside = frozenset(f.path for f in files if not ((touch := plan.touch(f.path)) and touch.source.strong))
    base, planned = landing_branch(snapshot, task.id), outside if plan.has_plan else None
    git, rounds = context.project.git, Reviews(context.project).get(task.id).rounds
    earlier, since = earlier_comments(git, work, rounds), since_last_round(git, work, rounds)
    review = WorkReview(task, base, work, files, planned, "", CheckStatus(None), None, (), earlier, since)
    return with_latest_notes(context, snapshot, review)


def with_latest_notes(context: Context, snapshot: Snapshot, review: WorkReview) -> WorkReview:
    """Return the review of the same tree, with the summary, test result and comments as they are now."""
    record = Reviews(context.project).get(review.task.id)
    status = check_status(context, snapshot, review.task.id, review.work.tree)
    return replace(
        review, summary=record.summary, status=status, untested=why_untested(snapshot), comments=record.comments
    )


def file_rows(context: Context, review: WorkReview, file: ChangedFile) -> list[DiffRow]:
    """Return the diff of one file of the review. A file that is only named has no rows."""
    git, earlier = context.project.git, review.earlier_on(file.path)
    rows = diff_rows(file_patch(git, review.old, review.work.tree, file))
    return with_earlier(rows, earlier, text_in(git, review.work.tree, file.path)) if earlier else rows


def file_versions(context: Context, review: WorkReview, file: ChangedFile) -> tuple[str, str]:
    """Return the file's text before and after the shown changes. A side that is absent or unread is empty."""
    if file.unread:
        return "", ""
    git = context.project.git
    return text_in(git, review.old, file.old_path or file.path), text_in(git, review.work.tree, file.path)
