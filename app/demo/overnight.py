"""The tasks that landed in the night before the demo opens, so that its report has something to tell and to revert."""

import time
from dataclasses import dataclass

from ...store.clock import stamp
from ...store.files import write_text
from ...store.formats import frontmatter, work_records
from ...store.formats.body_notes import BodyNote, with_notes
from ...store.formats.conclusions import slug
from ...store.formats.work_records import Exchange, LandedCommit, WorkRecord
from ...store.layout import archived_path, task_path
from ...store.project import Project
from ...store.state.last_look import LastLook, write_last_look
from ...store.vcs.new_repository import commit_all_at

_HOUR = 3600


@dataclass(frozen=True, slots=True)
class _Landed:
    id: str
    title: str
    description: str
    hours_ago: float
    minutes: int
    summary: str
    path: str  # The file that it added.
    code: str
    questions: tuple[Exchange, ...] = ()


_NIGHT = (
    _Landed(
        "39",
        "Check postcodes",
        "Parcels come back because of mistyped postcodes.",
        7.6,
        24,
        "Added `is_postcode`, with a pattern for each country that we ship to. Other countries are not checked.",
        "lib/postcodes.py",
        '"""Postcodes."""\n\nimport re\n\nPATTERNS = {"DE": r"\\d{5}", "NL": r"\\d{4} ?[A-Z]{2}"}\n\n\n'
        'def is_postcode(country, text):\n    return bool(re.fullmatch(PATTERNS.get(country, ".+"), text.upper()))\n',
    ),
    _Landed(
        "40",
        "Estimate delivery dates",
        "Tell the customer when a parcel should arrive.",
        5.1,
        41,
        "Added `arrival`, which counts working days. Saturday is not one, as you decided.",
        "lib/delivery.py",
        '"""Delivery dates."""\n\nfrom datetime import timedelta\n\n\ndef arrival(day, working_days=3):\n'
        "    while working_days:\n        day += timedelta(days=1)\n        working_days -= day.weekday() < 5\n"
        "    return day\n",
        (Exchange("Does the carrier deliver on Saturdays?", "No, Monday to Friday only."),),
    ),
    _Landed(
        "41",
        "Add a cookie banner",
        "Ask before any cookie is set.",
        2.3,
        12,
        "Added a banner that covers the whole page until the visitor has agreed.",
        "web/banner.ts",
        "export function banner(agreed: boolean) {\n"
        '  return agreed ? "" : `<div class="cover">We use cookies.</div>`;\n}\n',
    ),
)


def land_overnight(project: Project) -> None:
    """Commit each task's code, and archive the task with a record as a landing writes it."""
    git, now = project.git, time.time()
    for each in _NIGHT:
        moment, subject = now - each.hours_ago * _HOUR, f"{each.title} (t{each.id})"
        before = git.commit_id("HEAD") or ""
        write_text(project.root / each.path, each.code)
        after = commit_all_at(git, subject, moment)
        record = WorkRecord(
            finished_at=moment,
            started_at=moment - 60 * each.minutes,
            agent="scripted-agent",
            base="main",
            before=before,
            after=after,
            commits=(LandedCommit(after, subject),),
            files=1,
            added=each.code.count("\n"),
            tests="passed",
            summary=each.summary,
            questions=each.questions,
        )
        text = frontmatter.render({"status": "Done", "completed_at": stamp(moment)}, each.description)
        text = work_records.with_block(with_notes(text, {BodyNote.TITLE: each.title}), work_records.render(record))
        write_text(project.root / archived_path(task_path(each.id, slug(each.title, "_"))), text)
        commit_all_at(git, f"ait: Archive t{each.id}", moment)
    write_last_look(project, LastLook(now - 10 * _HOUR))
