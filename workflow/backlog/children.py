"""A parent lists its open children under the key `children_to_implement`, which the `ait` tools rely on."""

from collections.abc import Sequence

from ...store import task_writes
from ...store.formats.frontmatter import Changes
from ...store.formats.ids import written
from ...store.formats.nodes import Node, bare
from ...store.formats.task import Task
from ...store.project import Project


def list_in_parent(project: Project, parent_path: str, child_ids: Sequence[str]) -> None:
    """Add these children to the parent's list, unless they are on it."""

    def with_children(parent: Task, fields: Node) -> Changes:
        added = [bare(written(id)) for id in child_ids if id not in parent.children]
        return {"children_to_implement": [*fields.get("children_to_implement").items(), *added]} if added else {}

    task_writes.update(project, parent_path, with_children)
