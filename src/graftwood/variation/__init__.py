"""Making and changing trees, knowing symbols only by arity and type."""
