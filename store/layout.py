"""Where task data lives in a project. Paths count from the main checkout."""

TASKS = "aitasks"
PLANS = "aiplans"
METADATA = f"{TASKS}/metadata"
DRAFTS = f"{TASKS}/new/"
WORKTREES = "aiwork"
# In the data-branch layout, TASKS and PLANS are links into this worktree of this branch.
DATA_WORKTREE = ".aitask-data"
DATA_BRANCH = "aitask-data"
# Task data is never part of a scope or a surface.
DATA_FOLDERS = (f"{TASKS}/", f"{PLANS}/", ".aitask-gates/")


def is_code(path: str) -> bool:
    """The folders' own names count as task data too, since in one layout they are links."""
    return not f"{path}/".startswith(DATA_FOLDERS)


def archived_path(path: str) -> str:
    """Return the path that a task or a plan has once it is archived."""
    folder, _, rest = path.partition("/")
    return f"{folder}/archived/{rest}"


def task_path(task_id: str, name: str) -> str:
    parent, _, child = task_id.partition("_")
    return f"{TASKS}/t{parent}/t{task_id}_{name}.md" if child else f"{TASKS}/t{task_id}_{name}.md"


def is_personal(path: str) -> bool:
    """Say whether this file among the task data belongs to one clone, and so is never committed."""
    endings = ("/userconfig.yaml", ".local.json", ".tmp", ".swp")
    return path.endswith(endings) or DRAFTS in path or "/profiles/local/" in path
