"""The news that waits for a task's agent. It is kept in the task's run until it has been submitted."""

from contextlib import AbstractContextManager
from dataclasses import replace

from ...store.files import exclusive
from ...store.state.edit_log import take_notes
from ...store.state.runs import Run
from ..context import Context


def with_news(run: Run, text: str) -> Run:
    """Return the run with `text` added after any news that its agent has not had yet."""
    waiting = run.news if run.undelivered else ""
    repeated = f"\n\n{text.strip()}\n\n" in f"\n\n{waiting}\n\n"
    return replace(run, news=waiting if repeated else f"{waiting}\n\n{text}".strip(), undelivered=True)


def post(context: Context, task: str, text: str) -> None:
    """Keep `text` for the task's agent. A task that was not claimed in this checkout has no agent to keep it for."""
    with _changing_news(context):
        if run := context.runs.get(task):
            context.runs.change(task, news=with_news(run, text).news, undelivered=True)


def waiting_news(context: Context, task: str) -> str:
    """Return what the agent has yet to be told. Notes of what other tasks moved go along with other news."""
    if not ((run := context.runs.get(task)) and run.undelivered):
        return ""
    post_notes(context, task)
    return (context.runs.get(task) or run).news


def post_notes(context: Context, task: str) -> None:
    for note in take_notes(str(context.runs.agent_folder(task))):
        post(context, task, note)


def mark_delivered(context: Context, task: str, news: str) -> None:
    """Take `news` out of the inbox. Whatever was posted while it was being typed stays."""
    with _changing_news(context):
        if (run := context.runs.get(task)) and run.undelivered:
            rest = run.news.removeprefix(news).strip()
            context.runs.change(task, news=rest or run.news, undelivered=bool(rest))


def _changing_news(context: Context) -> AbstractContextManager[None]:
    return exclusive(context.project.state / "news.lock")
