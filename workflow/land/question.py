"""What a person is shown before they confirm a landing."""

from collections.abc import Iterator, Sequence
from functools import partial

from ...checks.deadline import within_limit
from ...checks.staleness.forecast import broken_by
from ...checks.staleness.report import statement, worst_first
from ...store.errors import Refused, explain
from ...store.formats.profiles import LandingMethod
from ...store.snapshot import Snapshot
from ...store.styled_text import BLANK, Line, Tone, diff_lines, line, muted
from ...store.task_work import TaskWork
from ...store.text import count, listed
from ...store.vcs.merging.landing_commits import own_commits
from ...store.vcs.worktree.work import checkout_of
from .. import locking
from ..agent.panes import ClaimReader, State
from ..asking import NO, UNASKED, YES, Choice, Question, Topic
from ..context import Context
from ..finish.stopping import agent_warning
from ..pick.known_conflicts import conflicts_in_flight
from ..worktree import worktrees
from ..worktree.diffs import frozen_diff, task_diff
from .errors import HeldBack, Hold
from .holds import NEED_A_YES
from .proposal import Proposal

_BROKEN_SHOWN = 3
_STEPS = {
    LandingMethod.MERGE: "merge into {}, archive",
    LandingMethod.SQUASH: "squash onto {}, archive",
    LandingMethod.REBASE: "rebase onto {}, archive",
    LandingMethod.PULL_REQUEST: "push to {fork}, open a pull request against {}",
}


def landing_questions(
    context: Context, snapshot: Snapshot, proposal: Proposal, holds: Sequence[HeldBack]
) -> list[Question]:
    """Return what must be agreed to. The warnings come first, so that a long list of files cannot hide them."""
    task, work, elsewhere = proposal.task, proposal.work, locking.held_elsewhere(snapshot, proposal.task.id)
    # A person who works without plans need not be told so at each landing.
    said = (hold for hold in holds if hold.reason is not Hold.UNAPPROVED_PLAN or task.id in snapshot.plans)
    warnings = [*(f"{hold}." for hold in said), *conflicts_in_flight(context, snapshot, task.id, work)]
    warnings += _warnings(snapshot, proposal, work) if work else []
    if any(claim.task == task.id and claim.state is State.WORKING for claim in ClaimReader().read(snapshot)):
        warnings.append(f"Its agent is still working{'' if proposal.push else ', and landing stops it'}.")
    lines = [*(line((text, Tone.WARN)) for text in warnings), *agent_warning(snapshot, task.id)]
    diff = frozen_diff(context.project.git, work) if work else task_diff(context, snapshot, task.id)
    lines += _tasks_it_breaks(context, snapshot, proposal, diff)
    lines += _contents(snapshot, proposal, is_elsewhere=bool(elsewhere))
    more = [BLANK, *diff_lines(diff)] if diff else [] if elsewhere else [muted("It has changed no file.")]
    title, steps, cancel = f"Landing t{task.id}", _steps(snapshot, proposal), Choice(NO, "Not now")
    questions: list[Question] = []
    if work and proposal.change and work.has_uncommitted:
        choices, flag = (
            [Choice(YES, "Commit the rest, and land", steps), cancel],
            "--commit-changes, or commit the work first",
        )
        questions = [
            Question(Topic.UNCOMMITTED, f"{title} with uncommitted work", lines, choices, more=more, flag=flag)
        ]
    if grave := [hold for hold in holds if hold.reason in NEED_A_YES]:
        lines, more = ([line((f"{hold}.", Tone.WARN)) for hold in grave], []) if questions else (lines, more)
        choices = [cancel, Choice(YES, "Land it anyway", steps)]
        questions.append(Question(Topic.LAND, title, lines, choices, more=more, flag=f"--yes, since {grave[0]}"))
    choices = [Choice(YES, "Land", steps), cancel]
    return questions or [
        Question(Topic.LAND, title, lines, choices, more=more, unattended=None if elsewhere else UNASKED)
    ]


def _tasks_it_breaks(context: Context, snapshot: Snapshot, proposal: Proposal, diff: str) -> list[Line]:
    if (merged := proposal.candidate) is None:
        return []
    forecast = partial(broken_by, context.code, snapshot, proposal.task.id, merged.onto, merged.commit, diff)
    try:
        results = worst_first(within_limit(forecast))
    except (Refused, OSError) as error:
        return [muted(f"Whether it breaks an open task could not be checked: {explain(error)}.")]
    lines: list[Line] = []
    for result in results[:_BROKEN_SHOWN]:
        name = f"It breaks t{result.task} {snapshot.backlog.tasks[result.task].title}: "
        lines.append(line((name, Tone.WARN), f"{statement(result.against[0])}."))
    rest = [f"t{result.task}" for result in results[_BROKEN_SHOWN:]]
    return [*lines, *([line((f"It also breaks {listed(rest, 10)}.", Tone.WARN))] if rest else [])]


def _steps(snapshot: Snapshot, proposal: Proposal) -> str:
    if proposal.work and not proposal.change:
        return "archive"
    fork, base = proposal.push.route.fork if proposal.push else "", proposal.base_ref.split("/", 2)[2]
    steps = _STEPS[proposal.method].format(base, fork=fork) if proposal.work else "archive"
    return f"run the tests, {steps}" if snapshot.settings.test_command else f"not tested: {steps}"


def _contents(snapshot: Snapshot, proposal: Proposal, *, is_elsewhere: bool) -> list[Line]:
    if work := proposal.work:
        held = f"{proposal.base} already holds this work, so nothing is merged."
        return [*([line((held, Tone.GOOD))] if work.files and not proposal.change else []), *worktrees.work_lines(work)]
    if is_elsewhere:
        return [line("It has no branch here, so landing only archives it.")]
    loose = listed(proposal.loose)
    stay = (
        [line((f"Uncommitted edits there stay as they are, and are not tested: {loose}", Tone.WARN))] if loose else []
    )
    return [line("It worked in the checkout, so there is nothing to merge."), *stay]


def _warnings(snapshot: Snapshot, proposal: Proposal, work: TaskWork) -> Iterator[str]:
    git, base = snapshot.project.git, proposal.base
    if proposal.push or not proposal.candidate:
        return
    if proposal.links and (checkout := checkout_of(git, base)):
        stale = listed(proposal.links)
        yield f"After the landing, run `git submodule update --init` in {checkout} to bring {stale} up to date."
    # With an output branch, the commits that the task started from may not be there yet.
    if work.bases != (proposal.candidate.onto,) and (carried := own_commits(git, work.fork, [proposal.candidate.onto])):
        yield f"It started from {count(len(carried), 'commit')} that {base} lacks, and brings that code along."
