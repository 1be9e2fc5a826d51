"""The commands that end a claim or bring its work back: land, archive, abort, restore and recover."""

from dataclasses import asdict
from typing import Any

import click

from ...store.clock import stamp
from ...store.errors import Refused
from ...store.state.test_runs import TestRun
from ...store.vcs.merging.saved_work import SavedWork, forget_saved, saved_works
from ...workflow import recovery
from ...workflow.agent.news import tell
from ...workflow.asking import Topic
from ...workflow.finish import abort
from ...workflow.finish.archive import archive
from ...workflow.finish.restore import clear_saved, find_saved, how_much_is_kept, restore, saved_summary
from ...workflow.land.errors import FailedTests, LandingConflict
from ...workflow.land.land import land
from ...workflow.land.result import Landing
from ...workflow.worktree.trial import end_killed_trials
from .invocation import (
    Invocation,
    command,
    flag,
    force_flag,
    has_terminal,
    json_flag,
    pass_invocation,
    task_argument,
    trust_flag,
)
from .terminal import TerminalAsker, answer_if, print_json, say


def _tests_json(result: TestRun | None) -> dict[str, Any] | None:
    if result is None or not result.log:
        return None
    seconds = round(result.seconds, 1)
    return {"outcome": result.outcome, "seconds": seconds, "remembered": result.remembered, "log": result.log}


def _landing_json(landing: Landing) -> dict[str, Any]:
    archived = landing.archived
    return {
        "task": landing.task,
        "outcome": landing.outcome,
        "base": landing.base or None,
        "branch": landing.branch or None,
        "method": landing.method or None,
        "commit": landing.commit or None,
        "files": list(landing.files),
        "tests": _tests_json(landing.tests),
        "address": landing.address or None,
        "archived": [archived.task, *archived.along] if archived else [],
        "carried_over": list(archived.carried) if archived else [],
        "left_running": [asdict(each) for each in archived.stopped.left_running] if archived else [],
        "message": str(landing),
    }


def _failure_json(task_id: str, error: FailedTests | LandingConflict) -> dict[str, Any]:
    shared = {"task": task_id, "message": str(error)}
    if isinstance(error, FailedTests):
        return {**shared, "outcome": "tests_failed", "tests": _tests_json(error.result)}
    return {**shared, "outcome": "conflict", "conflicts": error.paths}


@command("land")
@task_argument()
@flag("--yes", "Do not ask first, even about pending gates or changed test settings.")
@flag("--commit-changes", "Commit what is uncommitted in its worktree, and land that too.")
@flag("--hand-over", "Give the agent a merge conflict, or what its pull request's checks and reviewers say.")
@trust_flag
@force_flag
@json_flag
@pass_invocation
def land_command(call: Invocation, task_id: str, as_json: bool, **flags: bool) -> None:
    """Test a task's work, merge it, and archive the task."""
    answers = {
        Topic.LAND: answer_if(flags["yes"]),
        Topic.UNFINISHED: answer_if(flags["yes"]),
        Topic.UNCOMMITTED: answer_if(flags["commit_changes"]),
        Topic.CONFLICT: answer_if(flags["hand_over"]),
    }
    asker = TerminalAsker(answers, trust=flags["trust"], reserved=as_json)
    try:
        landing = land(call.context, asker, task_id, force=flags["force"])
    except (FailedTests, LandingConflict) as error:
        if as_json:
            print_json(_failure_json(task_id, error))
        raise
    if as_json:
        print_json(_landing_json(landing))
    else:
        say(str(landing))


@command("archive")
@task_argument()
@flag("--yes", "Archive it even with pending gates or unchecked verification items.")
@force_flag
@pass_invocation
def archive_command(call: Invocation, task_id: str, yes: bool, force: bool) -> None:
    """Archive a task and its plan, merging nothing."""
    say(str(archive(call.context, TerminalAsker({Topic.UNFINISHED: answer_if(yes)}), task_id, force=force)))


@command("abort")
@task_argument()
@flag("--yes", "Do not ask first. Unmerged work is kept.")
@flag("--discard", "List its unmerged work, save a copy, and remove its branch and worktree.")
@force_flag
@pass_invocation
def abort_command(call: Invocation, task_id: str, yes: bool, discard: bool, force: bool) -> None:
    """Stop a task's agent, and make the task Ready again."""
    asker = TerminalAsker({Topic.ABORT: abort.DISCARD if discard else answer_if(yes, abort.KEEP)})
    say(str(abort.abort(call.context, asker, task_id, force=force)))


def _saved_json(saved: SavedWork) -> dict[str, Any]:
    return {
        "task": saved.task,
        "copy": saved.number,
        "ref": saved.ref,
        "reason": saved.reason,
        "saved_at": stamp(saved.saved_at),
    }


@command("restore")
@task_argument(required=False)
@click.option("--copy", "number", type=click.IntRange(1), metavar="N", help="Take this copy, not the newest.")
@flag("--yes", "Do not ask first.")
@flag("--list", "List the saved copies, and restore nothing.", "listing")
@flag("--forget", "Delete the task's saved copies for good, or the one given with --copy. With no ID, it asks.")
@json_flag
@pass_invocation
def restore_command(call: Invocation, task_id: str | None, number: int | None, as_json: bool, **flags: bool) -> None:
    """Bring back work that was saved when its worktree was removed."""
    context = call.context
    if flags["forget"] and (flags["listing"] or (task_id is None and (number or as_json or not has_terminal()))):
        raise click.UsageError("Give --forget with a task's ID, and without --list.")
    if flags["forget"] and task_id is None:
        say(clear_saved(context, TerminalAsker()))
    elif task_id is None or flags["listing"]:
        _list_saved(call, saved_works(context.project, task_id or ""), as_json=as_json)
    elif flags["forget"]:
        for saved in (copies := find_saved(context, task_id, number)):
            forget_saved(context.project, saved)
        if as_json:
            print_json([_saved_json(saved) for saved in copies])
        else:
            say(f"The saved work of t{task_id} is deleted: copy {', '.join(str(saved.number) for saved in copies)}.")
    else:
        asker = TerminalAsker({Topic.RESTORE: answer_if(flags["yes"])}, reserved=as_json)
        restored = restore(context, asker, task_id, number=number)
        if as_json:
            print_json(
                {"task": task_id, "copy": restored.number or None, "folder": restored.folder and str(restored.folder)}
            )
        else:
            say(str(restored))


def _list_saved(call: Invocation, copies: list[SavedWork], *, as_json: bool) -> None:
    if as_json:
        print_json([_saved_json(saved) for saved in copies])
        return
    snapshot = call.read()
    for saved in copies:
        say(f"t{saved.task} copy {saved.number}: {saved_summary(snapshot, saved)}")
    kept = f"In all: {how_much_is_kept(call.project, copies)}. `aitboard restore --forget` offers to clear them."
    say(kept if copies else "No work is saved.")


@command("recover")
@flag("--finish", "Finish each interrupted step.")
@flag("--undo", "Undo each interrupted step.")
@trust_flag
@pass_invocation
def recover_command(call: Invocation, finish: bool, undo: bool, trust: bool) -> None:
    """Finish or undo a claim, approval or landing that was cut off."""
    if finish and undo:
        raise click.UsageError("Give either --finish or --undo.")
    asker = TerminalAsker({Topic.RECOVERY: recovery.FINISH if finish else answer_if(undo, recovery.UNDO)}, trust=trust)
    end_killed_trials(call.reader.read())
    runs, untold = recovery.interrupted(call.context), [] if undo else recovery.untold(call.context)
    for run in runs:
        say(str(recovery.recover(call.context, asker, run)))
    for task in untold:
        say(f"t{task}: {tell(call.context, asker, task)}")
    if problems := call.context.runs.read_all()[1]:
        raise Refused("; ".join(problems))
    if not runs and not untold:
        say("Nothing was interrupted.")
