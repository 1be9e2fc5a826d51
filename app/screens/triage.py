"""The triage screen lists the stale tasks, the worst first, and takes one key to decide about each."""

import operator
from collections.abc import Callable, Sequence

from textual.containers import Container
from textual.widget import Widget

from ...checks.staleness.opinions import opinion_lines, rewrite_lines
from ...checks.staleness.result import StaleGrade
from ...store.errors import Refused, explain
from ...store.styled_text import BLANK, Line, Span, Tone, line, muted
from ...store.text import count
from ...styles import stylesheet
from ...widgets.lines import LinesView
from ...widgets.paint import content, joined
from ...widgets.triage_lines import evidence_lines, list_rows, task_lines
from ...workflow.asking import NO, YES, Asker, Choice, Question, Topic
from ...workflow.backlog.rewriting import apply_rewrite, moves_in, propose_rewrite, rewrite_question
from ...workflow.triage import rulings
from ...workflow.triage.audit import accept_rewrites, audit, reject_rewrites
from ...workflow.triage.worklist import TriageItem, read_worklist
from ..controller import BoardController
from ..keys import TRIAGE
from .dialogs import PromptDialog, QuestionDialog
from .page import Page

_THREE_COLUMNS_FROM = 170
_REJECT = "reject"


class TriageScreen(Page):
    KEYS = TRIAGE
    CSS_PATH = stylesheet("triage")

    def __init__(self, controller: BoardController) -> None:
        super().__init__()
        self._controller = controller
        self._list = LinesView(id="worklist", classes="framed", wraps=False, is_list=True)
        self._task_view = LinesView(id="described", classes="framed")
        self._evidence = LinesView(id="evidence", classes="framed")
        self._items: dict[str, TriageItem] = {}
        self._marks: set[str] = set()
        # A decided task leaves the list at once, so that the next key is for the next task.
        self._decided: dict[str, TriageItem] = {}
        self._shows_all = False
        self._shown: TriageItem | None = None
        self._laid_out: tuple[list[TriageItem], set[str], int] | None = None
        self._read_for: tuple[object, ...] = None, None, None
        self._reading, self._has_read, self._failure = False, False, ""

    def parts(self) -> Sequence[Widget]:
        return [Container(self._list, Container(self._task_view, self._evidence, id="case"), id="triage")]

    def on_mount(self) -> None:
        self.set_focus(self._list)

    def on_resize(self) -> None:
        self.set_class(self.size.width >= _THREE_COLUMNS_FROM, "-three-columns")
        self.call_after_refresh(self.follow)

    @property
    def subject(self) -> str | None:
        target = self._list.target
        return target if isinstance(target, str) else None

    @property
    def marked(self) -> Sequence[str]:
        return [item.task.id for item in self._listed() if item.task.id in self._marks]

    def title_spans(self) -> Sequence[Span]:
        items = self._listed()
        grades = [item.result.grade for item in items if not item.redundancy.looks_done]
        counts = (
            (grades.count(StaleGrade.BROKEN), "stale", Tone.BAD),
            (grades.count(StaleGrade.DRIFTED), "may be stale", Tone.WARN),
            (done := len(items) - len(grades), "looks done" if done == 1 else "look done", Tone.WARN),
        )
        return joined([("Triage", Tone.STRONG), *((f"{n} {words}", tone) for n, words, tone in counts if n)])

    def offered(self) -> Sequence[str | tuple[str, str]]:
        view = "show_sound", "only stale" if self._shows_all else "show all"
        if self._shown is None:
            return ["undo", view]
        opinion = self._shown.opinion
        rewrite = ["review_rewrite"] if (opinion and opinion.rewrite) or moves_in(self._shown.result) else []
        decisions = ["keep_valid", "edit", "postpone_stale", "close_obsolete", "mark_stale", "undo", "audit_stale"]
        done = [("review", "see why"), "close_done"] if self._shown.redundancy.looks_done else []
        return [*done, *rewrite, *decisions, "mark_alike", view, "next_part"]

    def follow(self) -> None:
        self._read_again()
        listed, width = self._listed(), self._list.scrollable_content_region.width - 2
        if not listed or (listed, self._marks, width) != self._laid_out:  # Moving the cursor changes no row.
            self._laid_out = listed, set(self._marks), width
            self._list.show(list_rows(listed, self._marks, width) or [self._why_empty()])
        marks = f" · {len(self.marked)} marked" if self.marked else "", Tone.ACCENT
        self._list.border_title = content(("Waiting tasks" if self._shows_all else "Stale tasks", Tone.STRONG), marks)
        self._show_item(self._items.get(self.subject or ""))
        super().follow()

    def _listed(self) -> list[TriageItem]:
        items = (item for id, item in self._items.items() if id not in self._decided)
        return [item for item in items if self._shows_all or item.is_doubtful]

    def _why_empty(self) -> Line:
        state = self.board.state
        if self._failure:
            return line((self._failure, Tone.BAD))
        waiting = rulings.awaits_triage(state.snapshot)
        if not self._has_read or state.redundant is None or any(task.id not in state.grades for task in waiting):
            return muted("Comparing each task with the code. The first time, this takes a while…")
        unknown = sum(task.id not in self._items or bool(self._items[task.id].result.reason) for task in waiting)
        rest = f" {count(unknown, 'task')} could not be checked." if unknown else ""
        return line(("No waiting task is known to be stale.", Tone.GOOD), (rest, Tone.MUTED))

    def _show_item(self, item: TriageItem | None) -> None:
        if item == self._shown and item is not None:
            return
        another = not (item and self._shown and item.task.id == self._shown.task.id)
        self._shown = item
        name = f" t{item.task.id}" if item else "", Tone.MUTED
        checked = f" at {item.result.checked[:7]}" if item and item.result.checked else "", Tone.MUTED
        self._task_view.border_title = content(("Task", Tone.STRONG), name)
        self._evidence.border_title = content(("Evidence", Tone.STRONG), checked)
        rewrite_key = self.board.key_names.written("review_rewrite")
        self._task_view.show(task_lines(item) if item else [], from_top=another)
        self._evidence.show(evidence_lines(item, rewrite_key) if item else [], from_top=another)

    def _read_again(self) -> None:
        """Read the list off the event loop whenever the project or the board's grades have changed."""
        state, earlier = self.board.state, self._items
        snapshot, facts = state.snapshot, (state.snapshot, state.grades, state.redundant)
        if self._reading or not snapshot.complete or all(map(operator.is_, facts, self._read_for)):
            return
        self._read_for, self._reading = facts, True

        def read(_: Asker) -> tuple[dict[str, TriageItem], str]:
            try:
                return read_worklist(self._controller.context, snapshot, earlier, state.all_redundant()), ""
            except (Refused, OSError) as error:
                return {}, explain(error)

        self._controller.jobs.look(read, self._take_list)

    def _take_list(self, read: tuple[dict[str, TriageItem], str]) -> None:
        (self._items, self._failure), self._reading, self._has_read = read, False, True
        self._decided = {id: item for id, item in self._decided.items() if self._items.get(id) == item}

    def on_lines_view_highlighted(self) -> None:
        self.follow()

    async def on_lines_view_opened(self, message: LinesView.Opened) -> None:
        if isinstance(message.target, str):
            self.set_focus(self._evidence)

    async def action_act(self, action: str) -> None:
        if action == "undo":
            self._list_again()
        await super().action_act(action)
        if action == "close_done":
            self._marks.clear()

    def _chosen(self) -> list[TriageItem]:
        """Return the marked tasks or, with no marks, the selected one."""
        chosen = [self._items[id] for id in self.marked or [self.subject] if id in self._items]
        self.board.say("" if chosen else "No task is selected.")
        return chosen

    def _list_again(self) -> None:
        self._decided.clear()

    def _decide(self, items: Sequence[TriageItem], work: Callable[[Asker], object]) -> None:
        def decide(asker: Asker) -> object:
            try:
                return work(asker)
            except Exception:
                self.board.call_later(self._list_again)
                raise

        if items:
            self._decided |= {item.task.id: item for item in items if item.is_doubtful}
            self._marks.clear()
            self._controller.jobs.in_order(decide)
            self.set_focus(self._list)
            self.follow()

    def action_keep_valid(self) -> None:
        items = self._chosen()
        self._decide(items, lambda asker: rulings.keep(self._controller.context, asker, [i.result for i in items]))

    def action_postpone_stale(self) -> None:
        items = self._chosen()
        self._decide(items, lambda asker: rulings.postpone(self._controller.context, asker, [i.task.id for i in items]))

    async def action_close_obsolete(self) -> None:
        if not (items := self._chosen()):
            return
        own = {item.task.id: item.closing_reason for item in items}

        def close(typed: str | None) -> None:
            if typed is not None:
                reasons = dict.fromkeys(own, typed) if typed.strip() or len(own) == 1 else own
                self._decide(items, lambda asker: rulings.close_as_obsolete(self._controller.context, asker, reasons))

        title = f"Closing {rulings.task_list(list(own))} as obsolete"
        if len(items) == 1:
            dialog = PromptDialog(
                title, "Why? The reason goes into the task, which is archived.", items[0].closing_reason
            )
        else:
            dialog = PromptDialog(title, "Why? With no text, each task gets its own weightiest finding as the reason.")
        self._controller.open(dialog, close)
        await self._controller.opened()

    def action_mark_stale(self) -> None:
        if self.subject:
            self._marks ^= {self.subject}
            self._list.action_go_down()
            self.follow()

    def action_mark_alike(self) -> None:
        cause = self._shown and self._shown.cause
        self._marks = set() if self.marked else {item.task.id for item in self._listed() if item.cause == cause}
        self.follow()

    def action_show_sound(self) -> None:
        self._shows_all = not self._shows_all
        self.follow()

    def action_audit_stale(self) -> None:
        ids = [item.task.id for item in self._chosen()]

        def work(asker: Asker) -> None:
            for outcome in audit(self._controller.context, asker, ids):
                if outcome.problem:
                    asker.note(f"No verdict was stored for t{outcome.task}: {outcome.problem}", Tone.WARN)
                elif outcome.opinion:
                    when = "was audited before, and nothing has changed" if outcome.reused else "has been audited"
                    asker.note(f"t{outcome.task} {when}. The agent says: {outcome.opinion.verdict}.")

        if ids:
            self._controller.jobs.run("Auditing", work)

    def _rewrite_to_follow_moves(self, item: TriageItem) -> None:
        context, snapshot = self._controller.context, self.board.state.snapshot

        def work(asker: Asker) -> str:
            if (rewrite := propose_rewrite(snapshot, item.task, item.result)) is None:
                return f"t{item.task.id} does not spell out what moved, so it needs an edit by hand."
            return apply_rewrite(context, asker, rewrite) if asker.ask(rewrite_question(rewrite)) == YES else ""

        self._controller.jobs.run(f"Rewriting t{item.task.id}", work, task=item.task.id)

    async def action_review_rewrite(self) -> None:
        item = self._shown
        if item and moves_in(item.result) and not (item.opinion and item.opinion.rewrite):
            return self._rewrite_to_follow_moves(item)
        if not (item and item.opinion and item.opinion.rewrite):
            self.board.say(f"No rewrite is proposed. {self.board.key_names.written('audit_stale')} asks an agent.")
            return
        context, ids = self._controller.context, [item.task.id]

        def answered(answer: str | None) -> None:
            if answer == YES:
                self._decide([item], lambda asker: accept_rewrites(context, asker, ids))
            elif answer == _REJECT:
                self._controller.jobs.in_order(lambda asker: reject_rewrites(context, asker, ids))

        choices = [
            Choice(YES, "Accept", "it replaces the description"),
            Choice(_REJECT, "Reject", "the task stays as written"),
            Choice(NO, "Not now"),
        ]
        lines, diff = [*opinion_lines(item.opinion), BLANK], rewrite_lines(item.opinion, item.description)
        question = Question(Topic.MENU, f"The proposed rewrite of t{item.task.id}", lines, choices, more=diff)
        self._controller.open(QuestionDialog(question), answered)
        await self._controller.opened()
