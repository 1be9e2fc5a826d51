"""What reaches an agent or a person with no board open: edit warnings, news of landings, notifications and status."""
