"""Finds the claims that nobody seems to be working on any more, and releases them without losing any work."""

import time
from collections.abc import Collection
from dataclasses import dataclass

from ...checks.admission.decide import is_old
from ...checks.admission.gather import claim_of
from ...store.clock import span
from ...store.errors import Refused, explain
from ...store.formats.task import Status
from ...store.snapshot import Snapshot
from ...store.state.runs import Phase
from ...store.styled_text import BLANK, Line, Tone, line, muted, task_names
from ...store.text import count
from .. import locking
from ..asking import NO, YES, Asker, Choice, Headless, Question, Topic
from ..context import Context


@dataclass(frozen=True, slots=True)
class OldClaim:
    task: str
    title: str  # Empty if the lock has outlived its task.
    holder: str
    claimed_at: float


@dataclass(frozen=True, slots=True)
class OldClaimsRelease:
    found: tuple[OldClaim, ...]
    released: tuple[str, ...] = ()
    refused: tuple[tuple[str, str], ...] = ()  # Each task that is still claimed, with the cause.


def old_claims(snapshot: Snapshot, only: Collection[str] = ()) -> tuple[OldClaim, ...]:
    """Return the claims that are over 14 days old and have no living holder. Work that awaits review is left out."""
    found: list[OldClaim] = []
    for id in (id for id in snapshot.in_flight if not only or id in only):
        claim, task, run = claim_of(snapshot, id), snapshot.backlog.tasks.get(id), snapshot.runs.get(id)
        if is_old(claim, time.time()) and not (run and run.phase in (Phase.TO_REVIEW, Phase.IN_REVIEW)):
            holder = claim.lock.holder if claim.lock else task.assigned_to if task else ""
            found.append(OldClaim(id, task.title if task else "", holder, claim.claimed_at or 0))
    return tuple(found)


def release_old_claims(context: Context, asker: Asker, only: Collection[str] = ()) -> OldClaimsRelease:
    """Ask once, then release every old claim, or those in `only`. Plans, branches and unlanded work all stay."""
    snapshot, asker = context.begin(asker)
    found = old_claims(snapshot, only)
    if others := sorted(set(only) - {claim.task for claim in found}):
        raise Refused(f"there is no old claim on {task_names(others)}: `aitboard abort ID` ends any other claim")
    if not found or asker.ask(_question(found)) != YES:
        return OldClaimsRelease(found)
    released: list[str] = []
    refused: list[tuple[str, str]] = []
    for claim in found:
        asker.progress(f"Releasing t{claim.task}")
        try:
            _release(context, asker, claim)
            released.append(claim.task)
        except (Refused, OSError) as error:
            refused.append((claim.task, explain(error)))
    return OldClaimsRelease(found, tuple(released), tuple(refused))


def _release(context: Context, asker: Asker, claim: OldClaim) -> None:
    snapshot = context.reader.read_with_origin()
    if claim not in old_claims(snapshot):
        raise Refused("its claim has changed since it was shown")
    task = snapshot.backlog.tasks.get(claim.task)
    if task and task.status is Status.IMPLEMENTING:
        from .abort import abort  # The board lists old claims all day, and seldom releases one.

        abort(context, _KeepsTheWork(asker), claim.task, force=True)
    else:
        # Only the lock is left over, and the status that someone has set since then stands.
        locking.release_seen(context, claim.task, locking.as_seen(snapshot.locks.held.get(claim.task)))


class _KeepsTheWork(Headless):
    """Answers an abort's question with "keep the work", since the user has agreed to no more than that."""

    def ask(self, question: Question) -> str:
        from .abort import KEEP

        return KEEP if question.topic is Topic.ABORT else NO


def _question(claims: tuple[OldClaim, ...]) -> Question:
    lines = [
        *map(claim_line, claims),
        BLANK,
        line("Each lock is removed, and a task that was Implementing is Ready again."),
        line("Plans, branches and unlanded work all stay, and the next pick carries on with them."),
        muted("An agent on another host is not stopped, so ask its holder if you are in doubt."),
    ]
    choices = [Choice(NO, "Not now"), Choice(YES, "Release them" if len(claims) > 1 else "Release it")]
    return Question(Topic.OLD_CLAIMS, f"Releasing {count(len(claims), 'old claim')}", lines, choices)


def claim_line(claim: OldClaim) -> Line:
    held = f" · claimed {span(time.time() - claim.claimed_at)} ago" + (f" by {claim.holder}" if claim.holder else "")
    return line((f"t{claim.task} ", Tone.ACCENT), claim.title or "(no task file here)", (held, Tone.MUTED))


def release_text(result: OldClaimsRelease) -> str:
    if not result.found:
        return "No claim is over 14 days old."
    done = f"Released {task_names(result.released, 12)}." if result.released else "No claim was released."
    return " ".join([done, *(f"t{task} is still claimed: {cause}." for task, cause in result.refused)])
