"""Tasks are examined together, so that they share one reading of history and of the present code."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from ...store.errors import Refused, explain
from ...store.formats.backlog import archived_paths, read_description, read_entry
from ...store.formats.task import Task
from ...store.git import GitError
from ...store.snapshot import Snapshot
from ...store.text import listed
from ...store.vcs.history.task_versions import TaskVersions
from ..code import Code
from ..prose.mentions import TaskMentions
from ..search.owners import commit_owners
from . import grading
from .case import Case
from .footprint import Footprint
from .headings import observe_headings
from .names import matters_in_any_file, observe_names, place_names
from .paths import gutted_size, observe_paths, place_files
from .present import PresentCode, Versions
from .quotes import observe_quotes, quote_words, rarest_word
from .result import StaleGrade, Staleness
from .task_facts import find_starts, is_finished, prerequisites, task_texts
from .timeline import Periods

_BATCH = 25
_NAMES_NOTHING = "it names no file, name or code that can be found in this repository"


class _Read(NamedTuple):
    start: int
    task: Task
    mentions: TaskMentions


def examine(
    code: Code, snapshot: Snapshot, head: str, tasks: Sequence[Task]
) -> Iterator[tuple[Staleness, Footprint | None]]:
    """Yield each task's result, in no particular order. One that failed has no footprint. A failure of git raises."""
    starts = find_starts(code.project, code.history(head), tasks)
    readable: list[_Read] = []
    for task in tasks:
        try:
            if (start := starts[task.id].commit) is None:
                raise Refused(starts[task.id].gap)
            mentions = TaskMentions(task_texts(snapshot, task), task.references, code.files_ever(head))
            readable.append(_Read(start, task, mentions))
        except (Refused, OSError) as error:
            yield Staleness(task.id, StaleGrade.UNKNOWN, checked=head, reason=explain(error)), None
    for case in _cases(code, snapshot, head, readable) if readable else ():
        try:
            for observe in (observe_paths, observe_names, observe_headings, observe_quotes):
                observe(case)
            result = _conclude(case, starts[case.task.id].gap)
            yield result, _footprint(case, result)
        except GitError as error:
            yield Staleness(case.task.id, StaleGrade.UNKNOWN, checked=head, reason=explain(error)), None


def _cases(code: Code, snapshot: Snapshot, head: str, readable: list[_Read]) -> Iterator[Case]:
    project = code.project
    names = {word for each in readable for name in each.mentions.names.values() for word in (name.text, *name.owners)}
    quotes = {quote for each in readable for quote in each.mentions.quotes}
    present, versions = (
        PresentCode(project, head, names.union(*map(quote_words, quotes))),
        Versions(project, code.symbols),
    )
    words = names | {rarest_word(present, quote) for quote in quotes}
    periods = Periods(project, code.history(head), [each.start for each in readable], words)
    task_versions, archived = TaskVersions(project), _archived_prerequisites(snapshot, [each.task for each in readable])
    old_owners = commit_owners(code, snapshot)

    @cache
    def finished_work(id: str) -> str:
        with contextlib.suppress(Refused, OSError):
            if is_finished(snapshot.backlog, id) and (task := snapshot.backlog.tasks.get(id) or archived.get(id)):
                return f"{task.title}\n{read_description(project, task)}"
        return ""

    # Tasks of one time look at the same old versions, which can then be dropped from memory, and so can the tasks.
    readable.sort(key=lambda each: -each.start)
    while batch := [readable.pop() for _ in readable[-_BATCH:]]:
        stored = {
            task.id: sorted([*task_versions.of_task(task.id), *task_versions.of_plan(task.id)]) for _, task, _ in batch
        }
        texts = task_versions.texts(version for group in stored.values() for version in group)
        cases: list[Case] = []
        for start, task, mentions in batch:
            wordings = [(version.time, texts[version.blob]) for version in stored[task.id]]
            expected = prerequisites(task, snapshot.backlog, archived)
            groundwork = partial(map, finished_work, expected - {task.id})
            period = periods.since(start)
            cases.append(Case(task, mentions, wordings, expected, groundwork, old_owners, period, present, versions))
            place_files(cases[-1], code.files_ever(head))
            place_names(cases[-1])
        trails = [trail for case in cases for trail, _ in case.files.values()]
        trails += (trail for case in cases for group in case.holders.values() for trail in group)
        versions.prefetch(id for trail in trails for id in (trail.first_blob, trail.after))
        yield from cases


def _archived_prerequisites(snapshot: Snapshot, tasks: list[Task]) -> dict[str, Task]:
    """Read the archived tasks that these wait for, since those may have waited for others in turn."""
    paths = archived_paths(snapshot.project)
    archived: dict[str, Task] = {}
    while unread := paths.keys() & {id for task in tasks for id in prerequisites(task, snapshot.backlog, archived)}:
        entries = {id: read_entry(snapshot.project, paths.pop(id)) for id in unread}
        archived |= {id: entry for id, entry in entries.items() if isinstance(entry, Task)}
    return archived


def _conclude(case: Case, gap: str) -> Staleness:
    findings = grading.weigh(case.observations, case.checked, case.share_still_to_make())
    changed = (*(trail.path for trail in case.trails if trail.events), *case.busy_folders)
    files = tuple(trail.path for trail in case.trails if trail.after)
    # Beside files that exist, an absent one is often an example, or is written when the program runs.
    expected = (each for each in case.absent if each.central and (each.to_edit or not case.trails))
    missing = tuple(each.text for each in expected if not each.to_create)
    if not (gap or changed or findings) and (missing or (case.absent and not case.trails)):
        absent = missing or [mention.text for mention in case.absent]
        gap = f"it names {listed(absent)}, which this repository does not have{'' if missing else ' yet'}"
    score, history = grading.score(findings), case.period.history
    grade = grading.grade(score, bool(case.checked) and not gap, bool(changed) or any(f.commit for f in findings))
    reason = (gap or _NAMES_NOTHING) if grade is StaleGrade.UNKNOWN else ""
    since, told = history.commit(case.period.start), grading.told_once(findings)
    return Staleness(case.task.id, grade, score, told, since, history.head, files, changed, reason, missing)


def _footprint(case: Case, result: Staleness) -> Footprint:
    names = case.mentions.names
    words = {word for name in names.values() if matters_in_any_file(case, name) for word in (name.text, *name.owners)}
    files = {trail.path: -1 for trails in (case.trails, *case.holders.values()) for trail in trails}
    files |= {path: gutted_size(case, trail) for path, (trail, _) in case.files.items()}
    named = (*(trail.path for trail in case.trails), *(f"{folder}/" for folder in case.mentions.folders))
    unchanged = [path for path in named if path not in result.changed]
    return Footprint(list(words), list(names.keys() - words), case.searched_code, files, unchanged)
