"""Laying the demo out as a real git repository."""

import json
import shlex
import sys
import time
from pathlib import Path

from ...store.clock import stamp
from ...store.errors import Refused
from ...store.files import write_text
from ...store.formats import frontmatter
from ...store.formats.backlog import read_entry
from ...store.formats.body_notes import BodyNote, with_notes
from ...store.formats.conclusions import Conclusion, slug, write_conclusion
from ...store.formats.nodes import Value
from ...store.formats.plans import parse_plan, plan_path
from ...store.formats.task import Task
from ...store.layout import METADATA, task_path
from ...store.project import Project
from ...store.state import trust
from ...store.vcs.new_repository import commit_all_at, create_repository
from ...workflow.project.setup import init
from .backlog import BROKEN, CONCLUSIONS, STORIES, Story
from .code import HISTORY
from .overnight import land_overnight
from .sources import IGNORED_FILES

_DAY = 86400
_AGENT = "tools/scripted-agent"
_COMMANDS = {"agent": _AGENT, "setup_command": "sh tools/setup.sh", "test_command": "sh tests/run.sh"}
_COLUMNS = [{"id": name, "title": name.capitalize()} for name in ("now", "next", "later")]
_SETTINGS = {
    "project_config.yaml": "".join(f"{setting}: {command}\n" for setting, command in _COMMANDS.items()),
    "profiles/default.yaml": "name: default\ncreate_worktree: true\nparallel_admission: warn\n",
    "board_config.json": json.dumps({"columns": _COLUMNS}, indent=2) + "\n",
    "labels.txt": "api\nauth\norders\n",
}


def build(root: Path) -> Project:
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise Refused(f"{root} is not an empty folder: name a new one, or open it with `aitboard --repo {root}`")
    git = create_repository(root, "Demo", "you@example.com")
    # The project's own setting names the script, so that a kept demo never starts a real agent.
    script = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m aitboard.app.demo.agent "$@"\n'
    write_text(root / _AGENT, script, mode=0o755)
    commits: dict[str, tuple[str, float]] = {}
    for change in HISTORY:
        change.apply(root)
        moment = time.time() - change.days_ago * _DAY
        commits[change.name] = commit_all_at(git, change.subject, moment), moment
    project = Project.find(root)
    settings = {f"{METADATA}/{name}": text for name, text in _SETTINGS.items()}
    for path, text in {**settings, **BROKEN, **IGNORED_FILES}.items():
        write_text(root / path, text)
    init(project, shared=False)
    for story in STORIES:
        _write_story(project, story, commits)
    for subject, decision, name, path in CONCLUSIONS:
        write_conclusion(project, Conclusion(subject, decision, *commits[name], files=(path,)))
    commit_all_at(git, "ait: Add the backlog", time.time() - _DAY)
    land_overnight(project)
    for setting, command in _COMMANDS.items():
        trust.trust(project, setting, command)  # The demo wrote them itself, so the user need not confirm them.
    return project


def _write_story(project: Project, story: Story, commits: dict[str, tuple[str, float]]) -> None:
    commit, moment = commits[story.baseline or "tokens"]
    fields: dict[str, Value] = {"priority": "medium", "effort": "medium", "status": "Ready", **story.fields}
    fields |= {"created_at": stamp(moment + 3600), "updated_at": stamp(moment + 3600)}
    if story.baseline:
        fields["premise_baseline"] = f"{commit} @ {stamp(moment)}"
    if story.approved:
        head, digest = commits[HISTORY[-1].name][0], parse_plan("", story.plan).digest
        fields |= {"plan_approved_at": stamp(), "plan_approved_head": head, "plan_approved_digest": digest}
    path = task_path(story.id, slug(story.name, "_"))
    text = with_notes(frontmatter.render(fields, story.description), {BodyNote.TITLE: story.name})
    write_text(project.root / path, text)
    if story.plan and isinstance(task := read_entry(project, path), Task):
        write_text(project.root / plan_path(task), story.plan)
