"""Review as a loop: the agent says that it is done, the tests run, and comments go back to it."""
