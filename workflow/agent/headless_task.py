"""Runs a task's agent under a headless profile. It is the process of the agent's pane, and shows the progress there.

The program exits after each turn. It is resumed for as long as there is news for it, such as its plan's approval.
"""

import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from ...store.project import Project
from ...store.runner import PIPE, Command, own_module
from ...store.snapshot import SnapshotReader
from ...store.state.agent_records import AgentRecord, read_agent_record
from ...store.state.questions import Questions
from ...store.state.runs import Phase
from ...store.text import listed, visible, visible_lines
from ..context import Context
from .connect import connections_for
from .headless import Turn
from .inbox import mark_delivered, waiting_news
from .presets.interface import Launch, ProgramCall
from .presets.registry import PROGRAMS
from .presets.reports import report_failure, report_rest
from .usage import begin_record


def headless_command(program: str, model: str, prompt: str) -> list[str]:
    """Return the command line for the pane. The task and its brief are named in the environment."""
    return [*own_module(__name__), program, model, prompt]


def run_turns(path: str, model: str, prompt: str) -> int:
    task, brief = os.environ["AITBOARD_TASK"], Path(os.environ["AITBOARD_BRIEF"])
    context, record = Context(SnapshotReader(Project.find(Path.cwd()))), read_agent_record(brief.parent)
    if record is None:
        sys.exit("The run state was deleted while the agent started.")
    connections = connections_for(context.project, task, record.profile)
    launch = Launch(prompt, brief, context.project.plans_folder, Path(record.work), model, connections=connections)
    while True:
        failure = _take_turn(context, task, path, record, replace(launch, session=record.session))
        if failure:
            print(f"Failed: {visible(failure)}")
            report_failure(brief.parent, failure)
            return 1
        if not (news := _next_prompt(context, task)):
            return 0
        print(f"\n> {visible(news)}", flush=True)
        record = begin_record(brief.parent, record, resume=True)
        launch = replace(launch, prompt=news if record.session else f"{prompt}\n\n{news}")


def _take_turn(context: Context, task: str, path: str, record: AgentRecord, launch: Launch) -> str:
    """Run the program once, and return why it failed, if it did."""
    turn = Turn(PROGRAMS[record.program])
    code = _run_showing_progress(path, turn.program.headless(launch), turn)
    if turn.error or code:
        return turn.error or f"{record.program} exited with {code}"
    run = context.runs.get(task)
    goes_on = run is None or run.undelivered or Questions(context.project, task).waiting()
    if turn.refused and run and run.phase in (Phase.PLANNING, Phase.IMPLEMENTING) and not goes_on:
        return f"your settings for {record.program} do not allow {listed(turn.refused)} without asking"
    report_rest(launch.folder, turn.answer)
    return _approve_plan(task) if run and run.phase is Phase.SUBMITTED else ""


def _run_showing_progress(path: str, start: ProgramCall, turn: Turn) -> int:
    # The prompt goes through a file, since a program that fails at once would break a pipe.
    with tempfile.TemporaryFile() as prompt:
        prompt.write(start.opening.encode(errors="replace"))
        prompt.seek(0)
        process = Command([path, *start.arguments], env=start.environment).in_terminal(prompt, PIPE)
    with process:
        for line in process.stdout or ():
            output = turn.read(line)
            if output.tool:
                print(f"· {visible(output.tool)}", flush=True)
            elif output.said:
                print("\n".join(visible_lines(output.said)), end="" if output.continues else "\n", flush=True)
    return process.returncode


def _approve_plan(task: str) -> str:
    """Nobody is there to approve, and the agent may not be allowed to run the command. Return why that failed."""
    # The approval is to stay in the inbox. It would count as read if it seemed to come from the agent itself.
    ran = Command([*own_module(), "plan", "approve", task], env={"AIT_AGENT_PID": None, "TMUX_PANE": None}).run(None)
    return f"its plan could not be approved: {ran.errors.strip()}" if ran.code else ""


def _next_prompt(context: Context, task: str) -> str:
    with context.working_on(task):
        news = waiting_news(context, task)
        mark_delivered(context, task, news)
    return news


if __name__ == "__main__":
    sys.exit(run_turns(*sys.argv[1:]))
