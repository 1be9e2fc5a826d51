"""A task's work as a reviewer sees it: one exact tree, with the summary, the test result and the comments."""

from dataclasses import dataclass, replace

from ...store.errors import Refused
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ...store.state.reviews import Comment, Reviews
from ...store.task_work import TaskWork, landing_branch
from ...store.vcs.history.diffs import ChangedFile, file_patch
from ...store.vcs.history.small_files import read_small_files
from ..context import Context
from ..worktree.diffs import files_of, task_changes
from .diff_rows import DiffRow, diff_rows
from .testing import CheckStatus, SuiteStart, check_status, may_test


@dataclass(frozen=True, slots=True)
class WorkReview:
    task: Task
    base: str
    work: TaskWork
    files: tuple[ChangedFile, ...]
    outside_plan: frozenset[str] | None  # None if the task has no plan to be outside of.
    summary: str
    status: CheckStatus
    suite: SuiteStart
    comments: tuple[Comment, ...]

    def is_outside_plan(self, path: str) -> bool:
        return path in (self.outside_plan or ())

    def comments_on(self, path: str) -> list[Comment]:
        return [comment for comment in self.comments if comment.path == path]

    def require_file(self, path: str) -> ChangedFile:
        for file in self.files:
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
    return with_latest_notes(
        context, snapshot, WorkReview(task, base, work, files, planned, "", CheckStatus(None), may_test(snapshot), ())
    )


def with_latest_notes(context: Context, snapshot: Snapshot, review: WorkReview) -> WorkReview:
    """Return the review of the same tree, with the summary, test result and comments as they are now."""
    record = Reviews(context.project).get(review.task.id)
    status = check_status(context, snapshot, review.task.id, review.work.tree)
    return replace(review, summary=record.summary, status=status, suite=may_test(snapshot), comments=record.comments)


def file_rows(context: Context, review: WorkReview, file: ChangedFile) -> list[DiffRow]:
    """Return the diff of one file of the review. A file that is only named has no rows."""
    return diff_rows(file_patch(context.project.git, review.work.fork, review.work.tree, file))


def file_versions(context: Context, review: WorkReview, file: ChangedFile) -> tuple[str, str]:
    """Return the file's text before and after the work. A side that is absent or unread is empty."""
    places = (review.work.fork, file.old_path or file.path), (review.work.tree, file.path)
    found = read_small_files(context.project.git, () if file.unread else places)
    old, new = ((found[place].data if place in found else None) or b"" for place in places)
    return old.decode(errors="surrogateescape"), new.decode(errors="surrogateescape")
