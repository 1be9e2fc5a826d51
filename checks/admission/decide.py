"""The admission rules: a pure function from a surface and the tasks in flight to a verdict."""

from dataclasses import replace

from ...store.clock import span
from ...store.formats.ids import parent_of
from ...store.processes import Liveness
from ..prose.plan import conflicting
from .result import Admission, Cause, Caveat, Flight, Gap, Overlap, Rival, Source, Surface, Verdict

OLD_CLAIM = 14 * 86400
DESCRIBED_OVERLAP = "task_declared_overlap"
WEAK_OVERLAP = "weak_overlap"
CLAIM_IS_OLD = "old_claim"


def is_old(rival: Rival, now: float) -> bool:
    """Say whether a claim is over 14 days old and its holder is not known to be alive."""
    return rival.liveness is not Liveness.ALIVE and rival.claimed_at is not None and now - rival.claimed_at > OLD_CLAIM


def is_parent_and_child(one: str, other: str) -> bool:
    """Say whether one task is the other's parent. A parent's plan covers its children's work, so they never collide."""
    return parent_of(one) == other or parent_of(other) == one


def is_compared(rival: Rival) -> bool:
    """Say whether a task in flight counts. One whose holder is dead counts only if it may have unlanded work."""
    return rival.liveness is not Liveness.DEAD or bool(rival.surface.observed) or rival.surface.work_unread


def compare(mine: Surface, task: str, theirs: Surface, *, may_conflict: bool = True) -> list[Overlap]:
    """Return the files that two surfaces share, the worst first. `task` is the task that `theirs` belongs to."""
    mine, theirs = _placed(mine, theirs), _placed(theirs, mine)
    paths = mine.files.keys() & theirs.files.keys()
    for wide, other in ((mine, theirs), (theirs, mine)):
        if wide.patterns:
            paths |= {path for path in other.files if wide.touch(path)}
    if not paths:
        return []
    shared = [(path, a, b) for path in sorted(paths) if (a := mine.touch(path)) and (b := theirs.touch(path))]
    odds = [(path, a.likelihood, b.likelihood) for path, a, b in shared if a.likelihood and b.likelihood]
    conflicts = conflicting(odds) if may_conflict and odds else frozenset[str]()
    overlaps = [Overlap(task, path, path in conflicts, a, b) for path, a, b in shared]
    return sorted(overlaps, key=lambda o: (not o.conflict, -o.mine.likelihood - o.theirs.likelihood))


def _placed(surface: Surface, other: Surface) -> Surface:
    """Return the surface with each of its unplaced names taken as the one new file of `other` that ends in it.

    Two plans that mean to edit one path in a folder that does not exist yet vouch for each other.
    """
    if not surface.unplaced:
        return surface
    names = {tail.rpartition("/")[2] for tail in surface.unplaced}
    made = [path for path, touch in other.files.items() if path.rpartition("/")[2] in names and touch.source.strong]
    ends = {tail: [path for path in made if f"/{path}".endswith(f"/{tail}")] for tail in surface.unplaced}
    placed = {paths[0]: surface.unplaced[tail] for tail, paths in ends.items() if len(paths) == 1}
    placed |= {
        path: touch
        for path, touch in surface.unplaced.items()
        if "/" in path and (theirs := other.unplaced.get(path)) and touch.source.strong and theirs.source.strong
    }
    return replace(surface, files={**placed, **surface.files}) if placed else surface


def decide(task: str, mine: Surface, flight: Flight) -> Admission:
    overlaps: list[Overlap] = []
    caveats: list[Caveat] = []
    causes: list[Cause] = []
    if flight.locks.unreadable:
        what = f"the lock branch could not be read ({flight.locks.error})"
        causes.append(Cause("locks", "locks_unreadable", what, "Check the network and run again"))
    elif flight.locks.cached:
        detail = f"the locks are {flight.locks.as_last_seen(flight.now)}, not confirmed with origin"
        caveats.append(Caveat("", "locks", "cached_locks", detail))
    if mine.gap:
        causes.append(_own_cause(mine))
    else:
        caveats += _thin_evidence(mine, "", "candidate", "this task")
    rivals = [rival for rival in flight.rivals if rival.task != task and not is_parent_and_child(task, rival.task)]
    compared = list(filter(is_compared, rivals))
    for rival in compared:
        scope, old = f"inflight:{rival.task}", is_old(rival, flight.now)
        found = compare(mine, rival.task, rival.surface, may_conflict=not old)
        overlaps += found
        caveats += [Caveat(rival.task, scope, _overlap_code(o), o.path) for o in found if not o.conflict]
        if old:
            age = span(flight.now - (rival.claimed_at or 0))
            unknown = ", and its files are unknown" if rival.surface.gap else ""
            caveats.append(Caveat(rival.task, scope, CLAIM_IS_OLD, f"t{rival.task} was claimed {age} ago{unknown}"))
            continue
        if rival.surface.gap:
            causes.append(_rival_cause(rival, scope))
        else:
            caveats += _thin_evidence(rival.surface, rival.task, scope, f"t{rival.task}")
        if rival.lock and rival.lock.problem:
            caveats.append(Caveat(rival.task, scope, "lock_unreadable", rival.lock.problem))
        elif rival.lock and not rival.lock.here:
            detail = f"t{rival.task} is held on another host, {rival.lock.host or 'which its lock does not name'}"
            caveats.append(Caveat(rival.task, scope, "holder_elsewhere", detail))
    if any(overlap.conflict for overlap in overlaps):
        verdict = Verdict.CONFLICT
    elif causes:
        verdict = Verdict.UNCHECKABLE
    else:
        verdict = Verdict.CLEAR_CAVEATED if caveats else Verdict.CLEAR
    ids = tuple(rival.task for rival in compared)
    dead = tuple(rival.task for rival in rivals if rival.task not in ids)
    return Admission(task, verdict, tuple(overlaps), tuple(caveats), tuple(causes), ids, dead)


def failed(task: str, what: str, *, timed_out: bool) -> Admission:
    if timed_out:
        cause = Cause("checker", "checker_timed_out", what, "Run again, or raise AITBOARD_CHECK_TIMEOUT")
    else:
        cause = Cause("checker", "checker_failed", f"the checker failed ({what})", "Run `aitboard doctor`, then again")
    return Admission(task, Verdict.UNCHECKABLE, causes=(cause,))


def _overlap_code(overlap: Overlap) -> str:
    return DESCRIBED_OVERLAP if Source.DESCRIBED in (overlap.mine.source, overlap.theirs.source) else WEAK_OVERLAP


def _thin_evidence(surface: Surface, task: str, scope: str, name: str) -> list[Caveat]:
    strong = any(touch.source.strong for touch in surface.files.values())
    if not surface.has_plan:
        known = "its description and its edits so far" if strong else "its description"
        return [Caveat(task, scope, "description_only", f"{name} has no plan, so only {known} could be compared")]
    if not strong:
        return [Caveat(task, scope, "no_planned_edits", f"the plan of {name} names files, but no clear edit")]
    return []


def _own_cause(surface: Surface) -> Cause:
    if surface.gap is Gap.UNREADABLE:
        return Cause("candidate", Gap.UNREADABLE, surface.detail, "Fix that and run again")
    what = f"this task's {'plan' if surface.has_plan else 'description'} names no usable path"
    return Cause("candidate", Gap.NO_SURFACE, what, "Add repository paths to it")


def _rival_cause(rival: Rival, scope: str) -> Cause:
    name, surface = f"t{rival.task}", rival.surface
    release = f"`aitboard lock --unlock {rival.task}`"
    release += "" if rival.lock else f" (it has no lock now, so `aitboard abort {rival.task}` releases it)"
    if surface.gap is Gap.UNREADABLE:
        return Cause(scope, Gap.UNREADABLE, f"{name}: {surface.detail}", f"Fix that, or {release}")
    if surface.has_plan:
        missing = surface.gap is Gap.PATHS_MISSING
        what = f"none of the paths in {name}'s plan exist" if missing else f"{name}'s plan names no file"
        return Cause(scope, surface.gap or Gap.NO_SURFACE, what, "Refresh that plan or release the task")
    return Cause(
        scope, Gap.NO_SURFACE, f"{name} has no plan and names no file", f"Plan it, name its files, or {release}"
    )
