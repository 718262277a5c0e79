"""One record per primitive; kernels and exports are generated from the records."""
