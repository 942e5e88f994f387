"""Personality inventories, and personas drawn from them."""
