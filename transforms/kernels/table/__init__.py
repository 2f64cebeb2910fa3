"""Tables of counts: hashing, sorting, adding and ranking."""
