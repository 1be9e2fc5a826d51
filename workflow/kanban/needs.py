"""Why a card needs the user, and what its next step is. The lane "Needs you", its count and the bar all ask here."""

from dataclasses import dataclass

from ...store.formats.task import Status, Task
from ...store.state.runs import Phase
from ...store.styled_text import Tone
from ..live.state import LiveState, Mark


@dataclass(frozen=True, slots=True)
class NextStep:
    action: str  # An id in the table of keys.
    name: str  # What the key bar calls it.


@dataclass(frozen=True, slots=True)
class CardNeed:
    says: str  # A few words for the card.
    step: NextStep
    tone: Tone = Tone.WARN
    detail: str = ""


_REVIEW, _RESTART = NextStep("review", "review"), NextStep("restart", "restart")


def need_of(state: LiveState, task_id: str) -> CardNeed | None:
    """Return what a task waits for the user to do, if anything. Of several reasons, the first one here counts."""
    if task_id not in state.snapshot.in_flight:
        return _held_by_the_queue(state, task_id)
    if (claim := state.claims.get(task_id)) is None:
        return None
    if claim.phase.endswith("…"):  # A landing or an abort is under way, and closes the agent.
        return None
    note, progress = state.notes.get(task_id), state.progress.get(task_id)
    if claim.question:
        return CardNeed("asks", NextStep("answer", "answer"), detail=claim.question.headline)
    if claim.limit:
        return (
            CardNeed(str(claim.limit), NextStep("restart", "resume"), detail=claim.reason) if claim.needs_you else None
        )
    if claim.needs_you and claim.phase == Phase.SUBMITTED:
        return CardNeed("plan to approve", NextStep("approve", "approve"))
    if (request := state.requests.get(task_id)) and claim.phase == Phase.IN_REVIEW and not claim.left_to_queue:
        if request.closed:
            return CardNeed("pull request closed", NextStep("land", "open another"))
        if request.waiting:
            from ...store.forges.remarks import summary  # The first frame does not wait for it.

            return CardNeed(summary(request.waiting), NextStep("land", "read and hand over"))
    if claim.state == "failed" and claim.needs_you:
        return CardNeed("agent failed", _RESTART, Tone.BAD, claim.reason)
    if note and note[1] is Tone.BAD and not (claim.left_to_queue or claim.state == "working"):
        return CardNeed(note[0], NextStep("review", "see why"), Tone.BAD, state.note_reasons.get(task_id, ""))
    if claim.needs_you and claim.phase != Phase.TO_REVIEW:
        crashed = CardNeed("agent crashed", _RESTART, Tone.BAD)
        return crashed if claim.state == "crashed" else CardNeed("asks in its pane", NextStep("jump", "answer"))
    if claim.waiting and progress and progress.alert and progress.alert[1] is Tone.BAD:
        return CardNeed(progress.alert[0], _REVIEW, Tone.BAD)
    if claim.needs_you:
        return CardNeed("to review", _REVIEW)
    if claim.waiting and claim.has_ended and claim.phase != Phase.IN_REVIEW:
        has_work = progress and progress.changed and not claim.exit_code
        return CardNeed(f"agent {claim.state_text}", _REVIEW if has_work else _RESTART)
    return None


def _held_by_the_queue(state: LiveState, task_id: str) -> CardNeed | None:
    """The queue starts no task that is stale, so a queued one waits for a person to decide."""
    task = state.snapshot.backlog.tasks.get(task_id)
    grade = state.grade(task) if task and task.status is Status.READY and task_id in state.notes else None
    if grade and Mark.BROKEN in grade.marks:
        return CardNeed("held in the queue", NextStep("pick", "decide"))
    return None


def needing(state: LiveState) -> list[str]:
    """Return the tasks that need the user."""
    return [id for id in dict.fromkeys((*state.snapshot.in_flight, *state.notes)) if need_of(state, id)]


def inbox(state: LiveState) -> list[str]:
    """Return the keys of the cards in "Needs you", in order. Files that cannot be read come last."""
    backlog, ids = state.snapshot.backlog, needing(state)
    tasks = sorted(filter(None, map(backlog.tasks.get, ids)), key=backlog.pick_order)
    without_file = (id for id in ids if id not in backlog.tasks)
    return [*(task.id for task in tasks), *without_file, *(problem.key for problem in backlog.problems)]


def step_of(state: LiveState, task: Task) -> NextStep:
    """Return the one step that takes a task further."""
    if not task.id:
        return NextStep("finalize", "give it an id")
    if need := need_of(state, task.id):
        return need.step
    if claim := state.claims.get(task.id):
        if claim.has_ended:
            return _RESTART
        return NextStep("jump", "go to agent") if claim.has_pane else _REVIEW
    return NextStep("archive", "archive") if task.status in (Status.DONE, Status.FOLDED) else NextStep("pick", "pick")
