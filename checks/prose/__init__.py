"""The one reader of a task's or a plan's text: its layout, what it names, and what it means to do with each."""
