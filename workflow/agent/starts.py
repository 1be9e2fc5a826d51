"""Preparing one start of a preset's program: what it resumes, what it is connected to, and what is remembered."""

import os
import time
from dataclasses import replace
from pathlib import Path

from ...store.project import Project
from ...store.state.agent_records import AgentRecord, read_agent_record, write_agent_record
from ...store.state.runs import Runs
from .connect import SERVER_NAME, edit_hook_command, server_command
from .presets.interface import Connections
from .presets.registry import PROGRAMS
from .presets.reports import clear_reports
from .usage import observe


def connections_for(project: Project, task: str, profile: str) -> Connections:
    # Not all of the run state: it also holds the `aitboard` command and hooks, which run outside any sandbox.
    bookkeeping = [project.state / "busy", Runs(project).folder] if task else []
    return Connections(SERVER_NAME, server_command(project, task, profile), edit_hook_command(), bookkeeping)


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
