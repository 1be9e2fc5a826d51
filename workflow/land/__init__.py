"""A landing tests a task's work merged with its base, and then merges it or opens a pull request."""
