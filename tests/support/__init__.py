"""What the tests share: real repositories, a private tmux server, and waiting on conditions."""
