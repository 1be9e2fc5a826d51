"""The edit hook warns an agent that another task edits its file. Users' settings hold the path of start_hook.py."""
