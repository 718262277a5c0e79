"""Problems to give the search."""
