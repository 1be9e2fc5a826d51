"""Offering to give a task back to its agent, with a merge conflict or with what its pull request says."""

from dataclasses import replace

from ...store.errors import Declined, Refused, explain
from ...store.forges.remarks import summary
from ...store.snapshot import run_of
from ...store.state.runs import Phase
from ...store.styled_text import Tone, line, muted
from ..agent.news import Told, tell, with_news
from ..asking import NO, UNASKED, YES, Asker, Choice, Question, Topic
from ..context import Context
from .errors import LandingConflict
from .pull_request import note_passed_on, read_feedback
from .result import Landing, LandingOutcome


def offer_conflict(context: Context, asker: Asker, task: str, conflict: LandingConflict) -> Landing:
    base = conflict.base
    lines = [line(f"Nothing was merged. These files conflict with {base}:"), *(muted(p, 2) for p in conflict.paths)]
    choices = [Choice(YES, "Hand it to the agent", f"it merges {base} and resolves them"), Choice(NO, "Leave it")]
    answer = asker.ask(Question(Topic.CONFLICT, f"Merge conflict in t{task}", lines, choices, unattended=UNASKED))
    if answer == NO:
        raise Declined(f"{conflict.cause}, so nothing was landed: merge {base} into the task's branch")
    if answer == UNASKED:
        raise conflict
    told = _hand_over(context, asker, task, conflict.advice)
    return Landing(task, LandingOutcome.HANDED_OVER, base, obstacle=conflict.cause, told=told)


def offer_feedback(context: Context, asker: Asker, landing: Landing) -> Landing:
    """Show the failing checks and new comments of a pull request that has nothing more to push."""
    asker.progress("Reading the pull request")
    try:
        feedback = read_feedback(context, landing.task)
    except (Refused, OSError) as error:
        asker.note(f"The checks and comments of its pull request were not read: {explain(error)}", Tone.WARN)
        return landing
    if feedback.is_closed:
        asker.note(
            "Its pull request was closed without a merge. Land it again to open another, or abort it.", Tone.WARN
        )
    if not feedback.remarks:
        return landing
    lines = [muted(feedback.address)]
    for remark in feedback.remarks:
        lines += [line((f"{remark.kind.capitalize()}: ", Tone.WARN), (remark.title, Tone.STRONG))]
        lines += (line(row, indent=2) for row in remark.text.splitlines())
    choices = [Choice(YES, "Hand it to the agent", "land again to push its fix"), Choice(NO, "Leave it")]
    has = summary(feedback.remarks)
    title = f"The pull request of t{landing.task} has {has}"
    if asker.ask(Question(Topic.CONFLICT, title, lines, choices, unattended=NO, flag="--hand-over")) != YES:
        return replace(landing, obstacle=has)
    told = _hand_over(context, asker, landing.task, feedback.advice)
    note_passed_on(context, feedback)
    return replace(landing, outcome=LandingOutcome.HANDED_OVER, obstacle=f"its pull request has {has}", told=told)


def _hand_over(context: Context, asker: Asker, task: str, advice: str) -> Told:
    snapshot = context.reader.read()
    run = replace(run_of(snapshot, snapshot.backlog.require(task)), phase=Phase.IMPLEMENTING)
    context.runs.save(with_news(run, advice))
    return tell(context, asker, task)
