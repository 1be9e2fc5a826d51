"""Is another task about to edit my files?"""
