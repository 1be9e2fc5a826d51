"""Work on the project as a whole: setting it up, checking it, syncing it, and running its commands."""
