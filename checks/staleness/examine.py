"""Tasks are examined together, so that they share one reading of history and of the present code."""

from collections.abc import Iterator, Sequence

from ...store.errors import Refused, explain
from ...store.files import read_text
from ...store.formats import frontmatter
from ...store.formats.backlog import archived_paths, read_entry
from ...store.formats.body_notes import without_notes
from ...store.formats.descriptions import authored_part
from ...store.formats.task import Task
from ...store.git import GitError
from ...store.snapshot import Snapshot
from ...store.vcs.history.task_versions import TaskVersions
from ..code import Code
from . import grading
from .case import Case
from .headings import observe_headings
from .names import observe_names, place_names
from .paths import observe_paths, place_files
from .present import PresentCode, Versions
from .quotes import observe_quotes, quote_words
from .reading import Document, Reliance, read_reliance, without_struck_out
from .restatement import SubjectIndex, observe_restatement
from .result import StaleGrade, Staleness
from .rewording import read_rewordings
from .starts import Start, find_starts, prerequisites
from .timeline import Periods

_BATCH = 25

_NAMES_NOTHING = "it names no file, name or code that can be found in this repository"


def examine(code: Code, snapshot: Snapshot, head: str, tasks: Sequence[Task]) -> Iterator[Staleness]:
    """Yield a result for each task, in no particular order. A failure of git raises."""
    task_versions = TaskVersions(code.project)
    starts = find_starts(code.project, code.history(head), task_versions, tasks)
    readable: list[tuple[int, Task, Reliance]] = []
    for task in tasks:
        try:
            if (start := starts[task.id].commit) is None:
                raise Refused(starts[task.id].gap)
            readable.append((start, task, _read(code, snapshot, head, task)))
        except (Refused, OSError) as error:
            yield Staleness(task.id, StaleGrade.UNKNOWN, checked=head, reason=explain(error))
    subjects = SubjectIndex(code.history(head))
    for case in _cases(code, snapshot, head, task_versions, readable) if readable else ():
        try:
            _observe(case, subjects)
            yield _conclude(case, starts[case.task.id])
        except GitError as error:
            yield Staleness(case.task.id, StaleGrade.UNKNOWN, checked=head, reason=explain(error))


def _observe(case: Case, subjects: SubjectIndex) -> None:
    observe_paths(case)
    observe_names(case)
    observe_headings(case)
    observe_quotes(case)
    observe_restatement(case, subjects)


def _read(code: Code, snapshot: Snapshot, head: str, task: Task) -> Reliance:
    whole = read_text(code.project.root / task.path)
    body = without_notes(frontmatter.split(whole).body)
    first_line = whole.count("\n") - body.count("\n") + 1
    documents = [Document(task.path, without_struck_out(authored_part(body)), first_line)]
    if plan := snapshot.plan(task.id):
        documents.append(Document(plan.path, without_struck_out(plan.body), plan.body_line))
    return read_reliance(Document(task.path, task.title, 0), documents, task.references, code.files_ever(head))


def _cases(
    code: Code, snapshot: Snapshot, head: str, task_versions: TaskVersions, readable: list[tuple[int, Task, Reliance]]
) -> Iterator[Case]:
    project, history = code.project, code.history(head)
    words = {name for _, _, reliance in readable for name in reliance.names}
    words.update(*(mention.owners for _, _, reliance in readable for mention in reliance.names.values()))
    words.update(*(quote_words(quote) for _, _, reliance in readable for quote in reliance.quotes))
    periods = Periods(project, history, [start for start, _, _ in readable], words)
    present, versions = PresentCode(project, head, words), Versions(project, code.symbols)
    finished = _finished_prerequisites(snapshot, [task for _, task, _ in readable])
    # Tasks of one time look at the same old versions, which can then be dropped from memory.
    readable.sort(key=lambda item: item[0])
    for first in range(0, len(readable), _BATCH):
        cases: list[Case] = []
        batch = readable[first : first + _BATCH]
        rewordings = read_rewordings(task_versions, [task.id for _, task, _ in batch])
        for start, task, reliance in batch:
            expected = prerequisites(task, snapshot.backlog, finished)
            period = periods.since(start)
            cases.append(Case(task, reliance, rewordings[task.id], expected, period, present, versions))
            place_files(cases[-1], code.files_ever(head))
            place_names(cases[-1])
        trails = [trail for case in cases for trail, _ in case.files.values()]
        trails += (trail for case in cases for group in case.holders.values() for trail in group)
        versions.prefetch(id for trail in trails for id in (trail.first_blob, trail.after))
        yield from cases


def _finished_prerequisites(snapshot: Snapshot, tasks: list[Task]) -> dict[str, Task]:
    """Read the archived tasks that these wait for, since those may have waited for others in turn."""
    paths = archived_paths(snapshot.project)
    finished: dict[str, Task] = {}
    while unread := paths.keys() & {id for task in tasks for id in prerequisites(task, snapshot.backlog, finished)}:
        entries = {id: read_entry(snapshot.project, paths.pop(id)) for id in unread}
        finished |= {id: entry for id, entry in entries.items() if isinstance(entry, Task)}
    return finished


def _conclude(case: Case, start: Start) -> Staleness:
    findings = grading.weigh(case.observations, case.checked)
    changed = (*(trail.path for trail in case.trails if trail.events), *case.busy_folders)
    score = grading.score(findings)
    grade = grading.grade(score, bool(case.checked) and not start.gap, bool(changed))
    history = case.period.history
    files = tuple(trail.path for trail in case.trails if trail.after)
    reason = (start.gap or _NAMES_NOTHING) if grade is StaleGrade.UNKNOWN else ""
    since = history.commit(case.period.start)
    return Staleness(case.task.id, grade, score, tuple(findings), since, history.head, files, changed, reason)
