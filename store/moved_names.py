"""The table of released names that have moved, and the import hook that keeps them working.

A program written against a release still imports each function and class from its old module, and gets the old
behaviour. aitboard's own source uses none of these names. All names here count from `aitboard`.
"""

import sys
from collections.abc import Callable, Sequence
from functools import cache, update_wrapper
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import FunctionType, ModuleType
from typing import Any

MODULES = {
    "app.desk": "app.controller",
    "checks.prose.evidence": "checks.prose.edit_signs",
    "checks.prose.habits": "checks.prose.co_changes",
    "checks.wording": "store.styled_text",
    "store.backlog": "store.formats.backlog",
    "store.cache": "store.state.cache",
    "store.commits": "store.vcs.commits",
    "store.conclusions": "store.formats.conclusions",
    "store.counter": "store.vcs.id_counter",
    "store.diffs": "store.vcs.diffs",
    "store.drift": "store.vcs.drift",
    "store.frontmatter": "store.formats.frontmatter",
    "store.git": "store.vcs.git",
    "store.history": "store.vcs.history",
    "store.ids": "store.formats.ids",
    "store.locks": "store.state.locks",
    "store.merges": "store.vcs.merges",
    "store.nodes": "store.formats.nodes",
    "store.objects": "store.vcs.objects",
    "store.plans": "store.formats.plans",
    "store.processes": "store.state.processes",
    "store.profiles": "store.formats.profiles",
    "store.references": "store.formats.references",
    "store.runs": "store.state.runs",
    "store.scan": "store.formats.scan",
    "store.settings": "store.formats.settings",
    "store.shared_branch": "store.vcs.shared_branch",
    "store.task": "store.formats.task",
    "store.task_merge": "store.formats.task_merge",
    "store.task_writes": "store.formats.task_writes",
    "store.trust": "store.state.trust",
    "store.work": "store.vcs.work",
    "workflow.abort": "workflow.lifecycle.abort",
    "workflow.agents": "workflow.agent.choosing",
    "workflow.approve": "workflow.lifecycle.approve",
    "workflow.archive": "workflow.lifecycle.archive",
    "workflow.brief": "workflow.agent.brief",
    "workflow.browsing": "workflow.tasks.browsing",
    "workflow.changes": "workflow.lifecycle.changes",
    "workflow.claim": "workflow.lifecycle.claim",
    "workflow.conclude": "workflow.tasks.conclude",
    "workflow.create": "workflow.tasks.create",
    "workflow.details": "workflow.tasks.details",
    "workflow.doctor": "workflow.project.doctor",
    "workflow.editing": "workflow.tasks.editing",
    "workflow.kanban.moving": "workflow.kanban.moves",
    "workflow.land": "workflow.lifecycle.land",
    "workflow.launch": "workflow.agent.launch",
    "workflow.locking": "workflow.lifecycle.locking",
    "workflow.opting": "workflow.tasks.opt_in",
    "workflow.panes": "workflow.agent.panes",
    "workflow.pick": "workflow.lifecycle.pick",
    "workflow.pick_questions": "workflow.lifecycle.pick_questions",
    "workflow.preflight": "workflow.lifecycle.preflight",
    "workflow.progress": "workflow.lifecycle.progress",
    "workflow.project_commands": "workflow.project.commands",
    "workflow.recovery": "workflow.lifecycle.recovery",
    "workflow.restart": "workflow.agent.restart",
    "workflow.setup": "workflow.project.setup",
    "workflow.sync": "workflow.project.sync",
    "workflow.talking": "workflow.agent.pane_input",
    "workflow.tmux": "workflow.agent.tmux",
    "workflow.worktrees": "workflow.lifecycle.worktrees",
}
# Names that were changed, or that went to another module than their neighbours did.
NAMES = {
    "app.actions.tasks.archive_task": "app.actions.tasks.archive_tasks",
    "app.actions.tasks.change_labels": "app.actions.field_edits.change_labels",
    "app.actions.tasks.choose_effort": "app.actions.field_edits.choose_effort",
    "app.actions.tasks.choose_priority": "app.actions.field_edits.choose_priority",
    "app.actions.tasks.choose_status": "app.actions.field_edits.choose_status",
    "app.actions.tasks.opt": "app.actions.premise.opt",
    "app.cli.claims.abort_command": "app.cli.landing.abort_command",
    "app.cli.claims.archive_command": "app.cli.landing.archive_command",
    "app.cli.claims.land_command": "app.cli.landing.land_command",
    "app.cli.claims.recover_command": "app.cli.landing.recover_command",
    "app.cli.claims.trust_flag": "app.cli.invocation.trust_flag",
    "app.desk.Desk": "app.controller.BoardController",
    "app.keys.BROWSER": "app.keys.browser.BROWSER",
    "checks.admission.gather.work_of": "store.task_work.work_of",
    "checks.premise.result.Kind": "checks.premise.result.EvidenceKind",
    "checks.prose.evidence.Evidence": "checks.prose.edit_signs.EditSigns",
    "checks.prose.habits.Habits": "checks.prose.co_changes.CoChanges",
    "checks.prose.layout.Line": "checks.prose.layout.ProseLine",
    "checks.prose.resolve.Standing": "checks.prose.resolve.PathStatus",
    "store.history.Span": "store.vcs.history.CommitRange",
    "store.merges.clear_scratch": "store.vcs.scratch.clear_scratch",
    "store.nodes.Kind": "store.formats.nodes.NodeKind",
    "store.objects.Entry": "store.vcs.objects.TreeEntry",
    "store.project.DATA_FOLDERS": "store.formats.layout.DATA_FOLDERS",
    "store.project.is_code": "store.formats.layout.is_code",
    "store.shared_branch.Edit": "store.vcs.shared_branch.BranchEdit",
    "workflow.agents.HOOK_FILE": "workflow.agent.presets.reports.HOOK_FILE",
    "workflow.agents.Preset": "workflow.agent.presets.registry.Preset",
    "workflow.agents.Report": "workflow.agent.presets.interface.HookState",
    "workflow.approve.tell": "workflow.agent.news.tell",
    "workflow.browsing.Source": "workflow.tasks.browsing.SourceFile",
    "workflow.doctor.Finding": "workflow.project.doctor.Diagnosis",
    "workflow.live.state.Report": "workflow.live.state.CheckPanels",
    "workflow.panes.State": "workflow.agent.states.State",
    "workflow.panes.live_state": "workflow.agent.states.live_state",
    "workflow.panes.looks_busy": "workflow.agent.states.looks_busy",
    "workflow.panes.shows_dialog": "workflow.agent.states.shows_dialog",
    "workflow.pick.Options": "workflow.lifecycle.pick_result.PickOptions",
    "workflow.pick.Outcome": "workflow.lifecycle.pick_result.PickOutcome",
    "workflow.restart.run_of": "store.snapshot.run_of",
    "workflow.talking.type_line": "workflow.agent.prompts.type_line",
    "workflow.worktrees.base_branch": "store.snapshot.base_branch",
    "workflow.worktrees.remove": "workflow.lifecycle.removal.remove",
    "workflow.worktrees.tidy": "workflow.lifecycle.removal.tidy",
}
# The old name of a method or attribute, on the class as it is called today.
MEMBERS = {
    "app.board.BoardApp.desk": "controller",
    "store.snapshot.SnapshotReader.glance": "read_tasks_only",
}
# Functions that returned a finished sentence, or a list of them. Today each returns a value whose `str` is that.
SENTENCES = {
    *("workflow.abort.abort", "workflow.abort.finish_release", "workflow.archive.archive"),
    *("workflow.approve.approve", "workflow.approve.request_changes", "workflow.approve.tell"),
    *("workflow.approve.write_approval", "workflow.archive.finish_archive", "workflow.conclude.consult"),
    *("workflow.land.finish_landing", "workflow.land.land", "workflow.opting.adopt", "workflow.opting.opt_out"),
    *("workflow.recovery.recover", "workflow.restart.restart", "workflow.setup.init", "workflow.sync.sync"),
    *(f"workflow.kanban.moving.{name}" for name in ("set_status", "step_priority", "step_status")),
    "workflow.talking.send_line",
}
# Board actions that took one task. Today each takes a list of the marked ones.
ONE_TASK = {
    f"app.actions.tasks.{name}"
    for name in ("archive_task", "change_labels", "choose_effort", "choose_priority", "choose_status")
}
# Constants that the source no longer needs.
CONSTANTS = {"app.demo.agent.DEMO_PID": "AITBOARD_DEMO_PID"}
# The functions of these modules call a parameter by a new name.
PARAMETERS = {
    f"app.actions.{module}": ("desk", "controller") for module in ("agents", "premise", "project", "reading", "tasks")
}

_PACKAGE = "aitboard."
_PATCHED = {
    *(name.rpartition(".")[0] for name in (*NAMES, *CONSTANTS)),
    *(name.rsplit(".", 2)[0] for name in MEMBERS),
    *PARAMETERS,
}


@cache
def _released(module: str, name: str) -> Any:
    """Return what stands in for a name that the table lists."""
    old = f"{module}.{name}"
    if old in CONSTANTS:
        return CONSTANTS[old]
    home, _, new = NAMES.get(old, f"{MODULES.get(module)}.{name}").rpartition(".")
    found = getattr(import_module(_PACKAGE + home), new)
    if old in ONE_TASK:
        return _taking_one_task(found)
    return _returning_sentences(found) if old in SENTENCES else found


def _returning_sentences(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> str | list[str]:
        result: Any = function(*args, **kwargs)
        if type(result) is list:
            return [str(each) for each in result]  # pyright: ignore[reportUnknownVariableType, reportUnknownArgumentType]
        return "" if result is None else str(result)

    return update_wrapper(call, function)


def _taking_one_task(function: Callable[..., None]) -> Callable[..., None]:
    def call(desk: object, task: object) -> None:
        function(desk, [task])

    return call


def _also_taking(function: Callable[..., Any], old: str, new: str) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **{new if key == old else key: value for key, value in kwargs.items()})

    del update_wrapper(call, function).__wrapped__  # Its signature is wider than that of the function.
    return call


def _attribute(name: str) -> property:
    return property(lambda self: getattr(self, name), lambda self, value: setattr(self, name, value))


class _OldModule(ModuleType):
    """It stands for a module that has moved. Reading or setting a name reaches the new module."""

    def _home(self) -> ModuleType:
        return import_module(_PACKAGE + MODULES[self.__name__.removeprefix(_PACKAGE)])

    def __getattr__(self, name: str) -> Any:
        module = self.__name__.removeprefix(_PACKAGE)
        if name == "__all__":
            return [each for each in dir(self) if not each.startswith("_")]
        if f"{module}.{name}" in NAMES or f"{module}.{name}" in SENTENCES:
            return _released(module, name)
        return getattr(self._home(), name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("__"):
            super().__setattr__(name, value)
        else:
            setattr(self._home(), name, value)

    @property
    def __dict__(self) -> dict[str, Any]:  # pyright: ignore[reportIncompatibleVariableOverride]
        """Tools that patch a name look here for the value to put back."""
        return vars(self._home())

    def __dir__(self) -> list[str]:
        start = self.__name__.removeprefix(_PACKAGE) + "."
        return sorted({*dir(self._home()), *(old.removeprefix(start) for old in NAMES if old.startswith(start))})


class _OldModuleLoader(SourceFileLoader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _OldModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


class _PatchingLoader(SourceFileLoader):
    """It loads a module that has kept its place, and then adds the old names to it."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        own, contents = self.name.removeprefix(_PACKAGE), vars(module)

        def missing(name: str) -> Any:
            if f"{own}.{name}" not in NAMES | CONSTANTS:
                raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
            return _released(own, name)

        contents["__getattr__"] = missing
        for old, new in MEMBERS.items():
            home, kind, name = old.rsplit(".", 2)
            if home == own:
                setattr(contents[kind], name, getattr(contents[kind], new, None) or _attribute(new))
        for name, value in list(contents.items()) if own in PARAMETERS else ():
            if isinstance(value, FunctionType) and value.__module__ == self.name and not name.startswith("_"):
                contents[name] = _also_taking(value, *PARAMETERS[own])


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        module = name.removeprefix(_PACKAGE) if name.startswith(_PACKAGE) else ""
        if module in MODULES:
            return ModuleSpec(name, _OldModuleLoader(name, __file__))
        spec = PathFinder.find_spec(name, path) if module in _PATCHED else None
        if spec and spec.origin:
            spec.loader = _PatchingLoader(name, spec.origin)
        return spec


# Each layer's package imports this module, so the hook is in place before any old name is looked for.
sys.meta_path.insert(0, _Finder())
