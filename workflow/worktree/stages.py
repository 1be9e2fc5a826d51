"""Running the project's three commands for a checkout: its set-up, its tests and its teardown."""

import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from ...store.snapshot import Snapshot
from ...store.state import trust
from ..commands import Ran, run_command, with_every_line_checked
from .environment import PYTHON_PATH, return_editable_installs, variables_for

Progress = Callable[[str], None]


class Stage(StrEnum):
    """Each value is the name of the stage's setting."""

    SETUP = "setup_command"
    TEST = "test_command"
    TEARDOWN = "teardown_command"

    def command(self, snapshot: Snapshot) -> str:
        return getattr(snapshot.settings, self.value)

    def may_run(self, snapshot: Snapshot) -> bool:
        command = self.command(snapshot)
        return bool(command) and trust.is_trusted(snapshot.project, self, command)


_SECONDS = {Stage.SETUP: 1800, Stage.TEST: 3600, Stage.TEARDOWN: 600}
_TITLES = {Stage.SETUP: "Running setup_command", Stage.TEST: "Running the tests", Stage.TEARDOWN: "Tearing down"}


@dataclass(frozen=True, slots=True)
class StageRunner:
    snapshot: Snapshot
    folder: Path
    task: str
    log: Path
    progress: Progress | None = None
    low_priority: bool = False
    variables: Mapping[str, str] = field(default_factory=dict[str, str])

    def say(self, text: str) -> None:
        if self.progress:
            self.progress(text)

    def run(self, stage: Stage) -> Ran:
        """Run a command that the user has agreed to."""
        project, command = self.snapshot.project, stage.command(self.snapshot)
        teardown = Stage.TEARDOWN.command(self.snapshot)
        self.say(_TITLES[stage])
        # A command that sets PYTHONPATH for itself must not lose the folder that redirects editable installs.
        command = re.sub(r"(?<!\S)PYTHONPATH=", lambda found: f"{found[0]}{shlex.quote(str(PYTHON_PATH))}:", command)
        try:
            return run_command(
                # A teardown goes on after a line that fails, so that it ends all that it can.
                command if stage is Stage.TEARDOWN else with_every_line_checked(command),
                self.folder,
                {**variables_for(project, self.folder, self.task), **self.variables},
                _SECONDS[stage],
                log=self.log,
                progress=lambda text: self.say(f"{_TITLES[stage]}: {text[:80]}"),
                low_priority=self.low_priority,
                end_leftovers=stage is Stage.TEST and self.folder != project.root and not teardown,
            )
        finally:
            return_editable_installs(project, self.folder)

    def tear_down(self) -> str:
        """Run the teardown, if there is one. Return a sentence if it failed or was not confirmed."""
        return_editable_installs(self.snapshot.project, self.folder)
        if not Stage.TEARDOWN.command(self.snapshot):
            return ""
        if not Stage.TEARDOWN.may_run(self.snapshot):
            return f"{Stage.TEARDOWN} was not confirmed, so it did not run"
        ran = self.run(Stage.TEARDOWN)
        return "" if ran.code == 0 else f"{Stage.TEARDOWN} {ran.ending}; its log is {self.log}"
