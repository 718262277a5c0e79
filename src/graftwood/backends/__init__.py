"""Running trees."""
