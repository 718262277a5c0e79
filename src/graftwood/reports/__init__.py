"""Plots of plain data, as Matplotlib figures that pyplot knows nothing of."""
