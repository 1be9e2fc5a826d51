default_profiles:
  pick: default
test_command: make lint test
