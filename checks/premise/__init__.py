"""Has the code moved under this task?"""
