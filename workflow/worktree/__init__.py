"""A task's worktree is made, set up, compared with its base and removed here."""
