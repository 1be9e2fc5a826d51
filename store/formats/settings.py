"""Project settings, personal overrides and the board's columns."""

import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from ..errors import FormatError, Refused, explain
from ..files import read_text
from ..project import Project
from ..text import fold
from . import nodes
from .frontmatter import MAX_FRONT_MATTER, refuse_damage
from .nodes import NULL, Node, NodeKind
from .task import MANUAL_VERIFICATION

DEFAULT_TYPES = ("bug", "chore", "documentation", "feature", "performance", "refactor", "test", MANUAL_VERIFICATION)
TRUE_WORDS = ("true", "yes", "on")


@dataclass(frozen=True, slots=True)
class Column:
    id: str
    title: str
    color: str = ""


@dataclass(frozen=True, slots=True)
class Settings:
    email: str = ""
    profile: str = ""
    tmux_session: str = ""
    resource_command: str = ""
    test_command: str = ""
    agent: str = ""  # A preset's name or a command line.
    pick_agent: str = ""  # The preset and the model from codeagent_config.json.
    pick_model: str = ""
    theme: str = ""
    keys: Mapping[str, str] = field(default_factory=dict[str, str])
    columns: tuple[Column, ...] = ()
    types: tuple[str, ...] = DEFAULT_TYPES
    labels: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()  # Every broken file, with its line.
    blocker: str = ""  # A broken file whose defaults could skip a hook, a test or a question.
    setup_command: str = ""
    notify_command: str = ""
    worktree_dir: str = ""  # Empty for the folder inside the checkout.
    commit_prefix: str = ""  # It starts the subject of every commit that aitboard makes, and keeps its spaces.
    test_in_flight: bool = False

    def require_sound(self) -> None:
        if self.blocker:
            raise Refused(f"{self.blocker}. Fix that file first")


def read_yaml(path: Path) -> Node:
    text = read_text(path, follow=True)
    if len(text) > 4 * MAX_FRONT_MATTER:
        raise FormatError("the file is over the limit of 256 KB")
    refuse_damage(text)
    return nodes.parse(text)


def scalar(node: Node, key: str) -> str:
    if node.kind is not NodeKind.SCALAR:
        raise FormatError(f"{key} must be a single value", node.start[0] + 1)
    return node.value


def read_settings(project: Project) -> Settings:
    reader = _Reader(project)
    configs = {name: reader.config(name) for name in ("userconfig.yaml", "project_config.yaml")}

    def setting(*keys: str) -> str:
        for name, config in configs.items():
            node = config.get(*keys)
            try:
                _require_mapping(config, keys[:-1])
                if keys[-1].endswith("_command") and node.kind is NodeKind.LIST:
                    return " && ".join(f"({scalar(item, keys[-1])})" for item in node.children)
                if value := scalar(node, ".".join(keys)):
                    return node.text if keys == ("commit_prefix",) else value
            except FormatError as error:
                reader.note(name, error, blocks=True)
        return ""

    pick_agent, pick_model = reader.pick_default()
    try:
        _require_mapping(configs["userconfig.yaml"], ("keys",))
    except FormatError as error:
        reader.note("userconfig.yaml", error)
    return Settings(
        email=setting("email"),
        profile=setting("default_profiles", "pick"),
        tmux_session=setting("tmux", "default_session"),
        resource_command=setting("resource_admission_command"),
        test_command=setting("test_command"),
        setup_command=setting("setup_command"),
        notify_command=setting("notify_command"),
        worktree_dir=setting("worktree_dir"),
        commit_prefix=setting("commit_prefix"),
        test_in_flight=setting("test_in_flight").lower() in TRUE_WORDS,
        agent=setting("agent"),
        pick_agent=pick_agent,
        pick_model=pick_model,
        theme=setting("theme"),
        keys={
            key.text.lower(): ",".join(item.value for item in value.items())
            for key, value in configs["userconfig.yaml"].get("keys").pairs()
        },
        columns=reader.columns(),
        types=tuple(map(fold, reader.lines("task_types.txt"))) or DEFAULT_TYPES,
        labels=reader.lines("labels.txt"),
        problems=tuple(reader.problems),
        blocker=reader.blocker,
    )


def _require_mapping(config: Node, keys: tuple[str, ...]) -> None:
    node = config.get(*keys)
    if not node.null and node.kind is not NodeKind.MAPPING:
        raise FormatError(f"{'.'.join(keys)} must hold `key: value` lines", node.start[0] + 1)


def _any_case(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key.lower(): value for key, value in pairs}


def _objects(value: object) -> list[dict[str, Any]]:
    items = cast("list[object]", value) if isinstance(value, list) else []
    return [cast("dict[str, Any]", item) for item in items if isinstance(item, dict)]


class _Reader:
    """Reads the files in `metadata/`. A missing one is empty; a broken one is empty and noted."""

    def __init__(self, project: Project) -> None:
        self._folder = project.metadata
        self.problems: list[str] = []
        self.blocker = ""

    def note(self, name: str, error: Exception, *, blocks: bool = False) -> None:
        if isinstance(error, FileNotFoundError | NotADirectoryError):
            return
        if isinstance(error, json.JSONDecodeError):
            error = FormatError(f"broken JSON: {error.msg}", error.lineno)
        located = error if isinstance(error, FormatError) else FormatError(explain(error))
        self.problems.append(str(located.at(f"aitasks/metadata/{name}")))
        if blocks and not self.blocker:
            self.blocker = self.problems[-1]

    def config(self, name: str) -> Node:
        try:
            return read_yaml(self._folder / name)
        except (FormatError, OSError) as error:
            self.note(name, error, blocks=True)
            return NULL

    def lines(self, name: str) -> tuple[str, ...]:
        try:
            text = unicodedata.normalize("NFC", read_text(self._folder / name, follow=True))
            refuse_damage(text)
            lines = (line.strip() for line in text.splitlines())
            return tuple(dict.fromkeys(line for line in lines if line and not line.startswith("#")))
        except (FormatError, OSError) as error:
            self.note(name, error)
            return ()

    def json(self, name: str, *, blocks: bool = False) -> dict[str, Any]:
        try:
            found = _objects([json.loads(read_text(self._folder / name, follow=True), object_pairs_hook=_any_case)])
            if not found:
                raise FormatError("expected a JSON object", 1)
            return found[0]
        except (FormatError, OSError, ValueError, RecursionError) as error:
            self.note(name, error, blocks=blocks)
            return {}

    def columns(self) -> tuple[Column, ...]:
        config = self.json("board_config.json")
        columns = {
            str(item["id"]): Column(str(item["id"]), str(item.get("title") or item["id"]), str(item.get("color") or ""))
            for item in _objects(config.get("columns"))
            if "id" in item
        }
        listed: object = config.get("columns") or []
        if not isinstance(listed, list) or len(cast("list[object]", listed)) != len(columns):
            self.note("board_config.json", FormatError("columns must list objects, each with an id of its own", 1))
        order: object = config.get("column_order")
        first = [str(id) for id in cast("list[object]", order)] if isinstance(order, list) else []
        return tuple(columns[id] for id in dict.fromkeys([*first, *columns]) if id in columns)

    def pick_default(self) -> tuple[str, str]:
        for name in ("codeagent_config.local.json", "codeagent_config.json"):
            for defaults in _objects([self.json(name, blocks=True).get("defaults")]):
                agent, _, model = str(defaults.get("pick") or "").partition("/")
                if agent:
                    agent = agent.strip().lower()
                    known = self.json(f"models_{agent}.json", blocks=True) if re.fullmatch(r"\w{1,64}", agent) else {}
                    ids = {fold(str(item.get("name"))): item.get("cli_id") for item in _objects(known.get("models"))}
                    return agent, str(ids.get(fold(model)) or model.strip())
        return "", ""
