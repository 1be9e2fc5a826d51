"""Pick, claim, launch, approve and land; agents, tmux, worktrees and watching."""

from ..store import moved_names as moved_names
