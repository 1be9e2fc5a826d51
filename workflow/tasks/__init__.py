"""Work on the backlog itself: creating, editing and opting in tasks, and recording conclusions."""
