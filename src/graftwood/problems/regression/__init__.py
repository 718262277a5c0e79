"""Finding a formula for a numeric target."""
