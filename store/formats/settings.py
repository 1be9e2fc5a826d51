"""The project's settings, with the personal ones over them, and the board's columns."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, TypeVar

from ..errors import FormatError, Refused, explain
from ..files import read_text
from ..layout import METADATA
from ..project import Project
from ..spelling import did_you_mean, meant
from ..text import fold
from .frontmatter import refuse_damage
from .nodes import NULL, Node, NodeKind, parse_json
from .profiles import AIT_PROFILE_KEYS, SHIPPED, Profile, profile_files, profile_names
from .schema import (
    COMMAND,
    FLAG,
    SPACED_TEXT,
    TEXT,
    Kind,
    Setting,
    choice,
    declared,
    parse_settings,
    read_section,
    read_yaml,
    scalar,
)
from .task import MANUAL_VERIFICATION

SHARED_FILE, PERSONAL_FILE, BOARD_FILE = "project_config.yaml", "userconfig.yaml", "board_config.json"
DEFAULT_TYPES = ("bug", "chore", "documentation", "feature", "performance", "refactor", "test", MANUAL_VERIFICATION)
# The keys that the `ait` tools keep in these files.
_AIT_KEYS = frozenset(
    """project codeagent_coauthor_domain verify_build lint_command attachments_gc_grace artifacts doc_update
    learn_skill_authoring_guide last_used_labels shortcuts shortcut_label_case footer_max_rows
    tmux.default_split default_profiles.pickrem default_profiles.pickweb default_profiles.pickn
    gate_command_exit_contract settings topic_sort_mode""".split()  # noqa: SIM905
)
_Content = TypeVar("_Content")


class Theme(StrEnum):
    DARK = "dark"
    LIGHT = "light"


@dataclass(frozen=True, slots=True)
class Column:
    id: str
    title: str
    color: str = ""


def _key_map(node: Node) -> dict[str, str]:
    if node.kind is not NodeKind.MAPPING:
        raise ValueError
    return {key.text.lower(): ",".join(item.value for item in value.items()) for key, value in node.pairs()}


def _columns(node: Node) -> tuple[Column, ...]:
    if node.kind is not NodeKind.LIST:
        raise ValueError
    found: dict[str, Column] = {}
    for item in node.children:
        for key, _ in item.pairs():
            if (wanted := meant(key.text, ("id", "title", "color"))) not in (None, key.text.lower()):
                raise FormatError(f"a column has no {key.text}; did you mean {wanted}?", key.line)
        if not (id := item.get("id").value) or id in found:
            raise FormatError("columns must list objects, each with an id of its own", item.line)
        found[id] = Column(id, item.get("title").value or id, item.get("color").value)
    return tuple(found.values())


@dataclass(frozen=True, slots=True)
class BoardConfig:
    columns: Annotated[
        tuple[Column, ...],
        Setting(
            Kind("a list of objects with an id, a title and a color", _columns),
            "The project's own columns",
            harmless=True,
        ),
    ] = ()
    column_order: Annotated[
        tuple[str, ...],
        Setting(
            Kind("a list of ids", lambda node: tuple(map(scalar, node.items()))),
            "The columns that come first",
            harmless=True,
        ),
    ] = ()

    def ordered(self) -> tuple[Column, ...]:
        by_id = {column.id: column for column in self.columns}
        return tuple(by_id[id] for id in dict.fromkeys([*self.column_order, *by_id]) if id in by_id)


@dataclass(frozen=True, slots=True)
class Settings:
    test_command: Annotated[str, Setting(COMMAND, "Tests the work before it [lands](landing.md)")] = ""
    setup_command: Annotated[str, Setting(COMMAND, "Prepares each new worktree, by an install for example")] = ""
    teardown_command: Annotated[str, Setting(COMMAND, "Undoes the set-up, before a worktree is removed")] = ""
    notify_command: Annotated[str, Setting(COMMAND, "Runs when an [agent](agents.md) comes to need you")] = ""
    resource_command: Annotated[
        str,
        Setting(COMMAND, "May hold a task back before it is implemented, by exit 2", key="resource_admission_command"),
    ] = ""
    agent: Annotated[
        str, Setting(TEXT, "An [agent](agents.md) preset or a command line", unset="the first preset installed")
    ] = ""
    profile: Annotated[
        str, Setting(TEXT, "The [profile](#profiles) in use", key="default_profiles.pick", unset="`default`")
    ] = ""
    worktree_dir: Annotated[str, Setting(TEXT, "Where worktrees go, counted from the checkout", unset="`aiwork`")] = ""
    commit_prefix: Annotated[
        str, Setting(SPACED_TEXT, 'Starts the subject of aitboard\'s own commits, such as `"chore: "`')
    ] = ""
    test_in_flight: Annotated[bool, Setting(FLAG, "Whether finished work in flight is tested together")] = False
    tmux_session: Annotated[
        str,
        Setting(
            TEXT,
            "The session for agents that start outside tmux",
            key="tmux.default_session",
            unset="the project's name",
            harmless=True,
        ),
    ] = ""
    email: Annotated[str, Setting(TEXT, "Your name in locks", unset="git's `user.email`")] = ""
    theme: Annotated[str, Setting(choice(Theme), "The board's colours", unset="the last one chosen", harmless=True)] = (
        ""
    )
    keys: Annotated[
        Mapping[str, str],
        Setting(
            Kind("`id: key` lines", _key_map, show=lambda keys: ", ".join(keys)),
            "The [key map](keys.md#remapping), in `userconfig.yaml` only",
            harmless=True,
        ),
    ] = field(default_factory=dict[str, str])

    pick_agent: str = ""  # The preset and the model from codeagent_config.json.
    pick_model: str = ""
    columns: tuple[Column, ...] = ()
    types: tuple[str, ...] = DEFAULT_TYPES
    labels: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()  # Every mistake, with its file and line.
    blocker: str = ""  # A mistake whose default could skip a hook, a test or a question.
    unknown: tuple[str, ...] = ()  # Keys that neither aitboard nor the `ait` tools know, with their places.
    places: Mapping[str, str] = field(default_factory=dict[str, str], compare=False)  # `file:line`, by field.

    def require_sound(self) -> None:
        if self.blocker:
            raise Refused(f"{self.blocker}{'' if self.blocker.endswith('?') else '.'} Fix that file first")


def settings_in_use(settings: Settings) -> dict[str, str]:
    """Return each setting that a file sets, as `key: value`, with the place that sets it."""
    return {
        f"{setting.key}: {setting.kind.show(getattr(settings, name))}": settings.places[name]
        for name, setting in declared(Settings).items()
        if name in settings.places
    }


def commands_in_use(settings: Settings) -> dict[str, str]:
    """Return the project's commands that are set, by their keys."""
    names = {name: setting.key for name, setting in declared(Settings).items() if setting.kind is COMMAND}
    return {key: command for name, key in names.items() if (command := getattr(settings, name))}


def read_settings(project: Project) -> Settings:
    reader = _Reader(project.metadata)
    values = reader.section(Settings, SHARED_FILE)
    if values.pop("keys", None):
        reader.problems.append(f"{reader.places.pop('keys')}: keys is personal: move it to {PERSONAL_FILE}")
    values |= reader.section(Settings, PERSONAL_FILE)
    pick_agent, pick_model = reader.pick_default()
    return Settings(
        **values,
        pick_agent=pick_agent,
        pick_model=pick_model,
        columns=BoardConfig(**reader.section(BoardConfig, BOARD_FILE)).ordered(),
        types=tuple(map(fold, reader.load("task_types.txt", _lines, (), harmless=True))) or DEFAULT_TYPES,
        labels=reader.load("labels.txt", _lines, (), harmless=True),
        problems=tuple(reader.problems),
        blocker=reader.blocker,
        unknown=tuple(reader.unknown),
        places=reader.places,
    )


def _lines(path: Path) -> tuple[str, ...]:
    text = unicodedata.normalize("NFC", read_text(path, follow=True))
    refuse_damage(text)
    lines = (line.strip() for line in text.splitlines())
    return tuple(dict.fromkeys(line for line in lines if line and not line.startswith("#")))


def _json(path: Path) -> Node:
    return parse_json(read_text(path, follow=True))


class _Reader:
    """Reads the files in `metadata/`. A missing one is empty; a broken one is empty and noted."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.problems: list[str] = []
        self.unknown: list[str] = []
        self.places: dict[str, str] = {}
        self.blocker = ""

    def _note(self, name: str, error: FormatError, *, harmless: bool) -> None:
        self.problems.append(str(error.at(f"{METADATA}/{name}")))
        if not harmless and not self.blocker:
            self.blocker = self.problems[-1]

    def load(self, name: str, read: Callable[[Path], _Content], empty: _Content, *, harmless: bool = False) -> _Content:
        try:
            return read(self._folder / name)
        except (FileNotFoundError, NotADirectoryError):
            if name.endswith(".yaml") and (self._folder / (other := name.replace(".yaml", ".yml"))).exists():
                self._note(
                    other, FormatError(f"this file is not read; did you mean to call it {name}?"), harmless=False
                )
        except (FormatError, OSError) as error:
            self._note(
                name, error if isinstance(error, FormatError) else FormatError(explain(error)), harmless=harmless
            )
        return empty

    def section(self, section: type, name: str) -> dict[str, Any]:
        """Return the values that one file sets, by the names of their fields."""
        is_board = section is BoardConfig
        root = self.load(name, _json if is_board else read_yaml, NULL, harmless=is_board)
        reading = read_section(section, root, foreign=_AIT_KEYS, elsewhere={} if is_board else {"a profile": Profile})
        for mistake in reading.mistakes:
            self._note(name, mistake.error, harmless=mistake.harmless)
        self.unknown += (str(note.at(f"{METADATA}/{name}")) for note in reading.unknown)
        self.places |= {field: f"{METADATA}/{name}:{line}" for field, line in reading.lines.items()}
        return reading.values

    def pick_default(self) -> tuple[str, str]:
        """Return the agent and the model that the `ait` tools would pick with."""
        for name in ("codeagent_config.local.json", "codeagent_config.json"):
            agent, _, model = self.load(name, _json, NULL).get("defaults", "pick").value.partition("/")
            if agent := agent.strip().lower():
                known = self.load(f"models_{agent}.json", _json, NULL) if re.fullmatch(r"\w{1,64}", agent) else NULL
                ids = {fold(item.get("name").value): item.get("cli_id").value for item in known.get("models").children}
                return agent, ids.get(fold(model)) or model.strip()
        return "", ""


def read_profile(project: Project, name: str) -> Profile:
    """A key of the project's settings that has strayed into the profile is named as that."""
    files = profile_files(project)
    name = name if name in files else next((n for n in (*files, *SHIPPED) if fold(n) == fold(name)), name)
    if name not in files and name not in SHIPPED:
        known = profile_names(project)
        raise Refused(f"there is no profile {name!r}: use one of {', '.join(known)}{did_you_mean(name, known)}")
    try:
        if name in files and files[name].suffix == ".yml":
            raise FormatError(f"this file is not read; did you mean to call it {name}.yaml?")
        root = read_yaml(files[name]) if name in files else parse_settings(SHIPPED[name])
        reading = read_section(Profile, root, foreign=AIT_PROFILE_KEYS, elsewhere={SHARED_FILE: Settings})
        if mistake := next((each for each in reading.mistakes if not each.harmless), None):
            raise mistake.error
    except FormatError as error:
        raise error.at(files[name].relative_to(project.root)) from None
    return Profile(name, **reading.values)
