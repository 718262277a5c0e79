"""The normal form behind ``simplify``: sums of products of powers."""
