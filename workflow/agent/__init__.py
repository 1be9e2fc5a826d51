"""The coding agents: their presets and briefs, starting them in tmux, and reading their state."""
