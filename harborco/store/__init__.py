"""One way to keep what happened."""
