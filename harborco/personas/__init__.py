"""Personality inventories, and the personas that are drawn from them."""
