"""The hosts of pull requests, which are reached through their own programs: `gh` for GitHub and `glab` for GitLab."""
