"""Reading what a task landed, and taking it back. A revert is tested and merged as any landing is."""

import time
from dataclasses import dataclass

from ...store import task_writes
from ...store.errors import Refused
from ...store.formats.finished import FinishedTask
from ...store.formats.task import title_in_name
from ...store.formats.work_records import WorkRecord, with_revert
from ...store.git import Git, one_step
from ...store.snapshot import Snapshot
from ...store.styled_text import Line, Tone, line, task_names
from ...store.text import count, listed, printable
from ...store.vcs.history import diffs
from ...store.vcs.history.commit_texts import subjects_since
from ...store.vcs.merging import merges
from ...store.vcs.merging.merges import MergeConflict
from ..asking import NO, YES, Asker, Choice, Question, Topic
from ..backlog.unarchive import live_or_finished, unarchive
from ..context import Context
from .errors import FailedTests
from .land import land_change
from .merge import Change


@dataclass(frozen=True, slots=True)
class Reverted:
    task: str
    base: str
    commit: str  # Empty if the base no longer held any of the work.
    tested: bool = False

    def __str__(self) -> str:
        if not self.commit:
            return f"{self.base} no longer holds the work of t{self.task}, which is Ready again."
        tests = "The tests pass without it." if self.tested else "The revert is not tested."
        return f"t{self.task} is reverted on {self.base} ({self.commit[:7]}), and is Ready again. {tests}"


def landed_diff(git: Git, task: str, record: WorkRecord) -> str:
    """Return the code that the task landed, as a patch."""
    ranges = _ranges(git, task, record)
    return "\n".join(diffs.patch(git, [_code_before(git, before, after), after]) for before, after in ranges)


def revert_question(snapshot: Snapshot, task_id: str) -> Question:
    finished, record = _require_revertible(snapshot, task_id)
    size = f"{count(record.files, 'file')} (+{record.added} -{record.removed})"
    lines: list[Line] = [line(f"Its changes to {size} are taken out of {record.base}, and the task is Ready again.")]
    if snapshot.settings.test_command:
        lines.append(line("The tests run first, and nothing changes unless they pass."))
    else:
        lines.append(line(("It is not tested, since the project has no test_command.", Tone.WARN)))
    if waiting := [task.id for task in snapshot.backlog.tasks.values() if task_id in task.depends]:
        lines.append(line((f"{task_names(waiting)} will wait on it again.", Tone.WARN)))
    title = f"Reverting t{task_id} {finished.task.title}"
    return Question(Topic.REVERT, title, lines, [Choice(YES, "Revert it"), Choice(NO, "Not now")])


@one_step()
def revert(context: Context, asker: Asker, task_id: str, reason: str = "") -> Reverted:
    """Land the opposite of the task's work, and reopen the task. If that is cut off, a second call finishes it."""
    snapshot, asker = context.begin(asker)
    finished, record = _require_revertible(snapshot, task_id)
    git, base = context.project.git, record.base
    if (tip := git.commit_id(f"refs/heads/{base}")) is None:
        raise Refused(f"t{task_id} landed on {base}, which is no branch here: check it out first")
    stays = f"so t{task_id} stays landed"
    try:
        commit = tip
        for before, after in reversed(_ranges(git, task_id, record)):
            undone = merges.private_commit(git, _code_before(git, before, after), [after])
            tree, conflicts = merges.apply_changes(git, after, undone, commit)
            if conflicts:
                raise MergeConflict(conflicts)
            commit = merges.private_commit(git, tree, [commit])
        subject = f'Revert "{printable(title_in_name(finished.task.path))} (t{task_id})"'
        change = Change(task_id, base, commit, subject, tip=tip)
        landing = land_change(context, asker, change) if diffs.code_differences(git, tip, commit) else None
    except MergeConflict as conflict:
        later = f"{base} has since changed the same lines of {listed(conflict.paths, 5)}"
        raise Refused(f"{later}, {stays}: revert the later work first, or make a task of it") from None
    except FailedTests as failure:
        raise Refused(f"without its work {failure.result.cause}, {stays}: revert what builds on it first") from None
    made = landing.commit if landing else ""

    def note_the_revert(path: str, plan: str) -> None:
        task_writes.rewrite(context.project, path, lambda text: with_revert(text, time.time(), made, reason))
        if plan:  # A plan that has changed is no longer approved, so the next pick has it checked again.
            task_writes.rewrite(context.project, plan, lambda text: f"{text}\nThe work on this plan was reverted.\n")

    unarchive(context, asker, task_id, note_the_revert)
    return Reverted(task_id, base, made, bool(landing and landing.tests and landing.tests.passed))


def _require_revertible(snapshot: Snapshot, task_id: str) -> tuple[FinishedTask, WorkRecord]:
    found = live_or_finished(snapshot, task_id)
    if not isinstance(found, FinishedTask):
        raise Refused(f"t{task_id} is {found.status}, and only a task that has landed can be reverted")
    by_hand = f"then `aitboard unarchive {task_id}` reopens it"
    if (record := found.record) is None or not record.commits or record.reverted_at:
        raise Refused(f"t{task_id} has no record of commits that it landed: use `git revert`, {by_hand}")
    if record.pull_request:
        raise Refused(f"t{task_id} landed by a pull request: revert {record.pull_request} on its host, {by_hand}")
    return found, record


def _ranges(git: Git, task: str, record: WorkRecord) -> list[tuple[str, str]]:
    """Return the pairs of commits between which the work lies, the oldest first.

    A rebase of the base gives commits new ids, and another clone never had the old ones. Their subjects stay.
    """
    if record.after and git.commit_id(record.before) and git.commit_id(record.after):
        return [(record.before, record.after)]
    ids = [each.id for each in record.commits]
    if record.after or not all(map(git.commit_id, ids)):
        subjects = [each.subject for each in record.commits]
        found = [(id, printable(text)) for id, text in subjects_since(git, record.base, record.started_at or 1)]
        ids = [id for id, subject in found if subject in subjects]
        if sorted(subject for _, subject in found if subject in subjects) != sorted(subjects):
            raise Refused(f"this clone does not have the commits that t{task} landed: pull {record.base}")
    return [(git.commit_id(f"{id}^") or diffs.empty_tree(git), id) for id in ids]


def _code_before(git: Git, before: str, after: str) -> str:
    """Return the tree of `after` with the code as it was before. Task data is no part of a landing's work."""
    return diffs.tree_with_files(git, after, before, diffs.code_differences(git, before, after))
