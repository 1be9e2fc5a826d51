"""What a task's agent has reported: its state, its conversation, and the tokens and money that it has spent."""

import os
import time
from dataclasses import replace
from pathlib import Path

from ...store.project import Project
from ...store.state.agent_records import AgentRecord, Usage, read_agent_record, write_agent_record
from ...store.state.runs import Runs
from .presets.interface import AgentReport
from .presets.registry import PROGRAMS
from .presets.reports import clear_reports, read_reports
from .presets.transcripts import ODD_SHAPE


def observe(folder: Path) -> AgentReport:
    """Read the reports in an agent's folder. The usage is that of every start for this claim."""
    record = read_agent_record(folder)
    if record is None:
        return read_reports(folder)
    try:
        seen = PROGRAMS[record.program].observe(folder, record) if record.program else read_reports(folder)
    except ODD_SHAPE:
        seen = read_reports(folder)
    return replace(seen, usage=record.spent + seen.usage.since(record.recounted))


def usage_of(project: Project, task: str) -> Usage | None:
    """Return None if no program has reported any. The figures go when the task's run is forgotten."""
    return observe(Runs(project).agent_folder(task)).usage or None


def begin_record(folder: Path, record: AgentRecord, *, resume: bool) -> AgentRecord:
    """Store the record of a new start, and return it with the usage so far and the conversation to resume, if any."""
    before, seen = read_agent_record(folder), observe(folder)
    clear_reports(folder)
    record = replace(record, started=time.time(), spent=seen.usage)
    same_place = before is not None and (before.program, before.work) == (record.program, record.work)
    if (
        resume
        and same_place
        and record.program
        and seen.session
        and (not seen.transcript or os.path.exists(seen.transcript))
    ):
        record = replace(record, session=seen.session, transcript=seen.transcript)
        record = replace(record, recounted=PROGRAMS[record.program].observe(folder, record).usage)
    if record.program or before:
        write_agent_record(folder, record)
    return record
