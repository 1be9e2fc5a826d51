"""These packages hold the git commands, grouped by what they work on."""
