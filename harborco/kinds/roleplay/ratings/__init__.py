"""People talk to a character under each architecture, and rate it."""
