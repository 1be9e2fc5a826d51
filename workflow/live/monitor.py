"""The monitor follows a project for the board. Each of its parts keeps some fields of one `LiveState` up to date.

Files wake the project's follower; a new snapshot wakes the panes, the survey and the grades; a survey wakes the checks.
"""

from collections.abc import Callable, Sequence

from ...store.snapshot import Snapshot
from ..context import Context
from .checking import Checking
from .chores import chore_loops
from .examining import Round
from .flight_follower import FlightFollower
from .grading import Grading
from .loops import Loop
from .pane_follower import PaneFollower
from .project_follower import ProjectFollower
from .searching import Searching
from .shared_state import SharedState
from .state import LiveState


class Monitor:
    """`changed` and `notice` are called from background threads."""

    def __init__(
        self, context: Context, first: Snapshot, changed: Callable[[], None], notice: Callable[[str], None]
    ) -> None:
        self._shared = shared = SharedState(context, first, changed, notice)
        self.pacer = shared.pacer
        self._checking = Checking(context, self.pacer, shared.publish)
        self._sweeper = Loop("checks", self._checking.sweep, shared.trouble)
        self._reporter = Loop("panels", self._checking.report, shared.trouble)
        self._grading = Grading(self.pacer, shared.publish, shared.trouble)
        self._searching = Searching(shared, self._report_again)
        self._project = ProjectFollower(shared, self._follow)
        self._flight = FlightFollower(shared, self._begin)
        self._panes = PaneFollower(shared, self._flight.loop.wake)
        self._chores = chore_loops(shared)
        self._parts = (
            *(*self._project.parts, self._panes.loop, *self._flight.parts),
            *(self._sweeper, self._reporter, self._grading.loop, self._searching.loop, *self._chores),
        )

    @property
    def state(self) -> LiveState:
        return self._shared.state

    def start(self) -> None:
        for part in self._parts:
            part.start()

    def stop(self) -> None:
        for part in self._parts:
            part.stop()

    def reread(self) -> None:
        self._project.reread()

    def refresh(self) -> None:
        """Ask the remote, read everything, and run every check again."""
        self._flight.forget()
        self._checking.examiner.forget()
        self._grading.forget()
        self._searching.forget()
        self._project.ask_origin()
        self.reread()

    def look_at(self, near: Sequence[str], on_screen: Sequence[str], *, every_card: bool = False) -> None:
        """Say which cards are by the selection and which are in view, or that a filter needs all of them checked."""
        if (on_screen, every_card) != (self._checking.on_screen, self._checking.every_card):
            self._checking.on_screen = self._grading.on_screen = on_screen
            self._checking.every_card = every_card
            self._sweeper.wake()
        self.report_on(near)

    def report_on(self, near: Sequence[str]) -> None:
        """Have the state's `reports`, which fill the panels, made for these tasks."""
        if near != self._checking.near:
            self._checking.near = near
            self._reporter.wake()

    def follow_pane(self, task: str) -> None:
        self._panes.tail(task)

    def _follow(self, snapshot: Snapshot) -> None:
        for loop in (self._panes.loop, self._flight.loop, *self._chores):
            loop.wake()
        if not snapshot.backlog.unread:
            self._grading.follow(snapshot)
            self._searching.follow(snapshot)

    def _report_again(self) -> None:
        self._checking.index_edition += 1
        self._reporter.wake()

    def _begin(self, round: Round) -> None:
        self._checking.round = round
        self._reporter.wake()
        self._sweeper.wake()
