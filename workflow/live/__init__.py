"""Following the project while the board is open. All of it runs off the event loop."""
