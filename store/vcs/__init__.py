"""Every git command that aitboard runs: commits, merges, diffs, history, worktrees and shared branches."""
