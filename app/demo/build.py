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
from ...store.formats.conclusions import Conclusion, write_conclusion
from ...store.formats.layout import METADATA, PLANS, TASKS
from ...store.formats.nodes import Value
from ...store.formats.plans import parse_plan
from ...store.project import Project
from ...store.state import trust
from ...store.vcs.new_repository import commit_all_at, create_repository
from ...workflow.project.setup import init
from .backlog import BROKEN, CONCLUSIONS, STORIES, Story
from .code import HISTORY

_DAY = 86400
_AGENT = "tools/scripted-agent"
_COLUMNS = [{"id": name, "title": name.capitalize()} for name in ("now", "next", "later")]
_SETTINGS = {
    "project_config.yaml": f"agent: {_AGENT}\ntest_command: sh tests/run.sh\n",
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
        for path, text in change.files.items():
            (root / path).unlink() if text is None else write_text(root / path, text)
        moment = time.time() - change.days_ago * _DAY
        commits[change.name] = commit_all_at(git, change.subject, moment), moment
    project = Project.find(root)
    for path, text in {**{f"{METADATA}/{name}": text for name, text in _SETTINGS.items()}, **BROKEN}.items():
        write_text(root / path, text)
    init(project, shared=False)
    for story in STORIES:
        _write_story(root, story, commits)
    for subject, decision, name, path in CONCLUSIONS:
        write_conclusion(project, Conclusion(subject, decision, *commits[name], files=(path,)))
    commit_all_at(git, "ait: Add the backlog", time.time() - _DAY)
    trust.trust(project, "agent", _AGENT)
    return project


def _write_story(root: Path, story: Story, commits: dict[str, tuple[str, float]]) -> None:
    commit, moment = commits[story.baseline or "tokens"]
    fields: dict[str, Value] = {"priority": "medium", "effort": "medium", "status": "Ready", **story.fields}
    fields |= {"created_at": stamp(moment + 3600), "updated_at": stamp(moment + 3600)}
    if story.baseline:
        fields["premise_baseline"] = f"{commit} @ {stamp(moment)}"
    if story.approved:
        head, digest = commits[HISTORY[-1].name][0], parse_plan("", story.plan).digest
        fields |= {"plan_approved_at": stamp(), "plan_approved_head": head, "plan_approved_digest": digest}
    parent, _, child = story.id.partition("_")
    for folder, letter, text in (
        (TASKS, "t", frontmatter.render(fields, story.description)),
        (PLANS, "p", story.plan),
    ):
        if text:
            write_text(root / folder / (letter + parent if child else "") / f"{letter}{story.id}_{story.name}.md", text)
