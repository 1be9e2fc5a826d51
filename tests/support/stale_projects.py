"""Projects in which a task was written, and the code then changed under it."""

import os
from unittest import mock

from aitboard.checks.staleness.gather import check_staleness

WRITTEN = "2024-03-01 12:00"


def commit_on(repo, day, subject, files=None):
    """Commit on this day of 2024, written as MM-DD."""
    with mock.patch.dict(os.environ, dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], f"2024-{day}T12:00:00")):
        return repo.commit(subject, files)


def written_against(repo, code, body, id=1, name="work", **fields):
    """Commit `code`, and a task that is written a month later."""
    commit_on(repo, "02-01", "Add the code", code)
    path = repo.task(id, name, body, **{"created_at": WRITTEN, **fields})
    commit_on(repo, "03-01", "Write a task")
    return path


def staleness(repo, id="1"):
    context, snapshot = repo.context(), repo.snapshot()
    return check_staleness(context.code, snapshot, [snapshot.backlog.tasks[id]])[id]


def facts(result):
    return [(each.kind, each.path, each.name, each.now) for each in result.against]
