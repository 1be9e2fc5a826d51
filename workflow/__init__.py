"""Pick, claim, launch, approve and land; agents, tmux, worktrees and watching."""
