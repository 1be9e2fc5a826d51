"""A user sees the work in flight here: what each task has changed, what threatens it, and how its agent is doing."""
