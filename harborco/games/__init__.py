"""Scorable games: validated data and the logic that belongs to it."""
