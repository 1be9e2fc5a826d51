"""The queue in words: each task's line, the listing, and the page to read on coming back."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...store.clock import span, stamp
from ...store.formats.profiles import Profile
from ...store.snapshot import Snapshot
from ...store.state.queue_ledger import LedgerFile, ProgramWait
from ...store.styled_text import BLANK, Line, Span, Tone, line, muted, task_names
from ...store.text import count
from ..agent.queue_terms import runner_profile
from .rows import Outlook, QueueRow, QueueState

if TYPE_CHECKING:  # The board's header needs these words, but not all that starts a queue.
    from .control import Queued, Unqueued

_OUTPUT_SHOWN = 5
_SAYS: dict[QueueState, tuple[str, Tone]] = {
    QueueState.PLANNING: ("planning", Tone.ACCENT),
    QueueState.PLAN_TO_APPROVE: ("its plan waits for approval", Tone.WARN),
    QueueState.WORKING: ("implementing", Tone.ACCENT),
    QueueState.ASKING: ("asks: {detail}", Tone.WARN),
    QueueState.LIMITED: ("keeps its place, and waits out the {detail}", Tone.WARN),
    QueueState.RED_BASE: ("done; waits for its base, which fails its tests by itself", Tone.WARN),
    QueueState.HELD: ("held back for you: {detail}", Tone.WARN),
    QueueState.FLAKY: ("flaky: {detail}", Tone.WARN),
    QueueState.LOOKS_DONE: ("looks done, so nothing landed: {detail}", Tone.WARN),
    QueueState.TESTING: ("done; {detail}", Tone.ACCENT),
    QueueState.LANDING: ("passed, and about to land", Tone.ACCENT),
    QueueState.TO_REVIEW: ("its work waits for review", Tone.WARN),
    QueueState.IN_REVIEW: ("its pull request is open", Tone.WARN),
    QueueState.LANDED: ("landed", Tone.GOOD),
    QueueState.NOT_LANDED: ("closed, but {detail}", Tone.BAD),
    QueueState.FAILED: ("{detail}", Tone.BAD),
    QueueState.NEXT: ("starts next", Tone.GOOD),
    QueueState.NO_FREE_AGENT: ("waits for a free agent", Tone.MUTED),
    QueueState.PAUSED: ("waits, since the queue is paused", Tone.MUTED),
    QueueState.HALTED: ("waits, since the queue has halted", Tone.MUTED),
    QueueState.PROGRAM_LIMIT: ("waits until its agent's limit or outage is over", Tone.MUTED),
    QueueState.COST_LIMIT: ("waits, since this run has reached its cost limit", Tone.WARN),
    QueueState.DEPENDENCY: ("waits for {others} to land{detail}", Tone.MUTED),
    QueueState.CLASH: ("would likely clash: {detail}", Tone.PLAIN),
    QueueState.YIELDING: ("stands back for {others}, which has waited longer and would clash", Tone.MUTED),
    QueueState.PARKED: ("parked by the resource hook: {detail}", Tone.WARN),
    QueueState.REFUSED: ("could not be started: {detail}", Tone.BAD),
    QueueState.BROKEN: ("held back, since it is stale: {detail}", Tone.WARN),
    QueueState.NOT_READY: ("not Ready: {detail}", Tone.WARN),
    QueueState.TAKEN: ("in flight outside this runner: {detail}", Tone.MUTED),
}
_COMMANDS = {
    QueueState.ASKING: "aitboard answer {task} TEXT",
    QueueState.HALTED: "aitboard queue resume",
    QueueState.HELD: "aitboard review {task}",
    QueueState.FLAKY: "aitboard review {task}",
    QueueState.LOOKS_DONE: "aitboard triage {task}",
    QueueState.PLAN_TO_APPROVE: "aitboard plan approve {task}",
    QueueState.TO_REVIEW: "aitboard review {task}",
    QueueState.BROKEN: "aitboard triage {task}",
    QueueState.FAILED: "aitboard queue add {task} tries again",
}
WAITS_FOR_YOU = (
    QueueState.ASKING,
    QueueState.PLAN_TO_APPROVE,
    QueueState.TO_REVIEW,
    QueueState.IN_REVIEW,
    QueueState.HELD,
    QueueState.FLAKY,
    QueueState.RED_BASE,
    QueueState.LOOKS_DONE,
    QueueState.BROKEN,
    QueueState.NOT_READY,
)
FAILED = (QueueState.FAILED, QueueState.NOT_LANDED, QueueState.REFUSED)
RUNNING = (QueueState.PLANNING, QueueState.WORKING, QueueState.LIMITED, QueueState.TESTING, QueueState.LANDING)
_GROUPED = (*WAITS_FOR_YOU, *FAILED, *RUNNING, QueueState.LANDED)
STILL_QUEUED = tuple(state for state in QueueState if state not in _GROUPED)
_Groups = Sequence[tuple[str, Sequence[QueueState]]]
LISTING: _Groups = (
    ("Waits for you", WAITS_FOR_YOU),
    ("Failed", FAILED),
    ("Running", RUNNING),
    ("Next", (QueueState.NEXT,)),
    ("Waiting", tuple(state for state in STILL_QUEUED if state is not QueueState.NEXT)),
)
LANDED: _Groups = (("Landed", (QueueState.LANDED,)),)
_REPORT: _Groups = (*LANDED, *LISTING[:3], ("Still queued", STILL_QUEUED))


def reason(row: QueueRow) -> str:
    """Say what the task is doing, or why it waits."""
    if row.resuming and row.state is QueueState.NEXT:
        return "goes back to its agent next"
    return _SAYS[row.state][0].format(detail=" ".join(row.detail.split("\n")), others=task_names(row.waits_on))


def says(row: QueueRow) -> Span:
    return reason(row), _SAYS[row.state][1]


def command_for(row: QueueRow) -> str:
    """Return the command that takes a task further, if it waits for the user."""
    return _COMMANDS.get(row.state, "").format(task=row.task)


def _asides(row: QueueRow) -> list[str]:
    asides = [f"unblocks {count(row.unblocks, 'task')}"] if row.unblocks else []
    if job := row.job:
        if row.state in RUNNING or job.ended_at:
            asides.append(span((job.ended_at if job.ending else time.time()) - job.started_at))
        asides += [f"sent back {count(job.retries, 'time')}"] if job.retries else []
        asides += [] if job.cost is None else [f"${job.cost:.2f}"]
    return asides


def runner_spans(outlook: Outlook) -> list[Span]:
    """Say whether a runner runs, and what the run has cost."""
    ledger = outlook.ledger
    if outlook.running:
        spans: list[Span] = [(f"running with up to {count(ledger.agents, 'agent')}", Tone.GOOD)]
    else:
        spans = [("its runner was cut off", Tone.BAD) if ledger.runner.pid else ("no runner", Tone.MUTED)]
    spans += [(" · paused", Tone.WARN)] if ledger.paused else []
    limit = "" if outlook.cost_limit is None else f" of ${outlook.cost_limit:.2f}"
    if any(job.cost is not None for job in ledger.jobs.values()):
        spans.append((f" · ${ledger.spent:.2f}{limit} spent", Tone.PLAIN))
    elif limit and ledger.jobs:
        spans.append((" · no agent has reported a cost, so the cost limit cannot hold", Tone.WARN))
    return spans


def until_text(wait: ProgramWait) -> str:
    """Name a limit and its end, as in `usage limit until 03:00`."""
    today = stamp().partition(" ")[0]
    return f"{wait.kind} until {stamp(wait.until).removeprefix(today).strip()}"


def notices(outlook: Outlook) -> dict[str, Sequence[str]]:
    """Say, once each, what holds up the queue as a whole. Each sentence maps to the output that goes with it."""
    ledger, now = outlook.ledger, time.time()
    found: dict[str, Sequence[str]] = {
        f"{program}: {until_text(wait)}. Its tasks keep their places, and go on then.": ()
        for program in ledger.waits
        if (wait := ledger.wait_of(program, now))
    }
    if (red := ledger.red_base) and outlook.tasks(QueueState.RED_BASE):
        found[f"{red.branch} fails its tests by itself ({red.cause}), so no agent is blamed."] = red.output
    return found | ({f"No more tasks start, since {outlook.halt}": ()} if outlook.halt else {})


def trouble_lines(outlook: Outlook) -> list[Line]:
    ledger = outlook.ledger
    texts = [ledger.trouble] if ledger.trouble else []
    if ledger.unpushed and (ledger.trouble or not outlook.running):
        unless = "unless its branch holds unpushed commits of yours"
        texts.append(f"Work that has landed here may not be on the remote yet. The next run pushes it, {unless}.")
    lines = [line((text, Tone.BAD)) for text in texts]
    for text, output in notices(outlook).items():
        lines += [line((text, Tone.WARN)), *(muted(f"│ {each}", 2) for each in output[-_OUTPUT_SHOWN:])]
    return lines


def grouped_lines(outlook: Outlook, groups: _Groups, *, commands: bool = True, title_width: int = 32) -> list[Line]:
    """List the rows under a heading for each group. The target of a row's line is its task's id."""
    id_width = max((len(row.task) for row in outlook.rows), default=0)
    title_width = min(title_width, max((len(row.title) for row in outlook.rows), default=0))
    lines: list[Line] = []
    for title, states in groups:
        rows = [row for row in outlook.rows if row.state in states]
        lines += [BLANK, line((title, Tone.STRONG), (f" {len(rows)}", Tone.MUTED))] if rows else []
        for row in rows:
            name = row.title if len(row.title) <= title_width else f"{row.title[: title_width - 1]}…"
            asides = _asides(row)
            asides += [command_for(row)] if commands and command_for(row) else []
            spans: list[Span] = [
                (f"t{row.task:<{id_width}}  ", Tone.ACCENT),
                (f"{name:<{title_width}}  ", Tone.PLAIN),
                says(row),
                ("".join(f" · {aside}" for aside in asides), Tone.MUTED),
            ]
            lines.append(line(*spans, indent=2, target=row.task))
            if row.job and row.state in (QueueState.FAILED, QueueState.FLAKY):
                lines += [muted(f"│ {text}", id_width + 5) for text in row.job.output[-_OUTPUT_SHOWN:]]
    return lines


def listing_lines(outlook: Outlook) -> list[Line]:
    rows = grouped_lines(outlook, LISTING) or [muted("The queue is empty: `aitboard queue add ID...` fills it.")]
    return [line(("Queue: ", Tone.STRONG), *runner_spans(outlook)), *trouble_lines(outlook), *rows]


def report_lines(outlook: Outlook) -> list[Line]:
    since = f" since {stamp(outlook.ledger.started_at)}" if outlook.ledger.started_at else ""
    rows = grouped_lines(outlook, _REPORT) or [muted("Nothing has been queued.")]
    if outlook.tasks(QueueState.LANDED):
        rows += [BLANK, muted("`aitboard report` tells what each task landed, over all runs since you last looked.")]
    return [line((f"Queue{since}: ", Tone.STRONG), *runner_spans(outlook)), *trouble_lines(outlook), *rows]


def queued_text(queued: "Queued", how_to_run: str) -> str:
    parts = [f"Queued {task_names(queued.added, 12)}."] if queued.added else []
    parts += [f"In the queue already: {task_names(queued.already, 12)}."] if queued.already else []
    return " ".join([*parts, *([] if queued.runner_running else [how_to_run])])


def unqueued_text(unqueued: "Unqueued") -> str:
    text = f"Took {task_names(unqueued.removed, 12)} off the queue."
    return (
        f"{text} Still in flight, and now up to you: {task_names(unqueued.in_flight)}." if unqueued.in_flight else text
    )


def paused_text(paused: bool) -> str:
    return "The queue is paused: no new task starts until it is resumed." if paused else "The queue goes on."


def stopped_text(was_running: bool) -> str:
    return (
        "The runner stops. Its agents go on, and a merge that has begun is finished."
        if was_running
        else "No runner is running here."
    )


def terms_text(snapshot: Snapshot) -> str:
    """Say what the run does without asking."""
    ledger = LedgerFile(snapshot.project).read()
    profile = runner_profile(snapshot, ledger) or snapshot.profile
    if not profile.queue_lands:
        landing = "Work that passes waits for your review."
    elif snapshot.settings.test_command:
        landing = f"Work that passes lands on {profile.output_branch or profile.base_branch or 'its base'}."
    else:
        landing = "Nothing lands, since there is no test_command."
    limit = "" if profile.queue_cost_limit is None else f" and ${profile.queue_cost_limit:.2f}"
    plans = "Plans need no approval." if profile.headless else "Plans wait for your approval."
    return f"The queue runs with up to {count(ledger.agents, 'agent')}{limit}. {plans} {landing}"


def rules_text(profile: Profile) -> str:
    """Say what else a run does by itself, which only a profile changes."""
    stall = f" An agent is stopped after {span(profile.queue_stall)} without progress." if profile.queue_stall else ""
    return f"A failure goes back to its agent up to {count(profile.queue_retries, 'time')}.{stall}"
