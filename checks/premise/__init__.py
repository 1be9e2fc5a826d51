"""The premise check says whether the files that a task watches have changed since its baseline."""
