"""UTF-8 in blocks: spans, units, cells and Unicode."""
