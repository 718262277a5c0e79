"""What compiled code stands on: the cache, vectors, threads and random streams."""
