"""Scoring outputs against targets."""
