"""Populations as flat arrays, and data laid out for the kernels."""
