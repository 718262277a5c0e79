"""Fitting the constants of trees."""
