"""A claim ends here: its task is archived or returned to Ready, and saved work is brought back."""
