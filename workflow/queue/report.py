"""The report: what has landed since the user last looked, across runs and clones, and what waits for them now."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from ...checks.staleness.opinions import AuditVerdict
from ...store.formats.finished import FinishedTask, finished_since
from ...store.formats.task import Status
from ...store.snapshot import Snapshot
from ...store.state.last_look import LastLook, read_last_look, write_last_look
from ...store.state.questions import AgentQuestion
from ...store.state.runs import Phase
from ...store.styled_text import Line, Span, Tone, line, muted, section, task_names
from ..agent.panes import Claim, ClaimReader
from ..backlog.details import size_spans, time_taken
from ..context import Context
from ..review.testing import check_status
from . import wording
from .outlook import read_outlook
from .rows import Outlook, QueueRow, QueueState

WEEK = 7 * 24 * 3600
_MOST_FINISHED = 2000
_TITLE_WIDTH = 36


@dataclass(frozen=True, slots=True)
class OpenItem:
    """A task that is not finished."""

    task: str
    title: str
    says: Span
    command: str = ""  # What takes it further on the command line.
    output: Sequence[str] = ()  # The end of its failing tests.
    question: AgentQuestion | None = None


@dataclass(frozen=True, slots=True)
class Report:
    since: float
    finished: Sequence[FinishedTask]  # The newest first.
    needs_you: Sequence[OpenItem]
    at_work: Sequence[OpenItem]
    outlook: Outlook
    look: LastLook  # What to remember once the user has read it.

    @property
    def landed(self) -> list[FinishedTask]:
        return [each for each in self.finished if each.record and each.record.base and not each.record.reverted_at]

    @property
    def only_archived(self) -> list[FinishedTask]:
        landed = {each.task.id for each in self.landed}
        return [each for each in self.finished if each.task.id not in landed]

    @property
    def queued(self) -> list[str]:
        return self.outlook.tasks(*wording.STILL_QUEUED)

    @property
    def cost(self) -> float | None:
        """Add up what the finished tasks cost, where their agents reported it."""
        costs = [each.record.cost for each in self.finished if each.record and each.record.cost is not None]
        return round(sum(costs), 4) if costs else None


def read_report(context: Context, snapshot: Snapshot, last: LastLook | None = None) -> Report:
    """Report on what is new since `last`, which is the stored look unless one is given. The first covers a week."""
    now, last = time.time(), last or read_last_look(context.project)
    since = min(last.at, now) or now - WEEK
    shown = set(last.shown)
    recent = finished_since(context.project.root, since - last.lead - 60, _MOST_FINISHED)
    new = [each for each in recent if _key(each) not in shown and _finished_at(each) >= since - last.lead]
    outlook = read_outlook(context, snapshot)
    claims = {claim.task: claim for claim in ClaimReader().read(snapshot)}
    waiting = [row for row in outlook.rows if row.state in (*wording.WAITS_FOR_YOU, *wording.FAILED)]
    needs = {row.task: _of_the_queue(row, claims.get(row.task)) for row in waiting}
    at_work = {row.task: _of_the_queue(row, None) for row in outlook.rows if row.state in wording.RUNNING}
    for claim in claims.values():
        if claim.task not in needs and claim.task not in at_work and claim.state != "elsewhere":
            (needs if claim.needs_you or claim.has_ended else at_work)[claim.task] = _picked_by_hand(
                context, snapshot, claim
            )
    needs |= {each.task: each for each in _looking_done(snapshot, since) if each.task not in needs}
    look = LastLook(now, tuple(map(_key, recent)), min(WEEK, now - since + last.lead))
    return Report(
        since, sorted(new, key=_finished_at, reverse=True), [*needs.values()], [*at_work.values()], outlook, look
    )


def note_as_read(context: Context, report: Report) -> None:
    write_last_look(context.project, report.look)


def _finished_at(finished: FinishedTask) -> float:
    return finished.record.finished_at if finished.record else finished.finished_at or 0


def _key(finished: FinishedTask) -> str:
    return f"{finished.task.id} {_finished_at(finished):.0f}"


def _of_the_queue(row: QueueRow, claim: Claim | None) -> OpenItem:
    failed = row.job is not None and row.state in (QueueState.FAILED, QueueState.FLAKY)
    output = row.job.output if row.job and failed else ()
    return OpenItem(row.task, row.title, wording.says(row), wording.command_for(row), output, claim and claim.question)


def _picked_by_hand(context: Context, snapshot: Snapshot, claim: Claim) -> OpenItem:
    tone = Tone.WARN if claim.needs_you or claim.has_ended else Tone.ACCENT
    if claim.question:
        text, command = f"asks: {claim.question.headline}", "answer"
    elif claim.phase == Phase.SUBMITTED:
        text, command = "its plan waits for approval", "plan approve"
    elif claim.phase == Phase.TO_REVIEW:
        tests, tests_tone = check_status(context, snapshot, claim.task).label
        text, command, tone = f"to review: {tests}", "review", Tone.BAD if tests_tone is Tone.BAD else tone
    elif claim.phase == Phase.IN_REVIEW:
        text, command = "its pull request is open", ""
    elif tone is Tone.WARN:
        ended = ": ".join(filter(None, [f"agent {claim.state_text}", claim.reason]))
        text, command = str(claim.limit or ended), "restart"
    else:
        text, command = claim.phase, ""
    command = command and f"aitboard {command} {claim.task}" + " TEXT" * bool(claim.question)
    return OpenItem(claim.task, claim.title, (text, tone), command, question=claim.question)


def _looking_done(snapshot: Snapshot, since: float) -> Iterator[OpenItem]:
    for each in snapshot.conclusions.standing().values():
        task = snapshot.backlog.tasks.get(each.task)
        if task and task.status is Status.READY and each.decision == AuditVerdict.DONE and each.recorded_at >= since:
            says = f"looks done, so nothing landed: {' '.join(each.rationale.split())}", Tone.WARN
            yield OpenItem(task.id, task.title, says, f"aitboard triage {task.id}")


def since_text(report: Report) -> str:
    moment = datetime.fromtimestamp(report.since)
    days = (date.today() - moment.date()).days
    day = "" if days == 0 else "yesterday " if days == 1 else f"{moment:%A} " if days < 7 else f"{moment:%d %b} "
    return f"since {day}{moment:%H:%M}"


def headline(report: Report) -> Line:
    """Sum the report up in one line."""
    records = [each.record for each in report.landed if each.record]
    spans: list[Span] = [(f"{len(records)} landed", Tone.GOOD) if records else ("Nothing has landed", Tone.MUTED)]
    if any(record.commits for record in records):
        spans.append((f" (+{sum(r.added for r in records)} -{sum(r.removed for r in records)})", Tone.MUTED))
    needs = len(report.needs_you)
    facts = (
        ("" if report.cost is None else f"${report.cost:.2f}", Tone.PLAIN),
        (f"{needs} {'needs' if needs == 1 else 'need'} you" if needs else "", Tone.WARN),
        (f"{len(report.at_work)} at work" if report.at_work else "", Tone.PLAIN),
        (f"{len(report.queued)} still queued" if report.queued else "", Tone.PLAIN),
    )
    return line(*spans, *(span for fact in facts if fact[0] for span in ((" · ", Tone.MUTED), fact)))


def report_lines(report: Report, width: int, *, on_board: bool) -> list[Line]:
    """List the tasks, each with its id as the line's target. The board shows the details beside the list."""
    items, finished = (*report.needs_you, *report.at_work), [each.task for each in report.finished]
    names = [*((each.task, each.title) for each in items), *((task.id, task.title) for task in finished)]
    id_width = max((len(id) for id, _ in names), default=0)
    title_width = min(_TITLE_WIDTH, max(12, width * 2 // 5), max((len(title) for _, title in names), default=0))
    below = id_width + 3

    def row(id: str, title: str, *spans: Span) -> Line:
        name = title if len(title) <= title_width else f"{title[: title_width - 1]}…"
        return line((f"t{id:<{id_width}}  ", Tone.ACCENT), f"{name:<{title_width}}  ", *spans, target=id)

    def of_item(item: OpenItem) -> Iterator[Line]:
        fits = below + title_width + 2 + len(item.says[0]) <= width
        yield row(item.task, item.title, *[item.says] * fits)
        yield from [] if fits else [line(item.says, indent=below)]
        if not on_board:
            choices = item.question.choices if item.question else ()
            yield from (line((f"{n} ", Tone.ACCENT), text, indent=below) for n, text in enumerate(choices, 1))
            yield from (muted(f"│ {text}", below) for text in item.output[-5:])
            yield from [muted(item.command, below)] if item.command else []

    def of_finished(each: FinishedTask) -> Iterator[Line]:
        yield row(each.task.id, each.task.title, *_finished_spans(each))
        if each.record and (summary := " ".join(each.record.summary.split())):
            most = width - below if on_board else 3 * width
            yield muted(summary if len(summary) <= most else f"{summary[: most - 1]}…", below)

    groups = (
        ("Needs you", len(report.needs_you), map(of_item, report.needs_you)),
        ("Landed", len(report.landed), map(of_finished, report.landed)),
        ("Archived with no landing here", len(report.only_archived), map(of_finished, report.only_archived)),
        ("At work", len(report.at_work), map(of_item, report.at_work)),
        ("Still queued", len(report.queued), [[muted(task_names(report.queued, 12))]]),
    )
    lines = [headline(report), *wording.trouble_lines(report.outlook)]
    for title, number, rows in groups:
        lines += [*section((f"{title} {number}", Tone.STRONG)), *(text for each in rows for text in each)] * bool(
            number
        )
    return lines


def _finished_spans(finished: FinishedTask) -> list[Span]:
    moment, record = datetime.fromtimestamp(_finished_at(finished)), finished.record
    spans: list[Span] = [(f"{moment:{'%H:%M' if time.time() - moment.timestamp() < 86400 else '%d %b'}}  ", Tone.MUTED)]
    if record is None:
        return spans
    cost = "" if record.cost is None else f"${record.cost:.2f}"
    spans += [*size_spans(record), ("".join(f" · {fact}" for fact in (time_taken(record), cost) if fact), Tone.MUTED)]
    return [*spans, (" · not tested", Tone.WARN)] if record.tests == "not tested" else spans
