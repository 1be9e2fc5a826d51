"""The server's tools. Each method's docstring and parameters are what the model reads."""

import tempfile
from pathlib import Path
from typing import Annotated, Literal

from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult
from pydantic import Field

from ...store.errors import Refused, explain
from ...store.formats.ids import read_id
from ...store.project import Project
from ...store.snapshot import SnapshotReader
from ...workflow.advice.own_task import own_task
from .running import CommandRunner

_Id = Annotated[str, Field(coerce_numbers_to_str=True)]  # A model may well write the id 42 as a number.
_TaskId = Annotated[_Id, Field(description="A task id such as 42 or 42_3. Leave it out for your own task.")]
_TaskIds = Annotated[tuple[_Id, ...], Field(description="The ids of the tasks to look at. With none, all are.")]
_Limit = Annotated[int, Field(description="The most tasks to return.", ge=1)]
_Level = Literal["high", "medium", "low"]


class AgentTools:
    def __init__(self, runner: CommandRunner, task: str = "") -> None:
        self._runner = runner
        self._task = task

    def list_tasks(
        self,
        status: str = "",
        label: str = "",
        type: str = "",
        search: Annotated[str, Field(description="Words that the title or the description must hold.")] = "",
        limit: _Limit = 50,
    ) -> CallToolResult:
        """List the live tasks, best pick first. A status, label or type may be several, with commas between them."""
        return self._runner.run("ls", status=status, label=label, type=type, search=search).first(limit).as_result()

    def show_task(self, task: _TaskId = "") -> CallToolResult:
        """Show a task: its description, the files that it cites, what it waits on, and where its plan is."""
        return self._runner.run("show", self._any_task(task)).as_result()

    def create_task(
        self,
        title: str,
        description: str = "",
        priority: _Level = "medium",
        effort: _Level = "medium",
        type: Annotated[str, Field(description="An issue type of the project, such as bug or feature.")] = "",
        labels: tuple[str, ...] = (),
        depends: Annotated[tuple[_Id, ...], Field(description="The ids of the tasks that it waits on.")] = (),
        parent: Annotated[_Id, Field(description="The id of the task that it is a part of.")] = "",
        file_references: Annotated[tuple[str, ...], Field(description="Each is path or path:N-M.")] = (),
    ) -> CallToolResult:
        """Add a task to the backlog and commit its file. Use it for work that you found outside your own task."""
        return self._runner.run(
            "create",
            text=description,
            name=[title],
            desc_file="-",
            priority=priority,
            effort=effort,
            type=type,
            labels=list(labels),
            deps=list(depends),
            parent=parent,
            file_ref=list(file_references),
            commit=True,
        ).as_result()

    def check_premise(self, task: _TaskId = "") -> CallToolResult:
        """Say whether the code that a task relies on has changed since the task was written, with the evidence."""
        return self._runner.run("premise", self._any_task(task)).as_result()

    def check_admission(self, task: _TaskId = "") -> CallToolResult:
        """Say whether another task in flight edits the same files as a task. The verdict is advice."""
        return self._runner.run("admission", self._any_task(task)).as_result()

    def check_conclusion(self, subject: str, new_evidence: bool = False) -> CallToolResult:
        """Say whether a recorded decision on this subject may be reused, or what has changed since it was made."""
        return self._runner.run("conclusion check", subject, new_evidence=new_evidence).as_result()

    def triage(self, tasks: _TaskIds = (), limit: _Limit = 20) -> CallToolResult:
        """List the live tasks, the most stale first, each with what has changed in the code that it relies on."""
        return self._runner.run("triage", *tasks).first(limit).as_result()

    def who_is_editing(self, path: str) -> CallToolResult:
        """Say which tasks in flight have changed a file or plan to, with the lines and why. A folder works too."""
        return self._runner.run("who", path).as_result()

    def submit_plan(
        self,
        plan: Annotated[str, Field(description="The whole plan in Markdown, unless you wrote its file.")] = "",
        task: _TaskId = "",
    ) -> CallToolResult:
        """Save your task's plan and hand it in for approval. Supply whatever the answer lists as missing.

        Start the plan with front matter that lists the files, folders or globs that you will change:
        `---`, `edits: [path/to/file, another/folder/]`, `---`, each on a line of its own.
        """
        with tempfile.NamedTemporaryFile(prefix="aitboard-", suffix=".md", buffering=0) as file:
            file.write(plan.encode(errors="replace"))
            given = file.name if plan.strip() else ""
            return self._runner.run("plan submit", self._own_task(task), file=given).as_result()

    def record_conclusion(
        self,
        subject: Annotated[str, Field(description="The question that you settled.")],
        decision: str,
        evidence: Annotated[tuple[str, ...], Field(description="The committed files that it rests on.")] = (),
        rationale: str = "",
        notes: Annotated[tuple[str, ...], Field(description="Evidence that is not a file.")] = (),
        valid_for: Annotated[str, Field(description="How long it may be reused, such as 30d.")] = "",
    ) -> CallToolResult:
        """Keep a decision that will come up again. Later agents reuse it until one of its files changes."""
        return self._runner.run(
            "conclusion record",
            subject=[subject],
            decision=[decision],
            evidence=list(evidence),
            rationale=rationale,
            note=list(notes),
            valid_for=valid_for,
            task=self._found_task(),
        ).as_result()

    def ask_user(
        self,
        question: Annotated[str, Field(description="What you need to know, with enough context to decide by.")],
        choices: Annotated[tuple[str, ...], Field(description="Short answers to offer. Any other may come.")] = (),
        task: _TaskId = "",
    ) -> CallToolResult:
        """Ask the user for a decision that only they can make. Then end your turn: the answer is your next message."""
        return self._runner.run("ask", self._own_task(task), question, choice=list(choices)).as_result()

    def say_done(
        self,
        summary: Annotated[str, Field(description="What you did, for the reviewer.")] = "",
        nothing_to_change: Annotated[
            bool, Field(description="The task needs no change; the summary says why.")
        ] = False,
        task: _TaskId = "",
    ) -> CallToolResult:
        """Say that your task's work is finished. Its tests then run, and the user reviews it. Wait for their answer."""
        task = self._own_task(task)
        return self._runner.run("done", task, summary=summary, nothing_to_change=nothing_to_change).as_result()

    def _found_task(self) -> str:
        """It is looked for at each call, since an agent may claim its task after the server has started."""
        try:
            return self._task or own_task(SnapshotReader(Project.find(self._runner.repo)).read(), Path.cwd())
        except (Refused, OSError) as error:
            raise ToolError(explain(error)) from None

    def _any_task(self, given: str) -> str:
        if task := given or self._found_task():
            return task
        raise ToolError("it is not known which task you work on: give its id as `task`")

    def _own_task(self, given: str) -> str:
        if self._task and given and read_id(given) != self._task:
            raise ToolError(f"you work on t{self._task}, and cannot speak for {given}")
        return self._any_task(given)
