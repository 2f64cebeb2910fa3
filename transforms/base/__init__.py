"""What every layer uses: errors, limits, threads, and what a pipeline keeps in its process."""
