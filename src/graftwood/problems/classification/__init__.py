"""Classification: a score for each class, and the highest wins."""
