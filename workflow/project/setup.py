"""Setting a repository up. Nothing that is already there is changed."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from ...store.errors import Refused
from ...store.formats.first_files import PROJECT_CONFIG, USER_CONFIG, add_setting, write_first_files
from ...store.formats.nodes import one_line
from ...store.formats.settings import read_settings
from ...store.layout import DATA_BRANCH, DATA_WORKTREE, PLANS, TASKS, WORKTREES
from ...store.project import Project
from ...store.state import locks
from ...store.styled_text import BLANK, Tone, line
from ...store.vcs.shared import id_counter
from ...store.vcs.shared.branch import BranchEdit, SharedBranch
from ...store.vcs.shared.data_branch import has_data_branch, link_data_branch, start_data_branch
from ..asking import NO, YES, Asker, Choice, Question, Topic
from ..worktree.proposals import propose_commands


class SetupKind(Enum):
    WROTE = "wrote {}"
    LINKED = f"checked out {{}} in {DATA_WORKTREE}/ and linked {TASKS}/ and {PLANS}/ to it"
    PUBLISHED = "published the branch {}"
    SET_COMMAND = "set {}"
    PROPOSED_COMMAND = f"proposes for {PROJECT_CONFIG}: {{}}"
    PLACED_WORKTREES = f"set worktree_dir to {{}} in {USER_CONFIG}"


@dataclass(frozen=True, slots=True)
class SetupStep:
    """One thing that `init` did, and the file, branch or folder that it did it to."""

    kind: SetupKind
    name: str

    def __str__(self) -> str:
        return self.kind.value.format(self.name)


def offer_and_init(
    project: Project, asker: Asker, *, shared: bool, data_branch: bool = False, worktree_dir: str = ""
) -> list[SetupStep]:
    """Set the project up. A new one is first asked where its tasks and its worktrees should live."""
    done: list[SetupStep] = []
    if not project.tasks_folder.exists() and not has_data_branch(project):
        data_branch = data_branch or asker.ask(_layout_question(project)) == YES
        beside = f"../{project.name}-worktrees"
        worktree_dir = worktree_dir or (beside if asker.ask(_worktree_question(beside)) == YES else "")
    elif (project.root / PROJECT_CONFIG).exists() and (commands := missing_commands(project)):
        lines = [line("Only tested work lands by itself. Each command is confirmed before it first runs."), BLANK]
        lines += [line((f"{key}: ", Tone.MUTED), command, indent=2) for key, command in commands.items()]
        choices = [Choice(YES, "Use these commands", f"they go into {PROJECT_CONFIG}"), Choice(NO, "Not now")]
        if asker.ask(Question(Topic.COMMANDS, "How is this project tested?", lines, choices, unattended=NO)) == YES:
            done = _set_commands(project, commands)
    return done + init(project, shared=shared, data_branch=data_branch, worktree_dir=worktree_dir)


def missing_commands(project: Project) -> dict[str, str]:
    """Return what the project's own files suggest for the set-up and the tests, if it has no test command yet."""
    settings = read_settings(project)
    proposed = {} if settings.test_command or settings.problems else propose_commands(project.root).settings
    return {key: command for key, command in proposed.items() if not getattr(settings, key)}


def _set_commands(project: Project, commands: Mapping[str, str]) -> list[SetupStep]:
    for key, command in commands.items():
        add_setting(project, PROJECT_CONFIG, key, command)
    return [SetupStep(SetupKind.SET_COMMAND, f"{key}: {command}") for key, command in commands.items()]


def _layout_question(project: Project) -> Question:
    lines = [line("aitboard makes up to four small commits for each task. A protected branch refuses them.")]
    advice = "recommended, as this project has a remote" if project.git.remote() else "your own branch gets only code"
    choices = [
        Choice(NO, "Beside the code", f"{TASKS}/ is a plain folder on your branch"),
        Choice(YES, "On a branch of their own", f"{DATA_BRANCH}; {advice}"),
    ]
    return Question(Topic.LAYOUT, "Where should tasks live?", lines, choices, unattended=NO)


def _worktree_question(beside: str) -> Question:
    lines = [line("Each agent gets a worktree, its own copy of the code. Test runners and linters may find it there.")]
    choices = [Choice(NO, "Inside the checkout", f"{WORKTREES}/"), Choice(YES, "Outside the checkout", f"{beside}/")]
    return Question(Topic.WORKTREE_PLACE, "Where should agents work?", lines, choices, unattended=NO)


def init(
    project: Project,
    *,
    shared: bool,
    data_branch: bool = False,
    worktree_dir: str = "",
    commands: Mapping[str, str] | None = None,
) -> list[SetupStep]:
    """Add whatever the project lacks, and return what was done. Without `commands`, they come from its files."""
    placed = read_settings(project).worktree_dir
    if worktree_dir and placed not in ("", worktree_dir):
        raise Refused(f"worktree_dir is already {placed}: change it in the settings")
    done: list[SetupStep] = []
    starting = data_branch and not has_data_branch(project)
    if starting:
        start_data_branch(project)
    # A fresh clone of a project that keeps its tasks on their own branch has no task folder until this.
    if starting or (not project.tasks_folder.exists() and has_data_branch(project)):
        link_data_branch(project)
        done.append(SetupStep(SetupKind.LINKED, DATA_BRANCH))
    written, were_chosen = write_first_files(project), commands is not None
    commands = missing_commands(project) if commands is None else commands
    done += (SetupStep(SetupKind.WROTE, path) for path in written)
    if were_chosen or PROJECT_CONFIG in written:
        done += _set_commands(project, commands)
    else:
        done += (SetupStep(SetupKind.PROPOSED_COMMAND, f"{key}: {one_line(text)}") for key, text in commands.items())
    if worktree_dir and not placed:
        add_setting(project, USER_CONFIG, "worktree_dir", worktree_dir)
        done.append(SetupStep(SetupKind.PLACED_WORKTREES, worktree_dir))
    if shared:
        branches: dict[str, BranchEdit] = {locks.BRANCH: {}, id_counter.BRANCH: id_counter.first_counter(project)}
        for name, first in branches.items():
            if SharedBranch(project, name).publish(first):
                done.append(SetupStep(SetupKind.PUBLISHED, f"{name} on {project.git.remote()}"))
    return done
