"""Choosing individuals by their scores."""
