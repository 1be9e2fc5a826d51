"""Gathering the record of a task's work, just before archiving forgets the claim that knows it."""

import time
from dataclasses import replace

from ...store.formats.work_records import Exchange, LandedCommit, WorkRecord
from ...store.git import Git
from ...store.layout import is_code
from ...store.snapshot import Snapshot
from ...store.state.agent_records import Usage
from ...store.state.pull_requests import read_pull_request
from ...store.state.questions import Questions
from ...store.state.reviews import Reviews
from ...store.state.runs import Run, Step
from ...store.state.steps import LandingDetail
from ...store.state.test_runs import TestRun
from ...store.task_work import landing_branch
from ...store.text import printable
from ...store.vcs.history.commit_texts import counted_commits
from ..agent.usage import usage_of
from ..context import Context
from ..worktree.diffs import commit_ids


def gather_record(
    context: Context, snapshot: Snapshot, task: str, *, landed: bool, tests: TestRun | None
) -> WorkRecord | None:
    """Return None for a task that is archived with nothing to tell."""
    project, run = context.project, context.runs.get(task) or Run(task)
    usage, lock = usage_of(project, task) or Usage(), snapshot.locks.held.get(task)
    record = WorkRecord(
        finished_at=time.time(),
        started_at=run.claimed_at or (lock.locked_at if lock else None),
        agent="/".join(filter(None, [run.agent, run.model])),
        tokens=usage.tokens,
        cost=usage.cost,
        summary=Reviews(project).get(task).summary,
        questions=tuple(Exchange(each.text, each.answer) for each in Questions(project, task).all()),
    )
    if not landed:
        return record if usage or record.summary or record.questions else None
    if run.step is Step.LAND:
        step = run.detail_as(LandingDetail)
        record = replace(record, base=step["base"], before=step["before"], after=step.get("after", step["tip"]))
    elif request := read_pull_request(context.runs, task):
        ends = {"before": request.onto, "after": request.commit}
        record = replace(record, base=request.base, pull_request=request.address or request.branch, **ends)
    else:
        record = replace(record, base=landing_branch(snapshot, task) or snapshot.branch)
    # No commit is merged or pushed unless the tests pass, where the project has any.
    passed = tests.passed if tests else bool(record.after and snapshot.settings.test_command)
    seconds = tests.seconds if tests and passed else None
    record = replace(record, tests="passed" if passed else "not tested", test_seconds=seconds)
    if record.after:
        return _with_commits(project.git, record, ["--topo-order", f"{record.before}..{record.after}"])
    ids = commit_ids(context, snapshot, task)
    return _with_commits(project.git, record, ["--no-walk=unsorted", *reversed(ids)]) if ids else record


def _with_commits(git: Git, record: WorkRecord, revisions: list[str]) -> WorkRecord:
    """List the commits, and count their lines. A merge's own diff stands for the commits that it brought in."""
    commits: list[LandedCommit] = []
    rows: list[list[str]] = []
    on_the_base = record.after
    for id, parents, subject, files in counted_commits(git, revisions):
        code = [row for row in files if is_code(row[2].strip('"'))]
        commits += [LandedCommit(id, printable(subject))] if code and len(parents) < 2 else []
        if id == on_the_base or not record.after:
            on_the_base, rows = next(iter(parents), ""), rows + code
    added, removed = (sum(int(row[side]) for row in rows if row[side].isdigit()) for side in (0, 1))
    files = len({row[2] for row in rows})
    return replace(record, commits=tuple(reversed(commits)), files=files, added=added, removed=removed)
