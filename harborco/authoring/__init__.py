"""Tools to make, check, convert and tune games."""
