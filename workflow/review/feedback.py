"""What goes back to the agent: the reviewer's comments, in one message, or a failing test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...store.errors import Refused
from ...store.snapshot import run_of
from ...store.state.reviews import Comment, ReviewRecord, ReviewRound, Reviews
from ...store.state.runs import Phase
from ...store.task_work import TaskWork
from .. import locking
from ..agent.news import Delivery, Told, tell, with_news
from ..asking import Asker
from ..context import Context, carrying_out
from .testing import check_status


@dataclass(frozen=True, slots=True)
class SentBack:
    task: str
    told: Told
    comments: int = 0  # It is 0 when a failure was sent.


def keep_comment(
    context: Context, work: TaskWork, comment: Comment, replacing: Comment | None = None
) -> tuple[Comment, ...]:
    """Keep the comment until it is sent, and return all that are kept. One with no text only drops `replacing`."""
    new = [replace(comment, text=comment.text.strip("\n").rstrip())] if comment.text.strip() else []

    def comments(old: tuple[Comment, ...]) -> tuple[Comment, ...]:
        kept = [each for each in old if each != replacing]
        return tuple(sorted([*kept, *new], key=lambda each: each.place))

    reviews, seen = Reviews(context.project), ReviewRound(work.tree, work.fork)
    return reviews.change(work.task, lambda old: replace(old, comments=comments(old.comments), seen=seen)).comments


def drop_comments(context: Context, task: str, comments: Sequence[Comment]) -> None:
    Reviews(context.project).change(
        task, lambda old: replace(old, comments=tuple(each for each in old.comments if each not in comments))
    )


def comment_place(comment: Comment) -> str:
    if not comment.line:
        return comment.path or "the whole change"
    return f"{comment.path}:{comment.line}" + (" (a removed line)" if comment.removed else "")


def _then_say_done(task: str) -> str:
    return f"When that is done, commit, and run `aitboard done {task} --summary TEXT` again."


def comments_message(task: str, comments: Sequence[Comment]) -> str:
    parts = [f"The user has reviewed t{task}. Please deal with each comment."]
    for number, comment in enumerate(comments, 1):
        quote = [f"> {comment.code}"] if comment.code.strip() else []
        parts.append("\n".join([f"{number}. On {comment_place(comment)}", *quote, comment.text]))
    return "\n\n".join([*parts, _then_say_done(task)])


def send_comments(context: Context, asker: Asker, task: str) -> SentBack:
    """Send all the kept comments in one message. If there is no agent to take them, they stay kept."""
    comments = Reviews(context.project).get(task).comments
    if not comments:
        raise Refused(f"t{task} has no comment to send")
    told = send_back(context, asker, task, comments_message(task, comments))
    Reviews(context.project).change(task, lambda old: _with_round(old, comments))
    return SentBack(task, told, len(comments))


def _with_round(record: ReviewRecord, sent: tuple[Comment, ...]) -> ReviewRecord:
    """Comments that are sent before the work has changed again belong to the same round."""
    rounds, seen = list(record.rounds), record.seen
    if seen:
        first = rounds.pop().comments if rounds and rounds[-1].tree == seen.tree else ()
        rounds.append(replace(seen, comments=(*first, *sent)))
    return replace(record, comments=tuple(each for each in record.comments if each not in sent), rounds=tuple(rounds))


def send_failure(context: Context, asker: Asker, task: str) -> SentBack:
    """Send the failing tests or the merge conflict that the last run found in the work as it is now."""
    status = check_status(context, context.reader.read(), task)
    if not status.check or not status.failed:
        raise Refused(f"t{task} has no failure to send: {status.label[0]}")
    return SentBack(task, send_advice(context, asker, task, status.check.advice))


def send_advice(context: Context, asker: Asker, task: str, advice: str) -> Told:
    """Send a failure as the landing words it, and see to it that the agent is asked to say done again."""
    return send_back(
        context, asker, task, advice if "aitboard done" in advice else f"{advice}\n\n{_then_say_done(task)}"
    )


def send_back(context: Context, asker: Asker, task_id: str, message: str) -> Told:
    """Give the task back to its agent with a message. An agent that has ended is started again."""
    with carrying_out(context, task_id):
        snapshot = context.reader.read()
        task = snapshot.backlog.require(task_id)
        if task.id not in snapshot.in_flight:
            raise Refused(f"t{task.id} is {task.status}, so it has no agent to tell: pick it first")
        locking.refuse_if_anothers(snapshot.locks.held.get(task.id), context.email(snapshot))
        before = run_of(snapshot, task)
        phase = Phase.IMPLEMENTING if before.phase in (Phase.TO_REVIEW, Phase.IN_REVIEW) else before.phase
        context.runs.save(with_news(replace(before, phase=phase), message))
    told = tell(context, asker, task.id)
    if told.delivery is Delivery.NO_AGENT:
        context.runs.change(task.id, phase=before.phase, news=before.news)
        remedy = f"`aitboard restart {task.id} --force` starts one"
        raise Refused(f"t{task.id} has no agent in tmux here, so nothing was sent and nothing is lost: {remedy}")
    return told
