"""Many documents at once: plan, work and finish, over a store that holds all the state."""
