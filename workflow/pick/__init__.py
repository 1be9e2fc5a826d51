"""A pick asks its questions, claims a task and starts its agent. The agent's plan is then approved here."""
