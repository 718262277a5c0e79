"""The run loop, and what it asks of a problem."""
