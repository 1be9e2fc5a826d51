"""The commands of the review loop: done and review."""

import signal
from dataclasses import asdict, replace

import click

from ...store.errors import Refused
from ...store.state.reviews import Comment
from ...store.state.test_runs import RunOutcome
from ...store.styled_text import BLANK, Line, Tone, heading, line, muted
from ...store.text import count
from ...workflow.asking import YES, Topic
from ...workflow.context import Context
from ...workflow.recovery import catch_up_with_agent
from ...workflow.review import feedback, wording
from ...workflow.review.accepting import land_reviewed
from ...workflow.review.diff_rows import RowKind
from ...workflow.review.done import handed_in_text, report_nothing_to_change, say_done
from ...workflow.review.reading import WorkReview, file_rows, read_review
from ...workflow.review.testing import run_tests
from ...workflow.worktree.trial import confirm_commands
from .invocation import Invocation, command, flag, json_flag, pass_invocation, task_argument, trust_flag
from .terminal import TerminalAsker, print_json, print_lines, say

_OUTPUT_SHOWN = 30
_SHORT_TREE = 10


@command("done")
@task_argument()
@click.option("--summary", metavar="TEXT", default="", help="What was done, for the reviewer.")
@flag("--nothing-to-change", 'The task needs no change, and the summary says why. It goes to triage as "looks done".')
@json_flag
@pass_invocation
def done_command(call: Invocation, task_id: str, summary: str, nothing_to_change: bool, as_json: bool) -> None:
    """Say that a task's work is finished: it turns to review, and its tests start."""
    catch_up_with_agent(call.context, TerminalAsker(reserved=True), task_id)
    if nothing_to_change:
        reported = report_nothing_to_change(call.context, TerminalAsker(reserved=as_json), task_id, summary)
        return print_json({"task": reported.task, "display": str(reported)}) if as_json else say(reported)
    handed = say_done(call.context, task_id, summary)
    if as_json:
        print_json({"task": handed.task, "testing": handed.testing, "display": handed_in_text(handed)})
    else:
        say(handed_in_text(handed))


@command("review")
@task_argument()
@flag("--stat", "List the files, without their diffs.")
@flag("--whole", "Show all the work, and not only what changed since comments were last sent.")
@flag("--test", "Run the tests now, on the work merged with its base.")
@click.option(
    "--comment",
    "comments",
    nargs=2,
    multiple=True,
    metavar="PLACE TEXT",
    help="Keep a comment on PATH:LINE, on PATH, or on `.` for the whole change. It repeats.",
)
@flag("--drop-comments", "Drop the comments that were not sent.")
@flag("--send", "Send the kept comments to the agent, in one message.")
@flag("--send-failure", "Send the failing tests or the merge conflict to the agent.")
@click.option("--land", "tree", metavar="TREE", help="Land the work, if it is still the tree that a review printed.")
@click.option("--quiet", is_flag=True, hidden=True)  # For the tests that `done` starts, whose output nobody reads.
@json_flag
@trust_flag
@pass_invocation
def review_command(
    call: Invocation, task_id: str, comments: tuple[tuple[str, str], ...], tree: str | None, **flags: bool
) -> None:
    """Show a task's work with its summary and test result; comment on it, send it back, or land it."""
    sends = flags["send"] or flags["send_failure"]
    if tree is not None and (sends or flags["as_json"]):
        raise click.UsageError("--land goes with none of --send, --send-failure and --json.")
    context, snapshot = call.context, call.read()
    asker = TerminalAsker({Topic.LAND: YES, Topic.UNCOMMITTED: YES}, trust=flags["trust"], reserved=flags["as_json"])
    if flags["quiet"]:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # So the test command is ended with this process.
    if flags["test"]:
        snapshot.backlog.require(task_id)
        confirm_commands(snapshot, asker)
        asker.progress("Running the tests")
        run_tests(context, snapshot, task_id)
    if flags["quiet"]:
        return
    review = replace(read_review(context, snapshot, task_id), whole=flags["whole"])
    new = [_comment_at(context, review, place, text) for place, text in comments]
    if flags["drop_comments"]:
        feedback.drop_comments(context, task_id, review.comments)
        asker.note(f"Dropped {count(len(review.comments), 'comment')}.")
    for comment in new:
        feedback.keep_comment(context, review.work, comment)
        asker.note(f"The comment on {feedback.comment_place(comment)} is kept until it is sent.")
    if flags["send_failure"]:
        asker.note(wording.sent_back_text(feedback.send_failure(context, asker, task_id)))
    if flags["send"]:
        asker.note(wording.sent_back_text(feedback.send_comments(context, asker, task_id)))
    if tree is not None:
        if len(tree) < 4 or not review.work.tree.startswith(tree.lower()):
            raise Refused(f"the work of t{task_id} is not the tree {tree}, so nothing was landed: review it again")
        say(str(land_reviewed(context, asker, review)))
    elif flags["as_json"]:
        print_json(_review_json(read_review(context, snapshot, task_id)))
    elif not (sends or comments or flags["drop_comments"]):
        print_lines(_review_lines(context, review, diffs=not (flags["stat"] or flags["test"])))


def _comment_at(context: Context, review: WorkReview, place: str, text: str) -> Comment:
    if not text.strip():
        raise Refused(f"the comment on {place} is empty: say what the agent should change")
    if place == ".":
        return Comment("", 0, text)
    path, _, number = place.rpartition(":")
    if not (path and number.isdecimal()):
        return Comment(review.require_file(place).path, 0, text)
    views = (review, replace(review, whole=True)) if review.shown_since else (review,)
    shown = (row for view in views for row in file_rows(context, view, view.require_file(path)))
    rows = [row for row in shown if row.number == int(number) > 0]
    if not rows:
        raise Refused(f"the diff of {path} does not show line {number}: name a line that it shows, or the file alone")
    return min(rows, key=lambda row: row.kind is RowKind.REMOVED).comment(path, text)


def _review_lines(context: Context, review: WorkReview, *, diffs: bool) -> list[Line]:
    task, files = review.task, review.shown_files
    lines = [line((f"t{task.id} ", Tone.ACCENT), (task.title, Tone.STRONG)), *wording.summary_lines(review), BLANK]
    lines += [wording.status_line(review), *wording.failure_lines(review, _OUTPUT_SHOWN), BLANK]
    lines.append(line(*wording.totals(review)))
    lines += [line(wording.KIND_MARKS[f.kind], f" {f.path}", *wording.file_facts(review, f), indent=2) for f in files]
    shown = {file.path: file for file in files if diffs and not file.unread}
    for file in shown.values():
        lines += [BLANK, *wording.file_diff_lines(review, file, file_rows(context, review, file))]
    if earlier := wording.earlier_elsewhere(review, shown):
        lines += [*heading("Earlier comments"), *earlier]
    if others := [comment for comment in review.comments if comment.path not in shown]:
        lines += [*heading("Comments that are not sent yet"), *wording.comment_lines(others, with_place=True)]
    return [
        *lines,
        BLANK,
        *([muted(f"For all the work: aitboard review {task.id} --whole")] if review.shown_since else []),
        muted(f"To land exactly this: aitboard review {task.id} --land {review.work.tree[:_SHORT_TREE]}"),
    ]


def _review_json(review: WorkReview) -> dict[str, object]:
    check = review.status.check
    tests = check and {
        "state": "error" if check.run.outcome in (RunOutcome.NO_COMMAND, RunOutcome.UNTRUSTED) else check.run.outcome,
        "stale": review.status.stale,
        "command": check.command,
        "cause": check.run.cause or None,
        "output": check.run.lines,
    }
    files = [
        {
            "path": file.path,
            "old_path": file.old_path or None,
            "kind": file.kind.name.lower(),
            "added": file.added,
            "removed": file.removed,
            "uncommitted": file.uncommitted,
            "unread": file.unread or None,
            "outside_plan": None if review.outside_plan is None else review.is_outside_plan(file.path),
        }
        for file in review.files
    ]
    return {
        "task": review.task.id,
        "base": review.base,
        "tree": review.work.tree,
        "summary": review.summary,
        "tests": tests,
        "files": files,
        "comments": [asdict(comment) for comment in review.comments],
        "changed_since_review": review.since and [file.path for file in review.since.files],
        "earlier_comments": [
            {"round": each.round, "path": each.path, "line": each.line, "text": each.sent.text, "changed": each.changed}
            for each in review.earlier
        ],
    }
