"""The scheduler: a pure function from the tasks that could start, and the work in flight, to what starts now."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Protocol

from ...store.formats.task import Level, Task

# A task goes first once this many tasks that were queued after it have started before it.
MOST_OVERTAKEN = 6
# Only this many tasks at the head of the queue are compared with each other, so that the cost is linear in its length.
_SHORTLIST = 16
# A task that waits will later run beside about this many others. A guess cannot keep them apart then, as a plan can.
_MEETS = 3
_PRIORITIES = list(Level)


class ClashOdds(Protocol):
    """How likely two tasks are to change the same lines."""

    @property
    def likely(self) -> bool: ...

    @property
    def likelihood(self) -> float: ...


@dataclass(frozen=True, slots=True)
class Startable:
    """A queued task whose dependencies have landed, and which nothing else holds back."""

    task: Task
    unblocks: int = 0  # The live tasks that wait on it, directly or through others.
    overtaken: int = 0

    @property
    def overdue(self) -> bool:
        return self.overtaken >= MOST_OVERTAKEN


@dataclass(frozen=True, slots=True)
class Schedule:
    start: tuple[str, ...]
    later: tuple[str, ...]  # These wait only for a free agent, best first.
    clashes: Mapping[str, str]  # For each task that would likely clash: the task in flight, or starting, that it is.
    yields: Mapping[str, str]  # For each task that stands back: the overdue task that it would delay.


def schedule(
    startable: Sequence[Startable],
    in_flight: Collection[str],
    free_agents: int,
    clash: Callable[[str, str], ClashOdds],
    resting: Collection[str] = (),
    guess: Callable[[str, str], float] = lambda one, other: 0,
) -> Schedule:
    """Choose up to `free_agents` tasks that are not likely to clash with each other or with the work in flight.

    `resting` names the tasks in flight that wait for a person. An overdue task that waits for one of those
    does not make others stand back, since that would not bring its own start nearer.
    `guess` gives the chance of a clash between tasks that have no plans. It orders equals, and holds none back.
    """
    remembered, guessed = cache(clash), cache(guess)
    waiting = {each.task.id: each for each in startable}
    busy = list(in_flight)

    def odds(*pair: str) -> ClashOdds:
        return remembered(*sorted(pair))

    def rivals(task: str, among: Collection[str]) -> list[str]:
        return [other for other in among if other != task and odds(task, other).likely]

    def risk(task: str, among: Collection[str]) -> float:
        return sum(odds(task, other).likelihood for other in among if other != task)

    def fit(task: str, peers: Collection[str]) -> float:
        """A task that is hard to place later goes early, unless it is a risk to what runs now. Lower is better."""
        if task not in peers:
            return risk(task, busy)
        known = risk(task, busy) - risk(task, peers) / len(peers)
        if len(in_flight) + free_agents < 2:
            return known
        now, later = (sum(guessed(*sorted((task, id))) for id in group if id != task) for group in (busy, peers))
        return known + now - _MEETS * later / len(peers)

    def preference(task: str, peers: Collection[str] = ()) -> tuple[object, ...]:
        each = waiting[task]
        overdue = each.overtaken if each.overdue else 0
        urgency = -overdue, -each.unblocks, _PRIORITIES.index(each.task.priority)
        return *urgency, round(fit(task, peers), 6), each.task.pick_order

    start: list[str] = []
    while True:
        ranked = sorted(waiting, key=preference)
        blockers = {task: rivals(task, busy) for task in waiting}
        overdue = [task for task in ranked if waiting[task].overdue and set(blockers[task]).isdisjoint(resting)]
        del overdue[_SHORTLIST:]
        clashes = {task: found[0] for task, found in blockers.items() if found}
        yields = {
            task: delayed[0]
            for task in waiting
            if task not in clashes
            and (delayed := rivals(task, [id for id in overdue if waiting[id].overtaken > waiting[task].overtaken]))
        }
        free = [task for task in ranked if task not in clashes and task not in yields]
        shortlist = [*free, *(task for task in ranked if task in clashes or task in yields)][:_SHORTLIST]
        free[:_SHORTLIST] = sorted(free[:_SHORTLIST], key=partial(preference, peers=shortlist))
        if not free or len(start) >= free_agents:
            return Schedule(tuple(start), tuple(free), clashes, yields)
        start.append(free[0])
        busy.append(free[0])
        del waiting[free[0]]
