"""Is this task needed at all, or is it done already, or the same as another?"""
