"""From a file of any format to documents."""
