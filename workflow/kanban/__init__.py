"""The backlog as lanes of cards: what stands where, what a card says, and what moving one means."""
