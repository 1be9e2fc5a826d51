"""What a running queue does without the user. That follows the runner's profile, which may not be the caller's."""

import os

from ...store.errors import Refused
from ...store.formats.profiles import Profile
from ...store.formats.settings import read_profile
from ...store.snapshot import Snapshot
from ...store.state.queue_ledger import Ledger, LedgerFile
from ...store.state.runs import Phase


def runner_profile(snapshot: Snapshot, ledger: Ledger) -> Profile | None:
    """Return the profile of this clone's runner, or None if none runs or its profile cannot be read."""
    try:
        if ledger.profile and ledger.running:
            return ledger.terms.applied_to(read_profile(snapshot.project, ledger.profile))
        return None
    except (Refused, OSError):
        return None


def watched_by_the_queue(snapshot: Snapshot) -> set[str]:
    """Return the tasks whose agent the runner will resume after a limit, an outage or an answer."""
    ledger = LedgerFile(snapshot.project).read()
    return {id for id, job in ledger.jobs.items() if not job.ending} if ledger.running else set()


def refuse_own_approval(snapshot: Snapshot, task: str) -> None:
    """Where the queue was told that plans need approval, it must not come from the agent that wrote the plan."""
    if os.environ.get("AITBOARD_TASK") == task and task in watched_by_the_queue(snapshot):
        profile = runner_profile(snapshot, LedgerFile(snapshot.project).read())
        if not (profile and profile.headless):
            raise Refused(f"the plan of t{task} waits for the user, who approves it outside the agent's window")


def left_to_the_queue(snapshot: Snapshot) -> set[str]:
    """Return the tasks whose plan the runner will approve, or whose finished work it will test and land."""
    ledger = LedgerFile(snapshot.project).read()
    if (profile := runner_profile(snapshot, ledger)) is None:
        return set()
    automatic = {Phase.SUBMITTED: profile.headless, Phase.TO_REVIEW: profile.queue_lands}
    tended = (snapshot.runs.get(id) for id, job in ledger.jobs.items() if not job.ending)
    return {run.task for run in tended if run and automatic.get(run.phase)}
