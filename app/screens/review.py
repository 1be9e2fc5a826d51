"""The review of one task's work: its files, their diffs, the agent's summary, the tests and the comments."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from textual.containers import Container
from textual.widget import Widget

from ...store.errors import Refused
from ...store.state.reviews import Comment
from ...store.state.test_runs import RunOutcome
from ...store.styled_text import BLANK, Line, Span, Tone, line, muted
from ...store.text import count
from ...store.vcs.history.diffs import ChangedFile
from ...styles import stylesheet
from ...widgets.bars import Bar
from ...widgets.diff import ColouredDiff, DiffView, coloured
from ...widgets.lines import LinesView
from ...widgets.paint import content, paint_of, width_of
from ...workflow.asking import Asker
from ...workflow.land.result import Landing, LandingOutcome
from ...workflow.review import feedback, wording
from ...workflow.review.accepting import land_reviewed
from ...workflow.review.reading import WorkReview, file_rows, file_versions, read_review, with_latest_notes
from ...workflow.review.testing import start_tests
from ...workflow.worktree.diffs import task_changes
from ...workflow.worktree.trial import confirm_commands
from ..controller import BoardController
from ..keys import REVIEW
from .dialogs import TextDialog
from .page import Page
from .reader import ReaderScreen

_POLL_SECONDS = 2
_OUTPUT_SHOWN = 12
_SETTLED = (RunOutcome.RUNNING, RunOutcome.PASSED, RunOutcome.FAILED, RunOutcome.CONFLICT)
_NO_DIFF = ColouredDiff()


class ReviewScreen(Page):
    """The screen keeps to the tree that it first read. Newer work is announced, and shown only when asked for."""

    KEYS = REVIEW
    CSS_PATH = stylesheet("review")

    def __init__(self, controller: BoardController, review: WorkReview) -> None:
        super().__init__()
        self._controller, self._review, self._id_under_review = controller, review, review.task.id
        self._diffs: dict[str, ColouredDiff] = {}
        self._outdated = self._polling = False
        self._edits = 0  # A poll that began before an edit must not bring the old comments back.
        self._facts = Bar()
        self._files = LinesView(id="changed", classes="framed", wraps=False, is_list=True)
        self._about = LinesView(id="about", classes="framed")
        self._diff = DiffView(id="diff", classes="framed")

    def parts(self) -> Sequence[Widget]:
        return self._facts, Container(Container(self._files, self._about, id="beside"), self._diff, id="review")

    def on_mount(self) -> None:
        self.set_focus(self._files)
        self.follow()
        self.set_interval(_POLL_SECONDS, self._poll)

    def on_resize(self) -> None:
        self.call_after_refresh(self.follow)

    @property
    def subject(self) -> str:
        return self._id_under_review

    @property
    def _file(self) -> ChangedFile | None:
        return next((file for file in self._review.shown_files if file.path == self._files.target), None)

    def title_spans(self) -> Sequence[Span]:
        return [("Review ", Tone.STRONG), (f"t{self.subject} ", Tone.ACCENT), (self._review.task.title, Tone.PLAIN)]

    def offered(self) -> Sequence[str | tuple[str, str]]:
        review = self._review
        keys: list[str | tuple[str, str]] = ["reload_review"] if self._outdated else []
        step = "send failure" if review.status.failed else "send comments" if review.comments else "land"
        keys += [("review_step", step), *(["test_output"] if review.status.failed else []), "comment"]
        keys += [("whole_diff", "only what is new" if review.whole else "whole diff")] if review.since else []
        keys += ["drop_comment"] if self._comment_here() else []
        has_command = not review.untested or review.untested.outcome is not RunOutcome.NO_COMMAND
        keys += ["run_tests"] if review.status.outcome not in _SETTLED and has_command else []
        return [*keys, "next_change", "next_file", "next_part", "comment_on_all", "jump"]

    def follow(self) -> None:
        review = self._review
        reload = self.board.key_names.written("reload_review")
        unsent = f"{count(len(review.comments), 'comment')} to send · " if review.comments else ""
        outdated: list[Span] = [(f"The work has changed since this was read: {reload} shows it", Tone.WARN)]
        self._facts.show(
            outdated if self._outdated else wording.totals(review), [(unsent, Tone.WARN), review.status.label]
        )
        self.set_class(review.status.failed, "-failed")
        self._files.show([self._file_line(file) for file in review.shown_files] or [muted("No file has changed.")])
        self._about.show(self._about_lines())
        file, files = self._file, review.shown_files
        place = f" {files.index(file) + 1} of {len(files)}" if file else ""
        self._files.border_title = content(("Files", Tone.STRONG), (place, Tone.MUTED))
        self._about.border_title = content(("Summary", Tone.STRONG))
        self._diff.border_title = content((file.path, Tone.STRONG), *wording.file_facts(review, file)) if file else None
        self._show_diff(file)
        super().follow()

    def _file_line(self, file: ChangedFile) -> Line:
        comments = len(self._review.comments_on(file.path))
        outside: Span = ("! " if self._review.is_outside_plan(file.path) else "  ", Tone.WARN)
        ending: list[Span] = [
            (f" »{comments}" if comments else "", Tone.WARN),
            *([(" not read", Tone.MUTED)] if file.unread else wording.line_counts(file.added, file.removed)),
        ]
        room = max(8, (self._files.size.width or 40) - 6 - width_of(ending))
        # A path is cut at its start, since its end tells more.
        folder, slash, name = (file.path if len(file.path) <= room else f"…{file.path[1 - room :]}").rpartition("/")
        path: list[Span] = [(folder + slash, Tone.MUTED), (name, Tone.PLAIN)]
        gap = " " * (room - width_of(path))
        return line(wording.KIND_MARKS[file.kind], outside, *path, gap, *ending, target=file.path)

    def _comments_without_file(self) -> list[Comment]:
        """Return the comments on the whole change, and those on files that the work no longer changes."""
        shown = {file.path for file in self._review.shown_files}
        return [comment for comment in self._review.comments if comment.path not in shown]

    def _about_lines(self) -> list[Line]:
        review = self._review
        others = wording.comment_lines(self._comments_without_file(), with_place=True)
        others = [*wording.earlier_elsewhere(review, {file.path for file in review.shown_files}), *others]
        room = min(_OUTPUT_SHOWN, max(3, (self._about.size.height or _OUTPUT_SHOWN) - 3))
        parts = [wording.summary_lines(review), [wording.status_line(review), *wording.failure_lines(review, room)]]
        first, second = parts[::-1] if review.status.failed else parts
        return [*first, BLANK, *second, *([BLANK, *others] if others else [])]

    def _show_diff(self, file: ChangedFile | None) -> None:
        if file is None:
            self._diff.show(_NO_DIFF, ())
            return
        review, diffs, context = self._review, self._diffs, self._controller.context
        if file.path not in diffs:
            diffs[file.path], dark = _NO_DIFF, paint_of(self).dark

            def read(_: Asker) -> ColouredDiff:
                rows, versions = file_rows(context, review, file), file_versions(context, review, file)
                return coloured(file.path, rows, versions, dark=dark)

            def keep(diff: ColouredDiff) -> None:
                diffs[file.path] = diff

            self._controller.jobs.look(read, keep)
        diff = diffs[file.path]
        if file.unread:
            notice = f"It is named, and not read: {file.unread}."
        else:
            notice = "Reading…" if diff is _NO_DIFF else "" if diff.rows else "No line of it has changed."
        self._diff.show(diff, review.comments_on(file.path), notice)

    def _poll(self) -> None:
        if self._polling or not self.is_current:
            return
        self._polling = True
        context, review, edits = self._controller.context, self._review, self._edits

        def read(_: Asker) -> tuple[WorkReview, bool]:
            snapshot = self._controller.snapshot
            with suppress(Refused, OSError):  # A worktree that cannot be read just now is not the one that is shown.
                outdated = task_changes(context, snapshot, self.subject).tree != review.work.tree
                return with_latest_notes(context, snapshot, review), outdated
            return review, True

        def take(found: tuple[WorkReview, bool]) -> None:
            self._polling = False
            if edits == self._edits:
                self._review, self._outdated = found

        self._controller.jobs.look(read, take)

    def on_lines_view_highlighted(self) -> None:
        self.follow()

    def on_diff_view_moved(self) -> None:
        super().follow()

    async def on_diff_view_chosen(self) -> None:
        await self.action_comment()

    async def on_lines_view_opened(self, message: LinesView.Opened) -> None:
        message.prevent_default()
        self.action_to_diff()

    def action_to_files(self) -> None:
        self.set_focus(self._files)
        self.follow()

    def action_to_diff(self) -> None:
        self.set_focus(self._diff)
        self.follow()

    def action_next_part(self) -> None:
        parts = (self._files, self._diff, self._about, self._files)
        self.set_focus(next((after for part, after in pairwise(parts) if part is self.focused), self._files))
        self.follow()

    def action_next_file(self) -> None:
        self._files.action_go_down()
        self.follow()

    def action_previous_file(self) -> None:
        self._files.action_go_up()
        self.follow()

    def action_next_change(self) -> None:
        if self.focused is self._diff and not self._diff.step_to_change(1):
            self.action_next_file()
        self.action_to_diff()

    def action_previous_change(self) -> None:
        if self.focused is self._diff and not self._diff.step_to_change(-1):
            self.action_previous_file()
        self.action_to_diff()

    def _comment_here(self) -> Comment | None:
        if self.focused is self._diff:
            return self._diff.comment
        if self._file and self.focused is self._files:
            return self._comment_on_whole(self._file.path)
        return next(iter(self._comments_without_file()), None)

    def _comment_on_whole(self, path: str) -> Comment | None:
        return next((comment for comment in self._review.comments_on(path) if not comment.line), None)

    async def action_comment(self) -> None:
        file, row = self._file, self._diff.row if self.focused is self._diff else None
        path = file.path if file and self.focused is not self._about else ""
        old = self._comment_here()
        await self._edit(row.comment(path, "") if row and row.number else old or Comment(path, 0, ""), old)

    async def action_comment_on_all(self) -> None:
        await self._edit(Comment("", 0, ""), self._comment_on_whole(""))

    async def _edit(self, blank: Comment, old: Comment | None) -> None:
        def typed(text: str | None) -> None:
            if text is not None:
                self._keep(replace(blank, text=text), old)

        hint = blank.code.strip()[:200] or "It is kept until you send the comments."
        self._controller.open(TextDialog(f"On {feedback.comment_place(blank)}", hint, old.text if old else ""), typed)
        await self._controller.opened()

    def action_drop_comment(self) -> None:
        if old := self._comment_here():
            self._keep(replace(old, text=""), old)
        else:
            self.board.say("There is no comment here.")

    def _keep(self, comment: Comment, old: Comment | None) -> None:
        # The write is one small file, and the next key may already send it, so it is not left to a thread.
        try:
            comments = feedback.keep_comment(self._controller.context, self._review.work, comment, old)
        except Refused as error:
            self.board.say(f"The comment is not kept: {error}. It was: {comment.text}", Tone.BAD)
            return
        self._review, self._edits = replace(self._review, comments=comments), self._edits + 1
        self.follow()

    def _leave_with(self, text: str) -> None:
        self.board.say(text)
        if self.is_active:
            self.dismiss()

    def action_whole_diff(self) -> None:
        if self._review.since is None:
            self.board.say("This is the first round, so the whole diff is shown.")
            return
        self._review, self._diffs = replace(self._review, whole=not self._review.whole), {}
        self._edits += 1
        self.follow()

    def action_review_step(self) -> None:
        if self._review.status.failed:
            self.action_send_failure()
        elif self._review.comments:
            self.action_send_comments()
        else:
            self.action_land_reviewed()

    def action_send_comments(self) -> None:
        if not self._review.comments:
            self.board.say(f"There is nothing to send: {self.board.key_names.written('comment')} writes a comment.")
            return
        self._controller.jobs.run(
            f"Sending comments to t{self.subject}",
            lambda asker: wording.sent_back_text(feedback.send_comments(self._controller.context, asker, self.subject)),
            self._leave_with,
        )

    def action_send_failure(self) -> None:
        if not self._review.status.failed:
            self.board.say(f"There is no failure to send: {self._review.status.label[0]}.")
            return
        self._controller.jobs.run(
            f"Sending the failure to t{self.subject}",
            lambda asker: wording.sent_back_text(feedback.send_failure(self._controller.context, asker, self.subject)),
            self.board.say if self._review.comments else self._leave_with,
        )

    def action_land_reviewed(self) -> None:
        def ended(landing: Landing) -> None:
            (self.board.say if landing.outcome is LandingOutcome.DECLINED else self._leave_with)(str(landing))

        context, review = self._controller.context, self._review
        self._controller.jobs.run(
            f"Landing t{self.subject}", lambda asker: land_reviewed(context, asker, review), ended
        )

    def action_run_tests(self) -> None:
        context = self._controller.context

        def start(asker: Asker) -> None:
            snapshot = context.reader.read()
            if not snapshot.settings.test_command:
                raise Refused("the project has no test_command: set one in project_config.yaml")
            confirm_commands(snapshot, asker)
            start_tests(snapshot, self.subject)

        self._controller.jobs.run(f"Starting the tests of t{self.subject}", start, lambda _: self._poll())

    def action_test_output(self) -> None:
        check = self._review.status.check
        output = [line(text.expandtabs(4)) for text in check.run.lines] if check else []
        lines = [wording.status_line(self._review), BLANK, *(output or [muted("Nothing was printed.")])]
        self._controller.open(ReaderScreen(f"The tests of t{self.subject}", lines))

    def action_reload_review(self) -> None:
        def take(review: WorkReview) -> None:
            review = replace(review, whole=self._review.whole)
            if (review.work.tree, review.earlier) != (self._review.work.tree, self._review.earlier):
                self._diffs = {}
            self._review, self._outdated, self._edits = review, False, self._edits + 1

        context = self._controller.context
        self._controller.jobs.run(
            f"Reading the work of t{self.subject}",
            lambda _: read_review(context, context.reader.read(), self.subject),
            take,
        )
