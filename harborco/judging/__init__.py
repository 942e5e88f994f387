"""A model labels turns."""
