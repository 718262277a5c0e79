"""Experiments as TOML files: repeated runs, and sweeps over their settings."""
