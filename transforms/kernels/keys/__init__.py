"""From tokens to keys, and to their counts."""
