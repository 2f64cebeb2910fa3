"""What the verbs run on: batches, threads, sorted runs and the shuffle."""
