"""Negotiation trials: their rules, prompts and agents."""
