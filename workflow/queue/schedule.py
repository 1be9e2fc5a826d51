"""The scheduler: a pure function from the tasks that could start, and the work in flight, to what starts now."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations
from typing import Protocol

from ...store.formats.task import Level, Task

# A task goes first once this many tasks that were queued after it have started before it.
MOST_OVERTAKEN = 6
# Only this many tasks at the head of the queue are compared with each other, so that the cost is linear in its length.
_SHORTLIST = 16
# About this many tasks are in flight together, counting those that are being tested or reviewed.
_SIDE_BY_SIDE = 4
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
    remembered = cache(clash)
    waiting = {each.task.id: each for each in startable}
    busy = list(in_flight)

    def odds(*pair: str) -> ClashOdds:
        return remembered(*sorted(pair))

    def rivals(task: str, among: Collection[str]) -> list[str]:
        return [other for other in among if other != task and odds(task, other).likely]

    def risk(task: str, among: Collection[str]) -> float:
        return sum(odds(task, other).likelihood for other in among if other != task)

    def urgency(task: str) -> tuple[int, ...]:
        each = waiting[task]
        return -each.overtaken if each.overdue else 0, -each.unblocks, _PRIORITIES.index(each.task.priority)

    def preference(task: str, peers: Collection[str] = ()) -> tuple[object, ...]:
        """A task that is hard to place later goes early, unless it is a risk to what runs now."""
        fit = risk(task, busy) - (risk(task, peers) / len(peers) if peers else 0)
        return urgency(task), round(fit, 6), waiting[task].task.pick_order

    @cache
    def chance(one: str, other: str) -> float:
        return guess(*sorted((one, other)))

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
        if len(in_flight) + free_agents > 1:
            free[:_SHORTLIST] = _kept_apart(free[:_SHORTLIST], busy, chance, urgency)
        if not free or len(start) >= free_agents:
            return Schedule(tuple(start), tuple(free), clashes, yields)
        start.append(free[0])
        busy.append(free[0])
        del waiting[free[0]]


def _kept_apart(
    tasks: Sequence[str],
    busy: Sequence[str],
    chance: Callable[[str, str], float],
    urgency: Callable[[str], tuple[int, ...]],
) -> list[str]:
    """Return the tasks in groups that will run side by side, the first of them beside the `busy` tasks.

    Equally urgent tasks swap groups for as long as that makes clashes less likely. Starting the safest task each time
    would leave all the risky ones to run together at the end.
    """
    room = max(1, _SIDE_BY_SIDE - len(busy))
    later = ([*tasks[place : place + _SIDE_BY_SIDE]] for place in range(room, len(tasks), _SIDE_BY_SIDE))
    groups = [[*busy, *tasks[:room]], *later]

    def gain(task: str, newcomer: str, group: list[str]) -> float:
        return sum(chance(task, other) - chance(newcomer, other) for other in group if other != task)

    while True:
        swaps = (
            (round(gain(one, other, early) + gain(other, one, late), 6), one, other, early, late)
            for early, late in combinations(groups, 2)
            for one in early
            for other in late
            if one not in busy and urgency(one) == urgency(other)
        )
        if not (best := max(swaps, key=lambda swap: swap[0], default=None)) or best[0] <= 0:
            break
        _, one, other, early, late = best
        early[early.index(one)], late[late.index(other)] = other, one
    # The first group may be larger than the number of free agents, so its safest task leads.
    first = sorted(groups[0][len(busy) :], key=tasks.index)
    first.sort(key=lambda task: (urgency(task), round(sum(chance(task, other) for other in busy), 6)))
    return [*first, *(task for group in groups[1:] for task in sorted(group, key=tasks.index))]
