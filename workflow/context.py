"""What every workflow works with: one project, its readers and its checkers."""

import os
from collections.abc import Collection, Generator
from contextlib import AbstractContextManager, contextmanager

from ..checks.admission.gather import AdmissionChecker
from ..checks.code import Code
from ..store import task_writes
from ..store.errors import Refused, explain
from ..store.files import exclusive
from ..store.formats.settings import read_settings
from ..store.formats.task import Task
from ..store.project import Project
from ..store.snapshot import Snapshot, SnapshotReader
from ..store.state.runs import Runs
from ..store.styled_text import Tone
from .asking import Asker, Headless


class Context:
    def __init__(self, reader: SnapshotReader) -> None:
        self.project: Project = reader.project
        self.reader = reader
        self.locks = reader.locks
        self.runs = Runs(self.project)
        self.code = Code(self.project)
        self.admission = AdmissionChecker(self.code)

    def begin(self, asker: Asker) -> tuple[Snapshot, Asker]:
        """The project with origin's locks, and who to ask under its profile. Broken settings stop here."""
        snapshot = self.reader.read_with_origin()
        return snapshot, Headless(asker) if snapshot.sound_profile().headless else asker

    def email(self, snapshot: Snapshot) -> str:
        email = snapshot.settings.email or self.project.git.config("user.email")
        email = email or os.environ.get("GIT_AUTHOR_EMAIL", "")
        if not email:
            raise Refused("a claim needs your email: run `git config user.email you@example.com`")
        return email

    def working_on(self, task: str, timeout: float = 120) -> AbstractContextManager[None]:
        """Held through a change in several parts. A step that is recorded while this is free was interrupted."""
        busy = f"another aitboard process is working on t{task}; try again when it is done"
        return exclusive(self.project.state / "busy" / f"{task}.lock", timeout=timeout, busy=busy)

    def subject(self, text: str) -> str:
        """Return a commit subject that starts with the project's `commit_prefix`."""
        return read_settings(self.project).commit_prefix + text

    def commit(self, asker: Asker, paths: Collection[str], subject: str) -> bool:
        failure = task_writes.commit(self.project, paths, self.subject(f"ait: {subject}"))
        if failure:
            asker.note(failure, Tone.WARN)
        return not failure

    def commit_progress(self, asker: Asker, paths: Collection[str], subject: str) -> None:
        """Commit a claim or an approval, unless the queue will land the task and commit all of its changes as one."""
        if not self.leaves_progress_uncommitted():
            self.commit(asker, paths, subject)

    def leaves_progress_uncommitted(self) -> bool:
        """That spares the code's branch two commits for each task. Other clones of a team need them at once."""
        if not self.reader.is_the_queues or self.project.data_git.folder != self.project.root:
            return False
        return self.reader.read_tasks_only().profile.queue_lands and not self.locks.branch.last_known().shared


def refuse_unfinished(context: Context, task: str) -> None:
    """Call it while `working_on` the task."""
    if (run := context.runs.get(task)) and run.step:
        raise Refused(f"the {run.step} of t{task} was interrupted: finish or undo it with `aitboard recover`")


@contextmanager
def carrying_out(context: Context, task: str) -> Generator[None]:
    """Work on a task that has no step left over. A failure that leaves one says how to go on."""
    with context.working_on(task):
        refuse_unfinished(context, task)
        try:
            yield
        except (Refused, OSError) as error:
            if (run := context.runs.get(task)) and run.step:
                remedy = f"The {run.step} of t{task} is unfinished: then run `aitboard recover`"
                raise Refused(f"{explain(error)}. {remedy}") from error
            raise


def require_in_flight(snapshot: Snapshot, task: str) -> None:
    if task not in snapshot.in_flight:
        raise Refused(f"t{task} is {snapshot.backlog.require(task).status}, not in flight: pick it first")


@contextmanager
def handing_in(context: Context, task_id: str) -> Generator[tuple[Snapshot, Task]]:
    """Work on a task in flight for its agent. An agent may be so quick that its claim must first be waited for."""
    id = context.reader.read_tasks_only().backlog.require(task_id).id
    with carrying_out(context, id):
        snapshot = context.reader.read()
        task = snapshot.backlog.require(id)
        require_in_flight(snapshot, id)
        yield snapshot, task
