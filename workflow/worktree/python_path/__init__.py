"""The folder that is put on PYTHONPATH in a worktree or a trial. aitboard itself imports nothing from it."""
